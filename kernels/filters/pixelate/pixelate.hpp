#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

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

namespace cuda {
Launcher pixelate_launcher, pixelate_quads_launcher;
}  // namespace cuda

}  // namespace halotone
