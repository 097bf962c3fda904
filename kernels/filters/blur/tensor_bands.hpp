#pragma once

// The two banded matrices of the tensor blur, cut up as the tensor cores take them.

#include <vector>

#include "kernels/filters/blur/blur.hpp"

namespace halotone {

/// One lane's part of a 16x16 piece of A. With g = lane / 4 and t = lane % 4, that is columns 4t to 4t + 3 of
/// rows g and g + 8.
struct alignas(8) BandPiece {
  std::uint32_t upper, lower;
};

/// Which band serves each group of 16 columns. Near the picture's sides, the weight of a pixel beyond the
/// edge is added to its reflection's, so each of those groups has its own band, and the kernel needs no code
/// for edges. The groups between them share one.
struct BandChoice {
  int groups;
  int first_shared;
  int repeats;  ///< How many groups after that one have the same band.

  /// Band 0 is the one for the columns' pass.
  [[nodiscard]] HALOTONE_PORTABLE int band_of(int group) const {
    const int inside = clamped(group, 0, groups - 1);
    return 1 + inside - clamped(inside - first_shared, 0, repeats);
  }
};

struct TensorBands {
  BandChoice choice;
  std::vector<BandPiece> pieces;  ///< Indexed [band][piece][lane].
};

/// `width` is at least 2. A single column would gather all 256 of the weight, which is no byte.
TensorBands make_tensor_bands(const BlurWeights& weights, TensorShape shape, int width);

}  // namespace halotone
