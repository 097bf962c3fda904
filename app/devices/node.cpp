#include "app/devices/node.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <cmath>
#include <cstring>

#include "kernels/base/error.hpp"

namespace halotone {
namespace {

ColorDescription color_from(const v4l2_pix_format& format) {
  using enum ColorDescription::Matrix;
  // Only with this mark do the later fields hold anything.
  const bool tagged = format.priv == V4L2_PIX_FMT_PRIV_MAGIC;
  const auto space = static_cast<v4l2_colorspace>(format.colorspace);
  const auto encoding = tagged && format.ycbcr_enc != V4L2_YCBCR_ENC_DEFAULT
                            ? static_cast<v4l2_ycbcr_encoding>(format.ycbcr_enc)
                            : V4L2_MAP_YCBCR_ENC_DEFAULT(space);
  // V4L2 has gray limited by default, but cameras that give it use every level.
  const bool usually_full = format.pixelformat == V4L2_PIX_FMT_RGB24 ||
                            format.pixelformat == V4L2_PIX_FMT_BGR24 ||
                            format.pixelformat == V4L2_PIX_FMT_GREY || space == V4L2_COLORSPACE_JPEG;
  ColorDescription color{.full_range = tagged && format.quantization != V4L2_QUANTIZATION_DEFAULT
                                           ? format.quantization == V4L2_QUANTIZATION_FULL_RANGE
                                           : usually_full};
  if (encoding == V4L2_YCBCR_ENC_709 || encoding == V4L2_YCBCR_ENC_XV709) color.matrix = Bt709;
  if (encoding == V4L2_YCBCR_ENC_BT2020 || encoding == V4L2_YCBCR_ENC_BT2020_CONST_LUM) color.matrix = Bt2020;
  if (encoding == V4L2_YCBCR_ENC_SMPTE240M) color.matrix = Smpte240;
  if (space == V4L2_COLORSPACE_BT2020) color.primaries = ColorDescription::Primaries::Bt2020;
  if (tagged && format.xfer_func == V4L2_XFER_FUNC_SMPTE2084) color.transfer = ColorDescription::Transfer::Pq;
  return color;
}

FieldOrder fields_from(const v4l2_pix_format& format) {
  // Where the driver does not say which field is first, it is the bottom one in NTSC alone.
  if (format.field == V4L2_FIELD_INTERLACED)
    return format.height == 480 ? FieldOrder::BottomFirst : FieldOrder::TopFirst;
  if (format.field == V4L2_FIELD_INTERLACED_TB) return FieldOrder::TopFirst;
  return format.field == V4L2_FIELD_INTERLACED_BT ? FieldOrder::BottomFirst : FieldOrder::Progressive;
}

}  // namespace

Path node(int number) { return fmt::format("/dev/video{}", number); }

FileDescriptor open_node(const Path& device) {
  return FileDescriptor(open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

Identity identify(const FileDescriptor& device) {
  v4l2_capability capability{};
  if (!try_ioctl(device, VIDIOC_QUERYCAP, capability)) return {};
  // `capabilities` covers all of a camera's nodes, and only `device_caps` this one.
  const bool per_node = (capability.capabilities & V4L2_CAP_DEVICE_CAPS) != 0;
  return {reinterpret_cast<const char*>(capability.card),
          per_node ? capability.device_caps : capability.capabilities};
}

std::string fourcc_text(std::uint32_t code) { return {reinterpret_cast<const char*>(&code), sizeof code}; }

CameraFormat format_from(const v4l2_pix_format& format) {
  return {fourcc_text(format.pixelformat),
          {static_cast<int>(format.width), static_cast<int>(format.height)},
          static_cast<int>(format.bytesperline),
          color_from(format),
          fields_from(format)};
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

v4l2_buffer capture_buffer(std::uint32_t index) {
  return {.index = index, .type = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP};
}

std::vector<v4l2_buffer> buffers_of(int descriptor) {
  std::vector<v4l2_buffer> buffers;
  for (std::uint32_t index = 0; index < VIDEO_MAX_FRAME; ++index) {
    v4l2_buffer buffer = capture_buffer(index);
    if (ioctl(descriptor, VIDIOC_QUERYBUF, &buffer) != 0) break;
    buffers.push_back(buffer);
  }
  return buffers;
}

double time_of(const v4l2_buffer& buffer) {
  return static_cast<double>(buffer.timestamp.tv_sec) + static_cast<double>(buffer.timestamp.tv_usec) / 1e6;
}

bool await_buffer(int descriptor) {
  pollfd ready{.fd = descriptor, .events = POLLIN};
  return poll(&ready, 1, 1000) > 0;
}

void start_stream(int descriptor, const Path& device) {
  int type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  if (ioctl(descriptor, VIDIOC_STREAMON, &type) == 0) return;
  const int error = errno;
  if (error == EBUSY || error == ENODEV) throw Error(why_not_open(device, error));
  if (error == ENOSPC) {
    throw Error(
        fmt::format("{} will not start: its USB bus is full. Use another port, or a smaller --camera-mode.",
                    device.string()));
  }
  const bool needs_pipeline = (identify(open_node(device)).abilities & V4L2_CAP_IO_MC) != 0;
  throw Error(fmt::format("{} will not start: {}. {}", device.string(), std::strerror(error),
                          needs_pipeline ? "It is a bare sensor, such as Intel's IPU6, which only libcamera "
                                           "can run. Use the camera that v4l2-relayd makes of it."
                                         : "Plug it in again, or try another --camera-mode."));
}

CameraFormat set_capture_mode(const FileDescriptor& file, const Path& device, const CameraMode& mode) {
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  format.fmt.pix = {
      .width = static_cast<std::uint32_t>(mode.size.width),
      .height = static_cast<std::uint32_t>(mode.size.height),
      .pixelformat = v4l2_fourcc(mode.fourcc[0], mode.fourcc[1], mode.fourcc[2], mode.fourcc[3]),
      .priv = V4L2_PIX_FMT_PRIV_MAGIC};
  // Opening succeeds even on a camera that is streaming elsewhere. This is where it says that it is busy.
  if (file.get() < 0 || !try_ioctl(file, VIDIOC_S_FMT, format)) throw Error(why_not_open(device, errno));
  v4l2_streamparm rate{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  rate.parm.capture.timeperframe = {1000, static_cast<std::uint32_t>(std::lround(1000 * mode.rate))};
  try_ioctl(file, VIDIOC_S_PARM, rate);  // Not every driver has a choice of rate.
  return format_from(format.fmt.pix);
}

}  // namespace halotone
