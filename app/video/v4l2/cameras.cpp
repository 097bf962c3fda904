#include "app/video/v4l2/cameras.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <cstring>

#include "kernels/error.hpp"
#include "kernels/text.hpp"

namespace halotone {
namespace {

constexpr int kNodes = 64;

Path node(int number) { return fmt::format("/dev/video{}", number); }
FileDescriptor open_node(const Path& device) {
  return FileDescriptor(open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

template <class Request>
bool ask(const FileDescriptor& device, unsigned long code, Request& request) {
  return ioctl(device.get(), code, &request) == 0;
}

struct Identity {
  std::string name;
  std::uint32_t abilities = 0;
};

Identity identify(const FileDescriptor& device) {
  v4l2_capability capability{};
  if (!ask(device, VIDIOC_QUERYCAP, capability)) return {};
  // `capabilities` covers all of a camera's nodes, and only `device_caps` this one.
  const bool per_node = (capability.capabilities & V4L2_CAP_DEVICE_CAPS) != 0;
  return {reinterpret_cast<const char*>(capability.card),
          per_node ? capability.device_caps : capability.capabilities};
}

std::string fourcc_text(std::uint32_t code) { return {reinterpret_cast<const char*>(&code), sizeof code}; }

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

void add_rates(const FileDescriptor& device, std::uint32_t format, std::uint32_t width, std::uint32_t height,
               std::vector<CameraMode>& modes) {
  const std::size_t before = modes.size();
  const auto add = [&](double rate) {
    modes.push_back({fourcc_text(format), {static_cast<int>(width), static_cast<int>(height)}, rate});
  };
  for (v4l2_frmivalenum interval{.pixel_format = format, .width = width, .height = height};
       ask(device, VIDIOC_ENUM_FRAMEINTERVALS, interval); ++interval.index) {
    const v4l2_fract seconds =
        interval.type == V4L2_FRMIVAL_TYPE_DISCRETE ? interval.discrete : interval.stepwise.min;
    if (seconds.numerator != 0) add(static_cast<double>(seconds.denominator) / seconds.numerator);
  }
  if (modes.size() == before) add(30);
}

std::vector<CameraMode> modes_of(const FileDescriptor& device) {
  std::vector<CameraMode> modes;
  for (v4l2_fmtdesc format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE}; ask(device, VIDIOC_ENUM_FMT, format);
       ++format.index) {
    const bool is_jpeg = format.pixelformat == V4L2_PIX_FMT_MJPEG || format.pixelformat == V4L2_PIX_FMT_JPEG;
    if ((format.flags & V4L2_FMT_FLAG_COMPRESSED) != 0 && !is_jpeg)
      continue;  // Such as H.264, which OpenCV does not decode.
    for (v4l2_frmsizeenum size{.pixel_format = format.pixelformat}; ask(device, VIDIOC_ENUM_FRAMESIZES, size);
         ++size.index) {
      const bool listed = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
      add_rates(device, format.pixelformat,
                listed ? size.discrete.width : std::min(size.stepwise.max_width, 1920U),
                listed ? size.discrete.height : std::min(size.stepwise.max_height, 1080U), modes);
    }
  }
  return modes;
}

CameraFormat format_from(const v4l2_pix_format& format) {
  return {fourcc_text(format.pixelformat),
          {static_cast<int>(format.width), static_cast<int>(format.height)},
          static_cast<int>(format.bytesperline)};
}

}  // namespace

std::string CameraMode::text() const { return fmt::format("{}@{:.4g}", to_text(size), rate); }

std::vector<CameraInfo> list_cameras() {
  std::vector<CameraInfo> cameras;
  for (int number = 0; number < kNodes; ++number) {
    const FileDescriptor device = open_node(node(number));
    if (const int error = errno; device.get() < 0) {
      if (error == EACCES || error == EBUSY)
        cameras.push_back({.device = node(number), .trouble = why_not_open(node(number), error)});
    } else if (const Identity identity = identify(device);
               (identity.abilities & V4L2_CAP_VIDEO_CAPTURE) != 0) {
      cameras.push_back({node(number), identity.name, modes_of(device)});
    }
  }
  return cameras;
}

CameraInfo claim_camera(const Path& device) {
  const FileDescriptor file = open_node(device);
  if (file.get() < 0) throw Error(why_not_open(device, errno));
  const Identity identity = identify(file);
  CameraInfo camera{device, identity.name, modes_of(file)};
  if ((identity.abilities & V4L2_CAP_VIDEO_CAPTURE) == 0 || camera.modes.empty()) {
    throw Error(fmt::format("{} gives no pictures: it may be a metadata node. See 'halotone list cameras'.",
                            device.string()));
  }
  // Opening always succeeds on a camera that is streaming elsewhere. Setting the format that it already has
  // does not.
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  if (ask(file, VIDIOC_G_FMT, format) && !ask(file, VIDIOC_S_FMT, format) && errno == EBUSY)
    throw Error(why_not_open(device, EBUSY));
  return camera;
}

CameraFormat current_format(const Path& device) {
  const FileDescriptor file = open_node(device);
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  if (file.get() < 0 || !ask(file, VIDIOC_G_FMT, format)) throw Error(why_not_open(device, errno));
  return format_from(format.fmt.pix);
}

std::vector<Path> list_virtual_cameras() {
  std::vector<Path> devices;
  for (int number = 0; number < kNodes; ++number) {
    if ((identify(open_node(node(number))).abilities & V4L2_CAP_VIDEO_OUTPUT) != 0)
      devices.push_back(node(number));
  }
  return devices;
}

FileDescriptor open_virtual_camera(const Path& device) {
  FileDescriptor file = open_node(device);
  if (file.get() < 0 && errno != ENOENT) throw Error(why_not_open(device, errno));
  if ((identify(file).abilities & V4L2_CAP_VIDEO_OUTPUT) == 0) {
    throw Error(
        fmt::format("there is no free virtual camera{}. Install v4l2loopback-dkms, and load it with "
                    "'sudo modprobe v4l2loopback exclusive_caps=1 video_nr=10 card_label=halotone'.",
                    device.empty() ? "" : " at " + device.string()));
  }
  return file;
}

CameraFormat set_output_format(const FileDescriptor& device, Size size) {
  const auto width = static_cast<std::uint32_t>(size.width);
  const auto height = static_cast<std::uint32_t>(size.height);
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_OUTPUT};
  format.fmt.pix = {.width = width,
                    .height = height,
                    .pixelformat = V4L2_PIX_FMT_YUYV,
                    .field = V4L2_FIELD_NONE,
                    .bytesperline = 2 * width,
                    .sizeimage = 2 * width * height,
                    .colorspace = V4L2_COLORSPACE_SRGB};
  if (!ask(device, VIDIOC_S_FMT, format) || format.fmt.pix.pixelformat != V4L2_PIX_FMT_YUYV) {
    throw Error(fmt::format(
        "the virtual camera will not take YUYV at {}. Close any program that is using it.", to_text(size)));
  }
  return format_from(format.fmt.pix);
}

}  // namespace halotone
