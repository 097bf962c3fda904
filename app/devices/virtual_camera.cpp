#include "app/devices/virtual_camera.hpp"

#include "app/devices/loopback.hpp"
#include "app/devices/pipewire.hpp"
#include "app/media/write/letterbox.hpp"

namespace halotone {
namespace {

class VirtualCameraSink final : public Sink {
 public:
  explicit VirtualCameraSink(std::shared_ptr<VirtualCamera> camera) : camera_(std::move(camera)) {}

  [[nodiscard]] Wish wish() const override {
    return [](Size size, const Palette&) -> FrameFormat {
      return {planar_yuv(1, 1).whole_size(size), packed_yuyv(), {ColorDescription::Matrix::Bt601, false}};
    };
  }

  [[nodiscard]] std::int64_t bytes() const override { return 0; }
  void finish() override {}

  void write(const OutputFrame& frame) override {
    camera_->send(letterboxed(frame, camera_->size(), pool_).picture.planes[0]);
  }

 private:
  std::shared_ptr<VirtualCamera> camera_;
  BufferPool pool_{Memory::Pageable};
};

}  // namespace

std::shared_ptr<VirtualCamera> open_virtual_camera(const Path& device, VirtualCamera::Mode mode) {
  mode.size = planar_yuv(1, 1).whole_size(mode.size);
  return device == kPipeWireCamera ? open_pipewire_camera(mode) : open_loopback_camera(device, mode);
}

std::unique_ptr<Sink> sink_into(std::shared_ptr<VirtualCamera> camera) {
  return std::make_unique<VirtualCameraSink>(std::move(camera));
}

}  // namespace halotone
