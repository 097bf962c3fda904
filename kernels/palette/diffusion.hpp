#pragma once

#include <cmath>
#include <cstdlib>

// Error diffusion, written as each pixel gathering from those before it. Integer sums do not depend on
// their order, so a GPU's wavefront gives the same bytes as the CPU's rows.

#include "kernels/palette/search.hpp"

namespace halotone {

/// The share of each earlier pixel's error that a pixel takes, in 1/4096.
struct Diffusion {
  int left2, left, above_left, above, above_right, above2;
};

/// Those pixels' errors. Zero outside the picture.
struct NearbyErrors {
  Rgb left2, left, above_left, above, above_right, above2;
};

struct Diffused {
  int index;
  Rgb error;  ///< Each channel fits in ten signed bits.
};

HALOTONE_PORTABLE Rgb owed_from(const NearbyErrors& errors, const Diffusion& shares) {
  return shift_rounded(errors.left2 * shares.left2 + errors.left * shares.left +
                           errors.above_left * shares.above_left + errors.above * shares.above +
                           errors.above_right * shares.above_right + errors.above2 * shares.above2,
                       12);
}

/// The same in linear light. An error is kept as twice its signed square root, which fits the same ten bits
/// and is exact in the shadows.
template <class Search>
HALOTONE_PORTABLE Diffused diffuse_light(Color color, const NearbyErrors& errors, const Diffusion& shares,
                                         const MatchTables& tables, const Search& search) {
  constexpr int kMost = 65000, kHueLimit = 24000;
  const auto each = [](Rgb rgb, const auto& change) {
    return Rgb{change(rgb.r), change(rgb.g), change(rgb.b)};
  };
  const auto squared = [&](Rgb roots) { return each(roots, [](int root) { return root * abs(root); }); };
  const Rgb owed =
      shift_rounded(owed_from({squared(errors.left2), squared(errors.left), squared(errors.above_left),
                               squared(errors.above), squared(errors.above_right), squared(errors.above2)},
                              shares),
                    2);
  const Rgb light = tables.light_of(color);
  const int reached = clamped(luminance(light), tables.least_light, tables.most_light);
  const Rgb wanted = light + (reached - luminance(light)) + owed;
  const int index =
      search(Rule::Nearest, pack(each(wanted, [&](int value) {
               int level = 0;
               for (int step = kLevels / 2; step > 0; step /= 2)
                 level += tables.light[level + step - 1] + tables.light[level + step] <= 2 * value ? step : 0;
               return level;
             })));
  const Rgb error = wanted - tables.light_of(tables.targets[index]);
  const Rgb hue = clamped(error + -luminance(error), -kHueLimit, kHueLimit);
  return {index, each(clamped(hue + (luminance(error) - luminance(hue)), -kMost, kMost), [](int value) {
            const int root = static_cast<int>(rintf(sqrtf(static_cast<float>(4 * abs(value)))));
            return value < 0 ? -root : root;
          })};
}

template <class Search>
HALOTONE_PORTABLE Diffused diffuse_levels(Color color, const NearbyErrors& errors, const Diffusion& shares,
                                          const MatchTables& tables, const Search& search) {
  const Rgb owed = owed_from(errors, shares);
  // Brightness that the palette does not reach could never be repaid, and would smear.
  const int level = luma(color);
  const Rgb wanted = channels_of(color) + (clamped(level, tables.darkest, tables.lightest) - level) + owed;
  const int index = search(Rule::Nearest, pack_clamped(wanted));

  // Nor could a hue that it lacks. That part of the error is capped, and the brightness is passed on whole.
  constexpr int kHueLimit = 96;
  const Rgb error = wanted - channels_of(tables.targets[index]);
  const int brightness = luma(error);
  const Rgb hue = clamped(error + -brightness, -kHueLimit, kHueLimit);
  return {index, hue + (clamped(brightness, -255, 255) - luma(hue))};
}

/// `linear` is the tables'. A kernel gives it as a constant, since the other way's code alone slows the wave
/// by a fifth.
template <class Search>
HALOTONE_PORTABLE Diffused dither_diffused(bool linear, Color color, const NearbyErrors& errors,
                                           const Diffusion& shares, const MatchTables& tables,
                                           const Search& search) {
  return linear ? diffuse_light(color, errors, shares, tables, search)
                : diffuse_levels(color, errors, shares, tables, search);
}

}  // namespace halotone
