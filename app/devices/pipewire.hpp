#pragma once

#include "app/devices/virtual_camera.hpp"

namespace halotone {

/// A node of the user's PipeWire, called halotone.
std::shared_ptr<VirtualCamera> open_pipewire_camera(const VirtualCamera::Mode& mode);

}  // namespace halotone
