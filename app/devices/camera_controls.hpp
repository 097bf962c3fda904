#pragma once

// The camera's own settings. Each call is a few USB transfers, which can take seconds on a camera in trouble.

#include <cstdint>
#include <vector>

#include "app/base/files.hpp"

namespace halotone {

struct CameraControl {
  const char* label;
  const char* help;
  std::uint32_t id = 0;
  bool logarithmic = false;

  /// Its value and range. A camera that has only the switch for automatic has none.
  bool has_value = false;
  int value = 0, low = 0, high = 0, usual = 0;
  bool settable = false;  ///< Not while the camera sets it itself.

  /// The switch by which the camera sets it itself. Zero for none.
  std::uint32_t switch_id = 0;
  bool automatic = false;
  int automatic_value = 1, manual_value = 0;
};

/// Those of exposure, white balance and focus that the camera has. It changes nothing.
std::vector<CameraControl> read_camera_controls(const Path& device);

/// Sets a control or a switch, by its id. The driver rounds to its step. Throws if it refuses.
void set_camera_control(const Path& device, std::uint32_t id, int value);

}  // namespace halotone
