// A webcam's controls, as uvcvideo presents them. They belong to the camera, and not to a descriptor.

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <mutex>

#include "tests/fake_camera/device.hpp"

namespace fake_camera {
namespace {

struct Setting {
  std::uint32_t id;
  const char* name;
  v4l2_ctrl_type type;
  int low, high, step, usual;
  std::uint32_t master = 0;  ///< Unless that control is at `manual`, this one is inactive.
  int manual = 0;
  int value = usual;
};

std::mutex settings_mutex;
std::array<Setting, 7> settings{
    {{V4L2_CID_BRIGHTNESS, "brightness", V4L2_CTRL_TYPE_INTEGER, -64, 64, 1, 0},
     {V4L2_CID_AUTO_WHITE_BALANCE, "auto_white", V4L2_CTRL_TYPE_BOOLEAN, 0, 1, 1, 1},
     {V4L2_CID_WHITE_BALANCE_TEMPERATURE, "white", V4L2_CTRL_TYPE_INTEGER, 2800, 6500, 10, 4600,
      V4L2_CID_AUTO_WHITE_BALANCE},
     {V4L2_CID_EXPOSURE_AUTO, "auto_exposure", V4L2_CTRL_TYPE_MENU, 0, 3, 1, V4L2_EXPOSURE_APERTURE_PRIORITY},
     {V4L2_CID_EXPOSURE_ABSOLUTE, "exposure", V4L2_CTRL_TYPE_INTEGER, 3, 2047, 1, 250, V4L2_CID_EXPOSURE_AUTO,
      V4L2_EXPOSURE_MANUAL},
     {V4L2_CID_FOCUS_ABSOLUTE, "focus", V4L2_CTRL_TYPE_INTEGER, 0, 250, 5, 0, V4L2_CID_FOCUS_AUTO},
     {V4L2_CID_FOCUS_AUTO, "auto_focus", V4L2_CTRL_TYPE_BOOLEAN, 0, 1, 1, 1}}};

Setting* find_setting(std::uint32_t id) {
  const auto found = std::ranges::find(settings, id, &Setting::id);
  const bool lacking = is("fixed-focus") && (id == V4L2_CID_FOCUS_ABSOLUTE || id == V4L2_CID_FOCUS_AUTO);
  return found == settings.end() || lacking ? nullptr : &*found;
}

bool inactive(const Setting& setting) {
  return setting.master != 0 && find_setting(setting.master)->value != setting.manual;
}

/// The menu spans all four modes, and the camera has two of them.
bool in_menu(int index) { return index == V4L2_EXPOSURE_MANUAL || index == V4L2_EXPOSURE_APERTURE_PRIORITY; }

int set(Setting& setting, int& value) {
  if (inactive(setting)) return EACCES;
  if (setting.type == V4L2_CTRL_TYPE_MENU && (value < setting.low || value > setting.high)) return ERANGE;
  if (setting.type == V4L2_CTRL_TYPE_MENU && !in_menu(value)) return EINVAL;
  if (is("stubborn")) return EIO;
  const int steps = (value - setting.low + setting.step / 2) / setting.step;
  setting.value = value = std::clamp(setting.low + steps * setting.step, setting.low, setting.high);
  std::ofstream(control_file("changes"), std::ios::app) << setting.name << '=' << value << '\n';
  return 0;
}

}  // namespace

int handle_control(std::uint32_t request, void* argument) {
  const std::scoped_lock lock(settings_mutex);
  Setting* setting =
      find_setting(*static_cast<std::uint32_t*>(argument));  // Each request starts with the id.
  if (setting == nullptr) return EINVAL;
  if (request == VIDIOC_QUERYMENU) {
    const int index = static_cast<int>(static_cast<v4l2_querymenu*>(argument)->index);
    return setting->type == V4L2_CTRL_TYPE_MENU && in_menu(index) ? 0 : EINVAL;
  }
  if (request == VIDIOC_QUERYCTRL) {
    *static_cast<v4l2_queryctrl*>(argument) = {.id = setting->id,
                                               .type = setting->type,
                                               .minimum = setting->low,
                                               .maximum = setting->high,
                                               .step = setting->step,
                                               .default_value = setting->usual,
                                               .flags = inactive(*setting) ? V4L2_CTRL_FLAG_INACTIVE : 0U};
    return 0;
  }
  int& value = static_cast<v4l2_control*>(argument)->value;
  if (request == VIDIOC_S_CTRL) return set(*setting, value);
  value = setting->value;
  return 0;
}

}  // namespace fake_camera
