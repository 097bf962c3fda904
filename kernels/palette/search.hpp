#pragma once

// Finding a palette colour for a pixel. A "search" is any callable `int(Rule, Color)` that returns the same
// index as `search_all`: the CPU memoizes it, and a GPU has three ways.

#include "kernels/image/color.hpp"

namespace halotone {

/// Which colours may be chosen. Among those the nearest wins, and the first on a tie.
enum class Rule : std::uint8_t {
  Nearest,
  Darker,   ///< No lighter than the pixel, or else the palette's darkest.
  Lighter,  ///< No darker than the pixel, or else the palette's lightest.
};
inline constexpr int kRules = 3;

/// The two curves of the conversion from sRGB to Oklab.
struct OklabTables {
  std::uint16_t linear[kLevels];   ///< sRGB to light, in 1/65535.
  std::uint16_t cube_root[65536];  ///< From 1/65535 to 1/16384.
};

/// Where a colour lies in the space that distances are measured in: sRGB or, given the tables, Oklab in
/// 1/1024.
HALOTONE_PORTABLE Rgb locate(Color color, const OklabTables* oklab) {
  const Rgb srgb = channels_of(color);
  if (oklab == nullptr) return srgb;
  // Björn Ottosson's two matrices, in 1/16384 and 1/8192.
  const Rgb light{oklab->linear[srgb.r], oklab->linear[srgb.g], oklab->linear[srgb.b]};
  const Rgb cones = shift_rounded(
      {dot(light, {6754, 8787, 843}), dot(light, {3472, 11152, 1760}), dot(light, {1447, 4616, 10321})}, 14);
  const Rgb roots{oklab->cube_root[cones.r], oklab->cube_root[cones.g], oklab->cube_root[cones.b]};
  return shift_rounded(
      {dot(roots, {1724, 6501, -33}), dot(roots, {16204, -19895, 3691}), dot(roots, {212, 6413, -6625})}, 17);
}

/// The same, for a search by `rule`. A dither mends brightness by mixing, but not hue, so its searches count
/// hue three times as much. Without that, a gray wall gets whichever green is nearest to it in brightness.
HALOTONE_PORTABLE Rgb locate(Color color, const OklabTables* oklab, Rule rule) {
  const Rgb point = locate(color, oklab);
  if (rule == Rule::Nearest) return point;
  if (oklab == nullptr) return point * 3 + -2 * luma(color);
  return shift_rounded({point.r, 3 * point.g, 3 * point.b}, 1);
}

/// A palette colour as a search reads it, in one 16-byte load.
struct alignas(16) MatchEntry {
  Rgb point;
  int luma;
};

struct MatchTables {
  MatchEntry entries[kMaxColors];
  Color targets[kMaxColors];  ///< What pixels are compared with.
  Color colors[kMaxColors];   ///< What they become. Only `match=luma` makes the two differ.
  int count;
  int darkest;  ///< The targets' least luma.
  int lightest;
  int hue_gain;                  ///< How much of its error in hue an ordered dither tries to mend, in 1/256.
  bool linear;                   ///< A dither keeps the light, and not the level.
  std::uint16_t light[kLevels];  ///< Of each level, in 1/65535. Only where it is `linear`.

  int least_light, most_light;  ///< The targets' luminance.

  [[nodiscard]] HALOTONE_PORTABLE Rgb light_of(Color color) const {
    const Rgb rgb = channels_of(color);
    return {light[rgb.r], light[rgb.g], light[rgb.b]};
  }
};

/// Of light, by BT.709's weights.
HALOTONE_PORTABLE int luminance(Rgb light) { return (dot(light, {218, 732, 74}) + 512) >> 10; }

struct LumaRange {
  int low, high;
  [[nodiscard]] HALOTONE_PORTABLE bool holds(int level) const { return level >= low && level <= high; }
};

/// The lumas that `rule` allows for a pixel of luma `level`. Some palette colour is always among them.
HALOTONE_PORTABLE LumaRange allowed_lumas(Rule rule, int level, const MatchTables& tables) {
  const int bound = clamped(level, tables.darkest, tables.lightest);
  return {rule == Rule::Lighter ? bound : 0, rule == Rule::Darker ? bound : 255};
}

/// Squared distance above, index below, so that the least key is the winner and one register holds it.
HALOTONE_PORTABLE std::uint32_t match_key(Rgb point, Rgb target, int index) {
  const Rgb offset = point - target;
  return static_cast<std::uint32_t>(dot(offset, offset)) << 8 | static_cast<std::uint32_t>(index);
}

inline constexpr std::uint32_t kNoMatch = 0xFFFFFFFF;

/// The definition. `entries` is `tables.entries` or a copy in faster memory.
HALOTONE_PORTABLE int search_all(Rule rule, Color color, const MatchTables& tables, const MatchEntry* entries,
                                 const OklabTables* oklab) {
  const Rgb point = locate(color, oklab, rule);
  const LumaRange allowed = allowed_lumas(rule, luma(color), tables);
  std::uint32_t best = kNoMatch;
  for (int index = 0; index < tables.count; ++index) {
    const MatchEntry entry = entries[index];
    const std::uint32_t key = match_key(point, entry.point, index);
    if (key < best && (rule == Rule::Nearest || allowed.holds(entry.luma))) best = key;
  }
  return static_cast<int>(best & 255);
}

}  // namespace halotone
