// Both textures are registered with CUDA, and copied to and from linear memory, which is faster than going
// through a pixel buffer.

#include <cuda_gl_interop.h>

#include <array>

#include "interop/obs/route.hpp"
#include "interop/plugin/recipe.hpp"

namespace halotone::obs {
namespace {

void require(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw std::runtime_error(std::string("CUDA failed at ") + doing + " (" + cudaGetErrorString(status) + ").");
}

template <class Object>
using CudaOwned = std::unique_ptr<Object, cudaError_t (*)(Object*)>;

/// A texture, and linear memory for its pixels.
struct Side {
  CudaOwned<cudaGraphicsResource> resource{nullptr, cudaGraphicsUnregisterResource};
  CudaOwned<void> pixels{nullptr, cudaFree};

  void open(gs_texture_t* texture, unsigned flags, std::size_t bytes) {
    cudaGraphicsResource* registered = nullptr;
    require(cudaGraphicsGLRegisterImage(&registered, *static_cast<GLuint*>(gs_texture_get_obj(texture)),
                                        GL_TEXTURE_2D, flags),
            "registering a texture");
    resource.reset(registered);
    void* memory = nullptr;
    require(cudaMalloc(&memory, bytes), "allocating a frame");
    pixels.reset(memory);
  }

  [[nodiscard]] cudaArray_t array() const {
    cudaArray_t mapped = nullptr;
    require(cudaGraphicsSubResourceGetMappedArray(&mapped, resource.get(), 0, 0), "mapping a texture");
    return mapped;
  }
};

class GpuRoute final : public Route {
 public:
  GpuRoute(gs_texture_t* input, int gpu) : Route(input, 0), gpu_(gpu), row_(std::size_t{4} * width_) {
    require(cudaSetDevice(gpu), "choosing the GPU");
    in_.open(input, cudaGraphicsRegisterFlagsReadOnly, row_ * height_);
    out_.open(output(), cudaGraphicsRegisterFlagsWriteDiscard, row_ * height_);
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    stream_.reset(stream);
  }

  void carry(const Work& work) override {
    std::array resources{in_.resource.get(), out_.resource.get()};
    cudaStream_t stream = stream_.get();
    require(cudaSetDevice(gpu_), "choosing the GPU");
    require(cudaGraphicsMapResources(2, resources.data(), stream), "mapping the textures");
    const std::shared_ptr<void> mapped(
        nullptr, [&](void*) { cudaGraphicsUnmapResources(2, resources.data(), stream); });
    require(cudaMemcpy2DFromArrayAsync(in_.pixels.get(), row_, in_.array(), 0, 0, row_, height_,
                                       cudaMemcpyDeviceToDevice, stream),
            "reading the frame");
    work(image_of(in_), image_of(out_), stream);
    require(cudaMemcpy2DToArrayAsync(out_.array(), 0, 0, out_.pixels.get(), row_, row_, height_,
                                     cudaMemcpyDeviceToDevice, stream),
            "writing the result");
  }

 private:
  /// GS_BGRA is only the order in which OBS uploads. CUDA sees the texture's own, which is RGBA.
  [[nodiscard]] halotone_image image_of(const Side& side) const {
    return plugin::packed_image(HALOTONE_RGBA, width_, height_, side.pixels.get(), 0, HALOTONE_DEVICE);
  }

  int gpu_;
  std::size_t row_;
  Side in_, out_;
  CudaOwned<CUstream_st> stream_{nullptr, cudaStreamDestroy};
};

}  // namespace

std::unique_ptr<Route> route_on_gpu(gs_texture_t* input, int gpu) {
  return std::make_unique<GpuRoute>(input, gpu);
}

void wake_cuda() {
  int count = 0;
  cudaGetDeviceCount(&count);
}

std::optional<int> gpu_that_draws() {
  unsigned count = 0;
  int gpu = 0;
  if (cudaGLGetDevices(&count, &gpu, 1, cudaGLDeviceListAll) == cudaSuccess && count > 0) return gpu;
  cudaGetLastError();
  return std::nullopt;
}

}  // namespace halotone::obs
