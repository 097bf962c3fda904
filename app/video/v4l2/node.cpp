#include "app/video/v4l2/node.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstring>

namespace halotone {

Path node(int number) { return fmt::format("/dev/video{}", number); }

FileDescriptor open_node(const Path& device) {
  return FileDescriptor(open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

Identity identify(const FileDescriptor& device) {
  v4l2_capability capability{};
  if (!ask(device, VIDIOC_QUERYCAP, capability)) return {};
  // `capabilities` covers all of a camera's nodes, and only `device_caps` this one.
  const bool per_node = (capability.capabilities & V4L2_CAP_DEVICE_CAPS) != 0;
  return {reinterpret_cast<const char*>(capability.card),
          per_node ? capability.device_caps : capability.capabilities};
}

std::string fourcc_text(std::uint32_t code) { return {reinterpret_cast<const char*>(&code), sizeof code}; }

CameraFormat format_from(const v4l2_pix_format& format) {
  return {fourcc_text(format.pixelformat),
          {static_cast<int>(format.width), static_cast<int>(format.height)},
          static_cast<int>(format.bytesperline)};
}

std::string why_not_open(const Path& device, int error) {
  const std::string name = device.string();
  if (error == EACCES || error == EPERM) {
    return fmt::format(
        "no permission to use {}. Join the video group with 'sudo usermod -aG video $USER', then log in "
        "again.",
        name);
  }
  if (error == EBUSY)
    return fmt::format("{} is busy: another program is using it. Close that program.", name);
  if (error == ENOENT || error == ENODEV || error == ENXIO)
    return fmt::format("there is no camera at {}. Plug one in, or see 'halotone list cameras'.", name);
  return fmt::format("cannot open {}: {}.", name, std::strerror(error));
}

}  // namespace halotone
