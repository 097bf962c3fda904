#pragma once

// Between grids of different sizes that cover the same picture.

#include "kernels/image/frame_format.hpp"

namespace halotone {

/// Which of `length` places lies under the middle of part `part` of `parts`. Both are at most 32768.
HALOTONE_PORTABLE int place_under(int part, int parts, int length) {
  return static_cast<int>((2U * part + 1) * length / (2U * parts));
}

/// The pixel under the middle of a cell, in a grid of that many cells.
HALOTONE_PORTABLE Color color_under(const ConstImageView& picture, int x, int y, Size grid) {
  return picture.get(place_under(x, grid.width, picture.width), place_under(y, grid.height, picture.height));
}

/// The mean of `points` x `points` pixels spread over a cell, in a grid of that many cells over `area`, in
/// 1/256 of a level. It costs the same for any size of picture.
HALOTONE_PORTABLE Rgb cell_mean(const ConstImageView& picture, const Rect& area, Size grid, int x, int y,
                                int points) {
  const int across = (area.size.width << 15) / (points * grid.width);
  const int down = (area.size.height << 15) / (points * grid.height);
  Rgb sum{};
  for (int row = points * y; row < points * (y + 1); ++row) {
    for (int column = points * x; column < points * (x + 1); ++column)
      sum = sum + channels_of(picture.get(area.x + ((column * across + across / 2) >> 15),
                                          area.y + ((row * down + down / 2) >> 15)));
  }
  return shift_rounded(sum * (4096 / (points * points)), 4);
}

/// Two neighbouring places, and the second one's share in 1/256.
struct Between {
  int first, second, share;
};

/// `place` is in 1/256, and is kept within `length` places.
HALOTONE_PORTABLE Between between_at(int place, int length) {
  const int inside = clamped(place, 0, 256 * (length - 1));
  return {inside >> 8, (inside + 255) >> 8, inside & 255};
}

/// Where the middle of part `part` of `parts` lies among the middles of `length` places.
HALOTONE_PORTABLE Between place_between(int part, int parts, int length) {
  const unsigned doubled = (2U * part + 1) * length;
  const int place = static_cast<int>(doubled / parts * 128 + doubled % parts * 128 / parts);
  return between_at(place - 128, length);
}

/// The same for every part.
inline std::vector<Between> places_between(int parts, int length) {
  std::vector<Between> places(parts);
  for (int part = 0; part < parts; ++part) places[part] = place_between(part, parts, length);
  return places;
}

/// From `a` towards `b` by `share` in 1/256, rounded half up.
HALOTONE_PORTABLE int mixed(int a, int b, int share) { return a + (((b - a) * share + 128) >> 8); }
HALOTONE_PORTABLE Rgb mixed(Rgb a, Rgb b, int share) { return a + shift_rounded((b - a) * share, 8); }

/// A byte as a share in 1/256, with 255 as the whole.
HALOTONE_PORTABLE int share_of(int level) { return level + (level >> 7); }

}  // namespace halotone
