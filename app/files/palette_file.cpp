#include "app/files/palette_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "app/media/read/pictures/still.hpp"
#include "app/media/write/picture_encoder.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/palette/kmeans.hpp"

namespace halotone {
namespace {

/// The palette's own colour nearest to each centre that k-means finds, in the palette's order.
Palette reduced(const Palette& colors, int count) {
  if (std::ssize(colors) <= count) return colors;
  std::set<std::size_t> kept;
  for (const Color centre : cluster_on_cpu(colors, count)) {
    std::pair<int, std::size_t> nearest{std::numeric_limits<int>::max(), 0};
    for (std::size_t i = 0; i < colors.size(); ++i) {
      const Rgb offset = channels_of(colors[i]) - channels_of(centre);
      if (dot(offset, offset) < nearest.first && !kept.contains(i)) nearest = {dot(offset, offset), i};
    }
    kept.insert(nearest.second);
  }
  Palette result;
  result.reserve(kept.size());
  for (const std::size_t index : kept) result.push_back(colors[index]);
  return result;
}

std::string gimp_text(const Palette& palette, const std::string& name) {
  std::string text = fmt::format("GIMP Palette\nName: {}\n#\n", excerpt(name));
  for (const Color color : palette) {
    const Rgb rgb = channels_of(color);
    text += fmt::format("{:3} {:3} {:3}\t{}\n", rgb.r, rgb.g, rgb.b, color_text(color));
  }
  return text;
}

}  // namespace

std::optional<Palette> read_reduced_palette(const Path& path, int count) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing) || is_still(path))
    return std::nullopt;
  try {
    return reduced(read_long_palette(path), count);
  } catch (const Error&) {
    if (is_named_like_a_palette(path)) throw;
    return std::nullopt;
  }
}

bool is_named_like_a_palette(const Path& path) {
  constexpr std::array kEndings{".gpl", ".pal", ".hex",      ".txt",  ".act", ".aco",
                                ".ase", ".acb", ".aseprite", ".json", ".kpl", ".swatches"};
  return std::ranges::find(kEndings, extension_of(path)) != kEndings.end();
}

std::string hex_lines(const Palette& palette) { return join(palette, "\n", color_text) + "\n"; }

std::string palette_file_bytes(const Path& path, const Palette& palette) {
  const std::string extension = extension_of(path);
  if (extension == ".gpl") return gimp_text(palette, path.stem().string());
  if (extension == ".hex") return hex_lines(palette);
  if (extension != ".png") {
    throw UsageError(fmt::format(
        "cannot tell a palette format from '{}'. End the name in .gpl, .hex or .png.", path.string()));
  }
  OutputFrame strip;
  strip.borrow({{static_cast<int>(palette.size()), 1}, packed_rgb("rgb")}, BufferPool(Memory::Pageable));
  for (std::uint8_t* byte = strip.bytes.get(); const Color color : palette) {
    for (const int shift : {16, 8, 0}) *byte++ = static_cast<std::uint8_t>(color >> shift);
  }
  return PictureEncoder({.path = "strip.png"}).encode(strip);
}

}  // namespace halotone
