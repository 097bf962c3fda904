#pragma once

#include <memory>
#include <optional>

#include "interop/gl/gl.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {

/// The CUDA device that drives the current OpenGL context, if one does.
std::optional<int> gpu_of_gl_context();

/// Registers a pixel buffer with CUDA, which can then map it each frame. The buffer must outlive the result.
/// Throws, with CUDA's reason as a clause, if the driver refuses.
std::unique_ptr<DeviceSurface> register_pixel_buffer(const GlObject& buffer);

}  // namespace halotone
