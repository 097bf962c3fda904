#include "kernels/palette/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace halotone {
namespace {

std::unique_ptr<OklabTables> make_oklab_tables() {
  auto tables = std::make_unique<OklabTables>();
  for (int level = 0; level < kLevels; ++level) {
    const double encoded = level / 255.0;
    const double light = encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
    tables->linear[level] = static_cast<std::uint16_t>(std::lround(light * 65535));
  }
  for (int light = 0; light < std::ssize(tables->cube_root); ++light) {
    tables->cube_root[light] = static_cast<std::uint16_t>(std::lround(std::cbrt(light / 65535.0) * 16384));
  }
  return tables;
}

const OklabTables& oklab_tables() {
  static const std::unique_ptr<OklabTables> kOklab = make_oklab_tables();
  return *kOklab;
}

}  // namespace

void Matcher::make_linear() {
  tables.linear = true;
  std::ranges::copy(oklab_tables().linear, tables.light);
  tables.least_light = UINT16_MAX;
  for (int index = 0; index < tables.count; ++index) {
    const int light = luminance(tables.light_of(tables.targets[index]));
    tables.least_light = std::min(tables.least_light, light);
    tables.most_light = std::max(tables.most_light, light);
  }
}

Matcher::Matcher(const Palette& palette, MatchSpace space, OrderedDither ordered) : dither(ordered) {
  if (space == MatchSpace::Oklab) oklab = &oklab_tables();
  Palette colors = palette;
  if (space == MatchSpace::Luma)
    std::ranges::stable_sort(colors, {}, [](Color color) { return luma(color); });

  tables.count = static_cast<int>(colors.size());
  tables.darkest = 255;
  const int steps = std::max(tables.count - 1, 1);
  for (int index = 0; index < tables.count; ++index) {
    const Color target =
        space == MatchSpace::Luma ? gray_color((255 * index + steps / 2) / steps) : colors[index];
    tables.colors[index] = colors[index];
    tables.targets[index] = target;
    tables.entries[index] = {locate(target, oklab, dither ? Rule::Darker : Rule::Nearest), luma(target)};
    tables.darkest = std::min(tables.darkest, luma(target));
    tables.lightest = std::max(tables.lightest, luma(target));
  }
}

}  // namespace halotone
