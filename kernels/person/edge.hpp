#pragma once

// Fits the network's mask to the picture's edges, with a fast guided filter (He and Sun, 2015). In each small
// window of the small copy, the mask is taken as a straight line over the gray. Those lines change slowly, so
// they can be enlarged, and applied to the source's own gray.

#include "kernels/person/mask.hpp"

namespace halotone {
namespace person {

inline constexpr int kEdgeRadius = 4;  ///< Of the windows, in the small copy. Its border repeats.
inline constexpr int kEdgeArea = (2 * kEdgeRadius + 1) * (2 * kEdgeRadius + 1);

/// Reads the source, the small copy and the network's mask, and writes the mask at the source's size.
extern const Helper kEdge;

/// smoothstep(0.3, 0.7), from and to bytes. Its argument may lie outside them.
HALOTONE_PORTABLE int firmed(int level) {
  const int t = (clamped(level, 77, 179) - 77) * 643 >> 8;
  return ((t * t * (768 - 2 * t) >> 8) * 255 + 32768) >> 16;
}

/// The mask at a pixel of the small copy.
HALOTONE_PORTABLE int rough_level(const ConstImageView& mask, int x, int y) {
  const std::uint8_t* near = mask.row(y / 2);
  const std::uint8_t* far = mask.row(leaning_to(y, kMaskHeight));
  const int other = leaning_to(x, kMaskWidth);
  return firmed((9 * near[x / 2] + 3 * (near[other] + far[x / 2]) + far[other] + 8) >> 4);
}

/// Sums over a window.
struct Moments {
  int gray, mask, gray_gray, gray_mask;
};

/// mask = (slope * gray + offset) / 256.
struct alignas(8) Line {
  int slope, offset;
};

HALOTONE_PORTABLE Line fitted_line(const Moments& sums) {
  constexpr int kFlatness = 65 * kEdgeArea * kEdgeArea;  // A variance of 0.001, below which gray has no say.
  const int covariance = kEdgeArea * sums.gray_mask - sums.gray * sums.mask;
  const int variance = kEdgeArea * sums.gray_gray - sums.gray * sums.gray;
  const int slope = covariance == 0 ? 0 : covariance / ((variance + kFlatness) >> 8);
  return {slope, (256 * sums.mask - slope * sums.gray) / kEdgeArea};
}

HALOTONE_PORTABLE Line mean_line(Line sum) { return {sum.slope / kEdgeArea, sum.offset / kEdgeArea}; }

HALOTONE_PORTABLE Line line_between(Line a, Line b, int share) {
  return {mixed(a.slope, b.slope, share), mixed(a.offset, b.offset, share)};
}

/// The edge is drawn a little inside, since a pixel that is half background would show as a rim.
HALOTONE_PORTABLE std::uint8_t edge_level(Line line, int gray) {
  constexpr int kInset = 40;
  return static_cast<std::uint8_t>(firmed(((line.slope * gray + line.offset + 128) >> 8) - kInset));
}

/// The source's noise is in that level too, and would make the edge shimmer. So between the person and the
/// background, a small change is followed slowly.
HALOTONE_PORTABLE int calmed(int level, int last) {
  if (level == 0 || level == 255) return level;
  return mixed(last, level, clamped(32 + ((level - last) * (level - last) >> 7), 0, 256));
}

}  // namespace person

namespace cuda {
Launcher edge_launcher;
}  // namespace cuda

}  // namespace halotone
