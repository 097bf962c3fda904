#include "app/devices/camera_controls.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <optional>

#include "app/devices/node.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

constexpr std::array<CameraControl, 6> kCameraControls{
    {{.label = "Exposure",
      .help = "How long each frame gathers light, in tenths of a millisecond. Above 333, 30 frames no longer "
              "fit into a second.",
      .id = V4L2_CID_EXPOSURE_ABSOLUTE,
      .logarithmic = true,
      .switch_id = V4L2_CID_EXPOSURE_AUTO,
      .manual_value = V4L2_EXPOSURE_MANUAL},
     {.label = "Gain",
      .help = "Brightens the picture, and its noise.",
      .id = V4L2_CID_GAIN,
      .switch_id = V4L2_CID_AUTOGAIN},
     {.label = "Brightness", .help = "Lifts or lowers every tone.", .id = V4L2_CID_BRIGHTNESS},
     {.label = "Backlight",
      .help = "Has automatic exposure favour a face in front of a window.",
      .id = V4L2_CID_BACKLIGHT_COMPENSATION},
     {.label = "White balance",
      .help = "The colour of the room's light, in kelvins. Higher makes the picture warmer.",
      .id = V4L2_CID_WHITE_BALANCE_TEMPERATURE,
      .switch_id = V4L2_CID_AUTO_WHITE_BALANCE},
     {.label = "Focus",
      .help = "Where the lens is focused. Set by hand, it stops hunting.",
      .id = V4L2_CID_FOCUS_ABSOLUTE,
      .switch_id = V4L2_CID_FOCUS_AUTO}}};

struct ControlReading {
  v4l2_queryctrl range;
  int value;
};

std::optional<ControlReading> read_control(const FileDescriptor& file, std::uint32_t id) {
  v4l2_queryctrl range{.id = id};
  v4l2_control current{.id = id};
  if (id == 0 || !try_ioctl(file, VIDIOC_QUERYCTRL, range) || (range.flags & V4L2_CTRL_FLAG_DISABLED) != 0)
    return std::nullopt;
  // Some cameras will not tell a value while they set it themselves.
  return ControlReading{range, try_ioctl(file, VIDIOC_G_CTRL, current) ? current.value : range.default_value};
}

/// Webcams have no iris, so most offer "aperture priority" and refuse "auto".
int automatic_exposure_mode(const FileDescriptor& file) {
  v4l2_querymenu entry{.id = V4L2_CID_EXPOSURE_AUTO, .index = V4L2_EXPOSURE_APERTURE_PRIORITY};
  return try_ioctl(file, VIDIOC_QUERYMENU, entry) ? V4L2_EXPOSURE_APERTURE_PRIORITY : V4L2_EXPOSURE_AUTO;
}

}  // namespace

std::vector<CameraControl> read_camera_controls(const Path& device) {
  constexpr std::uint32_t kFixed =
      V4L2_CTRL_FLAG_INACTIVE | V4L2_CTRL_FLAG_READ_ONLY | V4L2_CTRL_FLAG_GRABBED;
  const FileDescriptor file = open_node(device);
  std::vector<CameraControl> controls;
  for (CameraControl control : kCameraControls) {
    if (const auto mode = read_control(file, control.switch_id); mode && (mode->range.flags & kFixed) == 0) {
      control.automatic = mode->value != control.manual_value;
      if (mode->range.type == V4L2_CTRL_TYPE_MENU) control.automatic_value = automatic_exposure_mode(file);
    } else {
      control.switch_id = 0;
    }
    if (const auto reading = read_control(file, control.id)) {
      const v4l2_queryctrl& range = reading->range;
      control.has_value = range.minimum < range.maximum;
      control.value = reading->value;
      control.low = range.minimum;
      control.high = range.maximum;
      control.usual = range.default_value;
      control.settable = (range.flags & kFixed) == 0 && !control.automatic;
    }
    if (control.has_value || control.switch_id != 0) controls.push_back(control);
  }
  return controls;
}

void set_camera_control(const Path& device, std::uint32_t id, int value) {
  const FileDescriptor file = open_node(device);
  if (file.get() < 0) throw Error(why_not_open(device, errno));
  if (v4l2_control change{.id = id, .value = value}; !try_ioctl(file, VIDIOC_S_CTRL, change))
    throw Error(fmt::format("the camera refused that setting: {}.", std::strerror(errno)));
}

}  // namespace halotone
