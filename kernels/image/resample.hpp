#pragma once

// Scaling, down the columns and then along the rows. An axis that shrinks takes the mean of the area under
// each pixel. One that grows takes Keys' cubic with a = -0.75, as OpenCV does, and repeats the border.

#include <vector>

#include "kernels/image/geometry.hpp"

namespace halotone {

inline constexpr int kTapBits = 14;

/// Output i is the sum of `stride` inputs from `first[i]`, by `stride` weights from `weights[i * stride]`.
/// Those add up to 2^kTapBits, or in a bar to zero.
struct AxisTaps {
  int stride = 0;
  std::vector<int> first;
  std::vector<std::int16_t> weights;
};

AxisTaps taps_for(const AxisScale& axis);

// For pictures that are scaled once, on the host.

/// Bilinear, with shares in 1/256 and the border repeated: OpenCV's INTER_LINEAR_EXACT.
void stretch(ConstImageView from, ImageView to);

/// The mean of the area under each pixel.
void shrink_by_area(ConstImageView from, ImageView to);

/// Between the two steps a level keeps six more bits, and any overshoot.
HALOTONE_PORTABLE int after_columns(int sum) { return (sum + (1 << 7)) >> 8; }
HALOTONE_PORTABLE int after_rows(int sum) { return clamped((sum + (1 << 19)) >> 20, 0, 255); }

}  // namespace halotone
