#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

/// For a filter that works on cells.
Stage pixelate_stage(int cell);

/// The rounded mean of the cell at (column, row). Cells at the right and bottom edges may be partial.
HALOTONE_PORTABLE Color cell_mean(const ConstImageView& image, int column, int row, int cell) {
  const int left = column * cell;
  const int top = row * cell;
  const int width = clamped(image.width - left, 1, cell);
  const int height = clamped(image.height - top, 1, cell);
  const int count = width * height;
  Rgb sum = Rgb{} + count / 2;
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) sum = sum + channels_of(image.get(x, y));
  }
  return pack({sum.r / count, sum.g / count, sum.b / count});
}

/// The threads of a block of the `strips` variant. Each loads a column of quads.
inline constexpr int kStripThreads = 256;

/// Up to this side, each warp takes a strip of its own, one below another. Above it, the block takes one.
inline constexpr int kSmallCell = 4;

inline int strips_in_block(int cell) { return cell <= kSmallCell ? kStripThreads / kWarp : 1; }

/// A multiple of four, so that every strip starts on a quad. A warp's strip has as many for each thread.
inline int cells_in_strip(int cell) {
  return cell <= kSmallCell ? kWarp * (4 / cell) : 4 * (kStripThreads / cell);
}

namespace cuda {
Launcher pixelate_launcher, pixelate_quads_launcher, pixelate_strips_launcher;
}  // namespace cuda

}  // namespace halotone
