#pragma once

// A /dev/videoN node, as the files of this folder talk to it.

#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <vector>

#include "app/base/file_descriptor.hpp"
#include "app/devices/cameras.hpp"

namespace halotone {

inline constexpr int kNodes = 256;  ///< As many as Linux makes.

Path node(int number);

/// Holds -1, with errno set, if it will not open.
FileDescriptor open_node(const Path& device);

/// That errno's cause and mend.
std::string why_not_open(const Path& device, int error);

template <class Request>
bool try_ioctl(const FileDescriptor& device, unsigned long code, Request& request) {
  return ioctl(device.get(), code, &request) == 0;
}

struct Identity {
  std::string name;
  std::uint32_t abilities = 0;
};

/// Empty for what is no video node.
Identity identify(const FileDescriptor& device);

/// Returns what the driver settled on, which may hold for this descriptor alone. Throws, with the mend.
CameraFormat set_capture_mode(const FileDescriptor& file, const Path& device, const CameraMode& mode);

/// A request about the mapped buffer with that number.
v4l2_buffer capture_buffer(std::uint32_t index);

/// The state of each buffer that the driver has given the descriptor, in the order of their numbers.
std::vector<v4l2_buffer> buffers_of(int descriptor);

/// The driver's stamp, in seconds.
double time_of(const v4l2_buffer& buffer);

/// Whether, within a second, the driver has a buffer or an error to give.
bool await_buffer(int descriptor);

/// Harmless if it streams already. Throws, with the cause and the mend, if the driver refuses.
void start_stream(int descriptor, const Path& device);

std::string fourcc_text(std::uint32_t code);
CameraFormat format_from(const v4l2_pix_format& format);

}  // namespace halotone
