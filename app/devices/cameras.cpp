#include "app/devices/cameras.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "app/devices/node.hpp"
#include "app/media/frame.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

void add_rates(const FileDescriptor& device, std::uint32_t format, std::uint32_t width, std::uint32_t height,
               std::vector<CameraMode>& modes) {
  const std::size_t before = modes.size();
  const auto add = [&](double rate) {
    modes.push_back({fourcc_text(format), {static_cast<int>(width), static_cast<int>(height)}, rate});
  };
  for (v4l2_frmivalenum interval{.pixel_format = format, .width = width, .height = height};
       try_ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, interval); ++interval.index) {
    const v4l2_fract seconds =
        interval.type == V4L2_FRMIVAL_TYPE_DISCRETE ? interval.discrete : interval.stepwise.min;
    if (seconds.numerator != 0) add(static_cast<double>(seconds.denominator) / seconds.numerator);
  }
  if (modes.size() == before) add(kUsualRate);
}

std::vector<CameraMode> modes_of(const FileDescriptor& device) {
  std::vector<CameraMode> modes;
  for (v4l2_fmtdesc format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE}; try_ioctl(device, VIDIOC_ENUM_FMT, format);
       ++format.index) {
    const bool is_jpeg = format.pixelformat == V4L2_PIX_FMT_MJPEG || format.pixelformat == V4L2_PIX_FMT_JPEG;
    if ((format.flags & V4L2_FMT_FLAG_COMPRESSED) != 0 && !is_jpeg)
      continue;  // Such as H.264, which OpenCV does not decode.
    for (v4l2_frmsizeenum size{.pixel_format = format.pixelformat};
         try_ioctl(device, VIDIOC_ENUM_FRAMESIZES, size); ++size.index) {
      const bool listed = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
      add_rates(device, format.pixelformat,
                listed ? size.discrete.width : std::min(size.stepwise.max_width, 1920U),
                listed ? size.discrete.height : std::min(size.stepwise.max_height, 1080U), modes);
    }
  }
  return modes;
}

/// The kind that unlocks a laptop. Its name says so, if that is not cut off, or it has only gray.
bool is_infrared(const CameraInfo& camera) {
  const auto is_gray = [](const CameraMode& mode) {
    return mode.fourcc == "GREY" || mode.fourcc.starts_with("Y1");
  };
  return std::ranges::count(split(camera.name, " :_-()"), "IR") > 0 ||
         lower_case(camera.name).find("infrared") != std::string::npos ||
         (!camera.modes.empty() && std::ranges::all_of(camera.modes, is_gray));
}

}  // namespace

std::string CameraMode::text() const { return fmt::format("{}@{:.4g}", to_text(size), rate); }

std::vector<CameraMode> sorted_modes(std::vector<CameraMode> modes) {
  std::ranges::sort(modes, std::greater(), [](const CameraMode& mode) {
    return std::tuple(mode.size.area(), mode.size.width, mode.rate);
  });
  const auto repeats = std::ranges::unique(modes, {}, &CameraMode::text);
  modes.erase(repeats.begin(), repeats.end());
  return modes;
}

std::vector<CameraInfo> list_cameras() {
  std::vector<CameraInfo> cameras;
  for (int number = 0; number < kNodes; ++number) {
    const FileDescriptor device = open_node(node(number));
    if (const int error = errno; device.get() < 0) {
      if (error == EACCES || error == EBUSY)
        cameras.push_back({.device = node(number), .trouble = why_not_open(node(number), error)});
    } else if (const Identity identity = identify(device);
               (identity.abilities & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_IO_MC)) == V4L2_CAP_VIDEO_CAPTURE) {
      cameras.push_back({node(number), identity.name, modes_of(device)});
    }
  }
  std::ranges::stable_sort(cameras, {}, is_infrared);
  return cameras;
}

CameraInfo query_camera(const Path& device) {
  const FileDescriptor file = open_node(device);
  if (file.get() < 0) throw Error(why_not_open(device, errno));
  const Identity identity = identify(file);
  CameraInfo camera{device, identity.name, modes_of(file)};
  if ((identity.abilities & V4L2_CAP_VIDEO_CAPTURE) == 0 || camera.modes.empty()) {
    throw Error(fmt::format("{} gives no pictures: it may be a metadata node. See 'halotone list cameras'.",
                            device.string()));
  }
  return camera;
}

CameraFormat format_for(const Path& device, const CameraMode& mode) {
  return set_capture_mode(open_node(device), device, mode);
}

}  // namespace halotone
