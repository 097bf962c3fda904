#pragma once

#include "kernels/filters/cells/field.hpp"

namespace halotone {

/// The sum of the channels' differences.
HALOTONE_PORTABLE int color_distance(Color a, Color b) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(__vsadu4(a, b));
#else
  const Rgb apart = channels_of(a) - channels_of(b);
  return magnitude(apart.r) + magnitude(apart.g) + magnitude(apart.b);
#endif
}

/// Smoothing that keeps edges: the mean of 3x3 cells, in which one of another colour counts as the middle
/// one. Rounds with wider spacings reach far at nine taps each. The result has its gray in the top byte.
struct Smoothing {
  Field<Bytes4> from;
  int spacing;
  int limit;  ///< The color_distance at which a neighbour has no say.

  HALOTONE_PORTABLE Bytes4 operator()(int x, int y) const {
    const Color own = from(x, y) & kWhite;
    ByteSums sums;
    int total = 0;
    HALOTONE_UNROLLED
    for (int tap = 0; tap < 9; ++tap) {
      if (tap == 4) continue;
      const Color other = from(x + (tap % 3 - 1) * spacing, y + (tap / 3 - 1) * spacing) & kWhite;
      const int weight = capped(limit - color_distance(own, other), 32);
      sums.add(other, weight);
      total += weight;
    }
    constexpr int kNinth = 227;  // Of a weight of 32, in 1/65536.
    const Rgb mean =
        channels_of(own) + shift_rounded((sums.channels() - channels_of(own) * total) * kNinth, 16);
    return with_top_byte(pack(mean), luma(mean));
  }
};

}  // namespace halotone
