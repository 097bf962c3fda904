#pragma once

#include <vector>

#include "kernels/image/sampling.hpp"

namespace halotone {

/// A colour table's entry, in 1/32 of a level. Tables overshoot, so it may lie outside 0 to 255.
struct alignas(8) CubeEntry {
  std::int16_t r, g, b;
};

/// Where each level of red, green and blue lies in a cube: its cell's first entry, above kCubeShareBits of
/// its share of the way to the next.
struct CubePlaces {
  std::uint32_t of[3][kLevels];
};

inline constexpr int kCubeShareBits = 13;
inline constexpr int kCubeWhole = 1 << (kCubeShareBits - 1);

/// Colours on a grid, with red running fastest. A table for each channel alone is the places in a grid of
/// two.
struct ColorCube {
  int side = 2;
  std::vector<CubeEntry> entries;
  CubePlaces places{};
};

/// Tetrahedral: from the cell's darkest corner to its lightest, along the axis with the largest share first.
HALOTONE_PORTABLE Color looked_up(Color color, const CubePlaces& places, const CubeEntry* entries, int side) {
  const Rgb rgb = channels_of(color);
  const std::uint32_t at[3] = {places.of[0][rgb.r], places.of[1][rgb.g], places.of[2][rgb.b]};
  const int strides[3] = {1, side, side * side};
  int corner = 0;
  std::uint32_t legs[3];  // A share, above a stride.
  for (int axis = 0; axis < 3; ++axis) {
    corner += static_cast<int>(at[axis] >> kCubeShareBits) * strides[axis];
    legs[axis] = (at[axis] & ((1U << kCubeShareBits) - 1)) << 16 | strides[axis];
  }
  const auto order = [&](int first, int second) {
    const std::uint32_t a = legs[first], b = legs[second];
    legs[first] = a > b ? a : b;
    legs[second] = a > b ? b : a;
  };
  order(0, 1);
  order(1, 2);
  order(0, 1);
  Rgb sum{};
  int left = kCubeWhole;
  for (int leg = 0; leg < 4; ++leg) {
    const int share = leg < 3 ? static_cast<int>(legs[leg] >> 16) : 0;
    const CubeEntry entry = entries[corner];
    sum = sum + Rgb{entry.r, entry.g, entry.b} * (left - share);
    left = share;
    if (leg < 3) corner += static_cast<int>(legs[leg] & 0xFFFF);
  }
  return pack_clamped(shift_rounded(sum, kCubeShareBits - 1 + 5));
}

/// The same, mixed with the colour by `amount` in 1/256.
HALOTONE_PORTABLE Color graded(Color color, const CubePlaces& places, const CubeEntry* entries, int side,
                               int amount) {
  return pack(mixed(channels_of(color), channels_of(looked_up(color, places, entries, side)), amount));
}

}  // namespace halotone
