#pragma once

#include <memory>
#include <span>

#include "app/media/write/sink.hpp"

namespace halotone {

inline constexpr std::string_view kPipeWireCamera = "pipewire";

/// What other programs take for a webcam. Its pictures are YUYV, in BT.601's video range, which is what they
/// assume of one. Any thread may call it.
class VirtualCamera {
 public:
  struct Mode {
    Size size;  ///< Even.
    double rate = kUsualRate;
    bool on_demand = false;  ///< Frames come only while it is watched, and none may outlast its watchers.
  };

  virtual ~VirtualCamera() = default;

  [[nodiscard]] virtual Size size() const = 0;

  /// True if it cannot tell. Both throw once it is gone.
  virtual bool is_watched() = 0;
  virtual void send(const TargetPlane& rows) = 0;

 protected:
  static void paint_black(std::span<std::uint8_t> picture) {
    for (std::size_t place = 0; place < picture.size(); ++place) picture[place] = place % 2 == 0 ? 16 : 128;
  }
};

/// `device` is kPipeWireCamera, or a v4l2loopback device. Throws, saying how to get one, if there is none.
std::shared_ptr<VirtualCamera> open_virtual_camera(const Path& device, VirtualCamera::Mode mode);

std::unique_ptr<Sink> sink_into(std::shared_ptr<VirtualCamera> camera);

}  // namespace halotone
