// nvJPEG is loaded when it is first needed, so that the program starts without it.

#include <nvjpeg.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <vector>

#include "kernels/device/gpu_jpeg.hpp"
#include "kernels/device/runtime.hpp"
#include "kernels/device/shared_library.hpp"

namespace halotone {
namespace {

struct NvjpegLibrary : SharedLibrary {
  NvjpegLibrary() : SharedLibrary("libnvjpeg.so." + std::to_string(NVJPEG_VER_MAJOR)) {}

  HALOTONE_LOADED(nvjpegCreateSimple);
  HALOTONE_LOADED(nvjpegDestroy);
  HALOTONE_LOADED(nvjpegJpegStateCreate);
  HALOTONE_LOADED(nvjpegJpegStateDestroy);
  HALOTONE_LOADED(nvjpegGetImageInfo);
  HALOTONE_LOADED(nvjpegDecode);
};

/// Device memory that comes back when its frame goes, on whatever thread.
class SurfacePool : public std::enable_shared_from_this<SurfacePool> {
 public:
  std::shared_ptr<std::uint8_t> lend(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [bytes](const auto& surface) { return surface.first != bytes; });
    if (idle_.empty()) {
      void* memory = nullptr;
      cuda::check(cudaMalloc(&memory, bytes), "allocating GPU memory");
      idle_.emplace_back(bytes, Surface(memory, cudaFree));
    }
    void* memory = idle_.back().second.release();
    idle_.pop_back();
    return {static_cast<std::uint8_t*>(memory), [pool = shared_from_this(), bytes](std::uint8_t* returned) {
              const std::scoped_lock held(pool->mutex_);
              pool->idle_.emplace_back(bytes, Surface(returned, cudaFree));
            }};
  }

 private:
  using Surface = std::unique_ptr<void, cudaError_t (*)(void*)>;

  std::mutex mutex_;
  std::vector<std::pair<std::size_t, Surface>> idle_;
};

class Nvjpeg final : public GpuJpeg {
 public:
  explicit Nvjpeg(const Gpu& gpu) : choice_(gpu.index), index_(gpu.index) {
    nvjpegHandle_t handle = nullptr;
    require(library_.nvjpegCreateSimple(&handle));
    handle_ = {handle, library_.nvjpegDestroy};
    nvjpegJpegState_t state = nullptr;
    require(library_.nvjpegJpegStateCreate(handle, &state));
    state_ = {state, library_.nvjpegJpegStateDestroy};
  }

  std::optional<Frame> decode(std::span<const std::uint8_t> bytes) override {
    cuda::check(cudaSetDevice(index_), "choosing the GPU");
    Frame frame;
    if (!read_header(bytes, frame.format)) return std::nullopt;
    const PixelFormat& pixels = frame.format.pixels;
    std::array<std::size_t, 4> starts{};
    for (int plane = 0; plane < pixels.planes(); ++plane) {
      starts[plane + 1] = starts[plane] + static_cast<std::size_t>(padded_pitch(frame.format, plane)) *
                                              pixels.plane_extent(plane, frame.format.size).height;
    }
    const std::shared_ptr<std::uint8_t> surface = pool_->lend(starts[pixels.planes()]);
    nvjpegImage_t image{};
    for (int plane = 0; plane < pixels.planes(); ++plane) {
      frame.planes[plane] = {image.channel[plane] = surface.get() + starts[plane],
                             padded_pitch(frame.format, plane)};
      image.pitch[plane] = frame.planes[plane].pitch;
    }
    const nvjpegStatus_t status = library_.nvjpegDecode(
        handle_.get(), state_.get(), bytes.data(), bytes.size(), NVJPEG_OUTPUT_YUV, &image, stream_.get());
    decoded_.record(stream_);
    decoded_.synchronize();
    if (status != NVJPEG_STATUS_SUCCESS) return std::nullopt;
    frame.memory = Memory::Device;
    frame.owner = surface;
    return frame;
  }

 private:
  static void require(nvjpegStatus_t status) {
    if (status != NVJPEG_STATUS_SUCCESS)
      throw Error("nvJPEG will not start, with status " + std::to_string(status));
  }

  bool read_header(std::span<const std::uint8_t> bytes, FrameFormat& format) const {
    static const std::map<nvjpegChromaSubsampling_t, PixelFormat> kFormats{
        {NVJPEG_CSS_444, planar_yuv(0, 0)},
        {NVJPEG_CSS_422, planar_yuv(1, 0)},
        {NVJPEG_CSS_420, planar_yuv(1, 1)},
        {NVJPEG_CSS_440, planar_yuv(0, 1)},
        {NVJPEG_CSS_411, planar_yuv(2, 0)}};
    int channels = 0;
    nvjpegChromaSubsampling_t sampling = NVJPEG_CSS_UNKNOWN;
    std::array<int, NVJPEG_MAX_COMPONENT> widths{};
    std::array<int, NVJPEG_MAX_COMPONENT> heights{};
    if (library_.nvjpegGetImageInfo(handle_.get(), bytes.data(), bytes.size(), &channels, &sampling,
                                    widths.data(), heights.data()) != NVJPEG_STATUS_SUCCESS ||
        channels != 3 || !kFormats.contains(sampling))
      return false;
    format.size = {widths[0], heights[0]};
    format.pixels = kFormats.at(sampling);
    return std::min(widths[0], heights[0]) > 0 && std::max(widths[0], heights[0]) <= kMaxSide;
  }

  NvjpegLibrary library_;
  cuda::DeviceChoice choice_;
  int index_;
  cuda::Stream stream_;
  cuda::Event decoded_{cudaEventBlockingSync | cudaEventDisableTiming};
  std::unique_ptr<nvjpegHandle, nvjpegStatus_t (*)(nvjpegHandle_t)> handle_{nullptr, nullptr};
  std::unique_ptr<nvjpegJpegState, nvjpegStatus_t (*)(nvjpegJpegState_t)> state_{nullptr, nullptr};
  std::shared_ptr<SurfacePool> pool_ = std::make_shared<SurfacePool>();
};

}  // namespace

std::unique_ptr<GpuJpeg> open_gpu_jpeg(const Gpu& gpu) { return std::make_unique<Nvjpeg>(gpu); }

}  // namespace halotone
