#include "kernels/looks/built_in_palettes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/looks/palette_reader.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_palettes();

namespace {

int even_level(int step, int steps) { return (255 * step + (steps - 1) / 2) / (steps - 1); }

Palette grays(int count) {
  Palette colors;
  for (int step = 0; step < count; ++step) colors.push_back(gray_color(even_level(step, count)));
  return colors;
}

Palette cube(int reds, int greens, int blues) {
  Palette colors;
  for (int i = 0; i < reds * greens * blues; ++i) {
    colors.push_back(pack({even_level(i / blues / greens, reds), even_level(i / blues % greens, greens),
                           even_level(i % blues, blues)}));
  }
  return colors;
}

}  // namespace

const std::vector<NamedPalette>& built_in_palettes() {
  static const std::vector<NamedPalette> kPalettes = [] {
    std::vector<NamedPalette> palettes{
        {"mono", grays(2)}, {"gray16", grays(16)}, {"web216", cube(6, 6, 6)}, {"rgb332", cube(8, 8, 4)}};
    for (const auto& [name, bytes] : embedded_palettes())
      palettes.push_back({std::string(name), parse_palette(bytes)});
    std::ranges::sort(palettes, {}, &NamedPalette::name);
    return palettes;
  }();
  return kPalettes;
}

NamedPalette Resources::palette(std::string_view name) const {
  const auto found = std::ranges::find(built_in_palettes(), lower_case(name), &NamedPalette::name);
  if (found != built_in_palettes().end()) return *found;
  throw UsageError(fmt::format(
      "there is no palette '{}'. Name a file, join colours as in 000000-ff004d, or use one of {}.",
      excerpt(name), join(built_in_palettes(), ", ", &NamedPalette::name)));
}

}  // namespace halotone
