#pragma once

#include <string_view>

#include "kernels/base/files.hpp"
#include "kernels/image/image.hpp"

namespace halotone {

/// A palette in any format of docs/palettes.md but an image, told by its content. Colours keep their order,
/// and repeats are dropped. Throws with the cause and, for text, the line.
Palette parse_palette(std::string_view bytes, std::string_view extension = {});

/// The same for a file, or for the `picture` that it holds.
Palette read_palette(const Path& path, const Image* picture);

/// The colours of a file that is no picture, however many.
Palette read_long_palette(const Path& path);

}  // namespace halotone
