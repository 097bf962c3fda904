#pragma once

#include <vector>

#include "kernels/palette/search.hpp"

namespace halotone {

inline constexpr int kDitherTile = 64;  ///< Thresholds repeat at this distance, from the picture's corner.
inline constexpr int kPairWeight = 4096;
inline constexpr int kThresholds = 2 * kPairWeight;

inline constexpr int kDitherPlaces = kDitherTile * kDitherTile;

/// A tile of thresholds below kThresholds.
struct OrderedDither {
  const int* ranks = nullptr;  ///< One for each place. They last for ever. Null for no dither.
  double step = 0;             ///< One over how many ranks there are, which is a power of two.
  double strength = 0;         ///< Under 1, it draws the thresholds towards the middle.

  explicit operator bool() const { return ranks != nullptr; }
  bool operator==(const OrderedDither&) const = default;

  [[nodiscard]] HALOTONE_PORTABLE std::uint16_t threshold(int rank) const {
    const double offset = (rank + 0.5) * step - 0.5;  // Exact.
#ifdef __CUDA_ARCH__
    const double drawn =
        __dmul_rn(offset, strength);  // Never fused with the sum, which would round otherwise.
#else
    const double drawn = offset * strength;
#endif
    return static_cast<std::uint16_t>(static_cast<int>((0.5 + drawn) * kThresholds));
  }
};

OrderedDither bayer_dither(int side, double strength);
OrderedDither blue_noise_dither(double strength);

/// Empty for no dither.
std::vector<std::uint16_t> thresholds_of(const OrderedDither& dither);

HALOTONE_PORTABLE int threshold_at(const std::uint16_t* thresholds, int x, int y) {
  return thresholds[(y & (kDitherTile - 1)) * kDitherTile + (x & (kDitherTile - 1))];
}

/// A darker and a lighter palette colour, in the shares that add up to a given luma.
struct ColorPair {
  int dark, light;
  int dark_luma, light_luma;
  int light_share;  ///< Out of kPairWeight.
};

/// The lighter colour's share that adds up to the pixel's light instead.
HALOTONE_PORTABLE int share_of_light(const ColorPair& pair, Color color, const MatchTables& tables) {
  const int low = luminance(tables.light_of(tables.targets[pair.dark]));
  const int high = luminance(tables.light_of(tables.targets[pair.light]));
  return high == low ? 0
                     : clamped((luminance(tables.light_of(color)) - low) * kPairWeight / (high - low), 0,
                               kPairWeight);
}

template <class Search>
HALOTONE_PORTABLE ColorPair pair_around(Color color, int level, const MatchTables& tables,
                                        const Search& search) {
  const int dark = search(Rule::Darker, color);
  const int light = search(Rule::Lighter, color);
  const int low = tables.entries[dark].luma;
  const int high = tables.entries[light].luma;
  return {dark, light, low, high, high > low ? (level - low) * kPairWeight / (high - low) : 0};
}

/// Four palette indices from dark to light, and the thresholds at which each gives way to the next.
struct DitherMix {
  int indices[4];
  int cuts[3];

  [[nodiscard]] HALOTONE_PORTABLE int at(int threshold) const {
    if (threshold < cuts[1]) return threshold < cuts[0] ? indices[0] : indices[1];
    return threshold < cuts[2] ? indices[2] : indices[3];
  }
};

/// Adding noise and taking the nearest colour keeps brightness only on an even palette. Instead, the pixel
/// is mixed from a pair that brackets its luma, which keeps brightness on any. A second pair, aimed at what
/// the first got wrong, mends the hue. The four are laid out from dark to light, and the threshold picks.
template <class Search>
HALOTONE_PORTABLE DitherMix dither_mix(Color color, const MatchTables& tables, const Search& search) {
  const int level = luma(color);
  ColorPair first = pair_around(color, level, tables, search);
  const Rgb mixed =
      shift_rounded(channels_of(tables.targets[first.dark]) * (kPairWeight - first.light_share) +
                        channels_of(tables.targets[first.light]) * first.light_share,
                    12);
  ColorPair second = pair_around(
      pack_clamped(channels_of(color) + shift_rounded((channels_of(color) - mixed) * tables.hue_gain, 8)),
      level, tables, search);
  if (level < second.dark_luma || level > second.light_luma) second = first;
  if (tables.linear) {
    first.light_share = share_of_light(first, color, tables);
    second.light_share = share_of_light(second, color, tables);
  }

  const bool darks_in_order = first.dark_luma <= second.dark_luma;
  const bool lights_in_order = first.light_luma <= second.light_luma;
  return {{darks_in_order ? first.dark : second.dark, darks_in_order ? second.dark : first.dark,
           lights_in_order ? first.light : second.light, lights_in_order ? second.light : first.light},
          {kPairWeight - (darks_in_order ? first.light_share : second.light_share),
           kThresholds - first.light_share - second.light_share,
           kThresholds - (lights_in_order ? second.light_share : first.light_share)}};
}

/// The palette index for a pixel whose place has `threshold`.
template <class Search>
HALOTONE_PORTABLE int dither_ordered(Color color, int threshold, const MatchTables& tables,
                                     const Search& search) {
  return dither_mix(color, tables, search).at(threshold);
}

/// The mixes of all 256 grays, so that a gray picture needs no search.
struct GrayDither {
  /// A mix's three cuts. The fourth is past every threshold.
  struct alignas(8) Cuts {
    std::uint16_t at[4];
  };

  Cuts cuts[kLevels];
  Color colors[kLevels][4];

  template <class Search>
  HALOTONE_PORTABLE void set(int level, const MatchTables& tables, const Search& search) {
    const DitherMix mix = dither_mix(gray_color(level), tables, search);
    // A gray that the palette does not reach has cuts far outside the thresholds, and in any order.
    const int middle = clamped(mix.cuts[1], 0, kThresholds);
    const int ends[4] = {clamped(mix.cuts[0], 0, middle), middle, clamped(mix.cuts[2], middle, kThresholds),
                         kThresholds};
    for (int part = 0; part < 4; ++part) {
      cuts[level].at[part] = static_cast<std::uint16_t>(ends[part]);
      colors[level][part] = tables.colors[mix.indices[part]];
    }
  }
};

GrayDither make_gray_dither(const struct Matcher& matcher);

}  // namespace halotone
