#include "kernels/filters/blur/tensor_bands.hpp"

#include <algorithm>

namespace halotone {
namespace {

void add_column_band(const BlurWeights& weights, TensorShape shape, std::vector<BandPiece>& pieces) {
  for (int piece = 0; piece < shape.window; ++piece) {
    for (int lane = 0; lane < kWarp; ++lane) {
      // A thread's row sums are those of rows 2t, 2t + 1, 2t + 8 and 2t + 9.
      const auto for_row = [&](int row) {
        const int first = 16 * piece - shape.halo() + 2 * (lane % 4) - row;
        return weights.word(first, first + 1, first + 8, first + 9);
      };
      pieces.push_back({for_row(lane / 4), for_row(lane / 4 + 8)});
    }
  }
}

/// For the 16 columns from `left`.
void add_row_band(const BlurWeights& weights, TensorShape shape, int left, int width,
                  std::vector<BandPiece>& pieces) {
  // A reflection is no further from a column than the pixel that it stands for, so it stays in the window.
  std::array<std::array<std::uint32_t, 4 * kTensorWindows.back()>, 16> words{};
  for (int x = left; x < std::min(left + 16, width); ++x) {
    for (int offset = -weights.reach; offset <= weights.reach; ++offset) {
      const int place = reflect(x + offset, width) - (left - shape.halo());
      words[x - left][place / 4] += static_cast<std::uint32_t>(weights.at(offset)) << 8 * (place % 4);
    }
  }
  for (int piece = 0; piece < shape.window; ++piece) {
    for (int lane = 0; lane < kWarp; ++lane) {
      // This order of the band's rows leaves each thread four adjacent pixels in the end.
      const int column = 4 * (lane / 8) + lane / 4 % 2;
      pieces.push_back({words[column][4 * piece + lane % 4], words[column + 2][4 * piece + lane % 4]});
    }
  }
}

}  // namespace

TensorBands make_tensor_bands(const BlurWeights& weights, TensorShape shape, int width) {
  const int first_shared = divide_up(weights.reach, 16);
  const int last_shared = (width - weights.reach) / 16 - 1;
  TensorBands bands{{divide_up(width, 16), first_shared, std::max(0, last_shared - first_shared)}, {}};
  add_column_band(weights, shape, bands.pieces);
  for (int group = 0; group < bands.choice.groups; ++group) {
    if (group <= first_shared || group > last_shared)
      add_row_band(weights, shape, 16 * group, width, bands.pieces);
  }
  return bands;
}

}  // namespace halotone
