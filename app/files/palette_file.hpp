#pragma once

#include <optional>

#include "app/base/files.hpp"
#include "kernels/image/color.hpp"
#include "kernels/looks/palette_reader.hpp"

namespace halotone {

/// At most `count` of the colours in a palette file of any length. Nothing for a picture or a clip.
std::optional<Palette> read_reduced_palette(const Path& path, int count);

bool is_named_like_a_palette(const Path& path);

/// As .gpl, .hex or .png, by the path's extension.
std::string palette_file_bytes(const Path& path, const Palette& palette);

/// Upper-case RRGGBB, one a line.
std::string hex_lines(const Palette& palette);

}  // namespace halotone
