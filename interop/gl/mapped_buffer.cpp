#include "interop/gl/mapped_buffer.hpp"
#include <glad/gl.h>

#include <cuda_gl_interop.h>

#include "kernels/device/runtime.hpp"

namespace halotone {
namespace {

class MappedBuffer final : public DeviceSurface {
 public:
  explicit MappedBuffer(const GlObject& buffer) {
    // Not write-discard: a recording reads the picture back from the same memory.
    const cudaError_t status =
        cudaGraphicsGLRegisterBuffer(&resource_, buffer.name(), cudaGraphicsRegisterFlagsNone);
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw Error(std::string("CUDA will not register the pixel buffer (") + cudaGetErrorString(status) + ")");
  }

  ~MappedBuffer() override { cudaGraphicsUnregisterResource(resource_); }
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;

  ImageView map(Layout layout, void* stream) override {
    void* memory = nullptr;
    std::size_t bytes = 0;
    cuda::check(cudaGraphicsMapResources(1, &resource_, static_cast<cudaStream_t>(stream)),
                "mapping the pixel buffer");
    cuda::check(cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resource_), "mapping the pixel buffer");
    return view_of(memory, layout);
  }

  void unmap(void* stream) override {
    cuda::check(cudaGraphicsUnmapResources(1, &resource_, static_cast<cudaStream_t>(stream)),
                "unmapping the pixel buffer");
  }

 private:
  cudaGraphicsResource* resource_ = nullptr;
};

}  // namespace

std::optional<int> gpu_of_gl_context() {
  unsigned count = 0;
  int device = 0;
  if (cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll) == cudaSuccess && count > 0) return device;
  cudaGetLastError();
  return std::nullopt;
}

std::unique_ptr<DeviceSurface> register_pixel_buffer(const GlObject& buffer) {
  return std::make_unique<MappedBuffer>(buffer);
}

}  // namespace halotone
