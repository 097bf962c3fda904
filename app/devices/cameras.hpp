#pragma once

// What OpenCV cannot do with a camera on Linux: list it, list its modes, and say why it will not open.

#include <string>
#include <vector>

#include "app/base/files.hpp"
#include "kernels/image/frame_format.hpp"

namespace halotone {

struct CameraMode {
  std::string fourcc;
  Size size;
  double rate = 0;

  /// "1280x720@30", as --camera-mode takes it.
  [[nodiscard]] std::string text() const;
};

struct CameraInfo {
  Path device;
  std::string name;
  std::vector<CameraMode> modes;
  std::string trouble;  ///< Why the device could not be asked, if so.
};

/// Each size and rate once, whatever its formats: the largest first, and of one size the fastest.
std::vector<CameraMode> sorted_modes(std::vector<CameraMode> modes);

/// The capture devices, with infrared ones last. It leaves out the metadata nodes that UVC cameras add, and
/// bare sensors, of which Intel's IPU6 makes dozens.
std::vector<CameraInfo> list_cameras();

/// Throws, with the mend, if the camera is missing, forbidden or no camera.
CameraInfo query_camera(const Path& device);

/// How a driver lays out its frames.
struct CameraFormat {
  std::string fourcc;
  Size size;
  int pitch = 0;
  ColorDescription color;  ///< By the driver's tags.
  FieldOrder fields = FieldOrder::Progressive;
};

/// What the driver makes of that mode. Throws, with the mend, if the camera is busy.
CameraFormat format_for(const Path& device, const CameraMode& mode);

}  // namespace halotone
