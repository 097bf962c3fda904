#include "app/devices/virtual_camera.hpp"

#include <fmt/format.h>

#include <cstring>

#include "app/devices/loopback.hpp"
#include "app/media/write/letterbox.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

class VirtualCameraSink final : public Sink {
 public:
  explicit VirtualCameraSink(const Path& device) : device_(open_virtual_camera(device)) {}

  /// BT.601's video range is what programs assume of a webcam.
  [[nodiscard]] Wish wish() const override {
    return [](Size size, const Palette&) -> FrameFormat {
      return {planar_yuv(1, 1).whole_size(size), packed_yuyv(), {ColorDescription::Matrix::Bt601, false}};
    };
  }

  [[nodiscard]] std::int64_t bytes() const override { return 0; }
  void finish() override {}

  void write(const OutputFrame& frame) override {
    if (buffer_.empty()) {
      format_ = set_output_format(device_, frame.size());
      format_.pitch = std::max(format_.pitch, 2 * format_.size.width);
      buffer_.resize(static_cast<std::size_t>(format_.pitch) * format_.size.height);
    }
    const OutputFrame fitted = letterboxed(frame, format_.size, pool_);
    const TargetPlane rows = fitted.picture.planes[0];
    for (int y = 0; y < format_.size.height; ++y)
      std::copy_n(rows.row(y), std::min(rows.pitch, format_.pitch),
                  &buffer_[static_cast<std::size_t>(y) * format_.pitch]);
    if (::write(device_.get(), buffer_.data(), buffer_.size()) < 0 && errno != EAGAIN && errno != EINTR) {
      throw Error(fmt::format("the virtual camera stopped taking frames: {}.", std::strerror(errno)));
    }
  }

 private:
  FileDescriptor device_;
  CameraFormat format_;
  BufferPool pool_{Memory::Pageable};
  std::vector<std::uint8_t> buffer_;
};

}  // namespace

std::unique_ptr<Sink> open_virtual_camera_sink(const Path& device) {
  return std::make_unique<VirtualCameraSink>(device);
}

}  // namespace halotone
