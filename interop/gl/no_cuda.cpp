// Stands in for mapped_buffer.cpp in a build without the CUDA Toolkit.

#include "interop/gl/mapped_buffer.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

std::optional<int> gpu_of_gl_context() { return std::nullopt; }
std::unique_ptr<DeviceSurface> register_pixel_buffer(const GlObject& /*buffer*/) {
  throw Error("this build has no CUDA");
}

}  // namespace halotone
