#pragma once

#include <vector>

#include "app/devices/virtual_camera.hpp"

namespace halotone {

/// The v4l2loopback devices.
std::vector<Path> list_virtual_cameras();

std::shared_ptr<VirtualCamera> open_loopback_camera(const Path& device, const VirtualCamera::Mode& mode);

}  // namespace halotone
