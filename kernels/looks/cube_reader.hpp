#pragma once

#include "kernels/base/files.hpp"
#include "kernels/image/color_cube.hpp"

namespace halotone {

/// A .cube file's text: a 3D table, a 1D one, or a 1D one before a 3D one. Throws with the line and the
/// cause.
ColorCube parse_cube(std::string_view text);
ColorCube read_cube(const Path& path);

}  // namespace halotone
