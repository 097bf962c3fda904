#pragma once

// From a stored picture to the framed one: cut a window, scale it as it lies, and turn it.

#include <vector>

#include "kernels/image/frame_format.hpp"

namespace halotone {

/// How one axis of the window becomes `count` pixels. Places are in the window's pixels.
struct AxisScale {
  double begin = 0;  ///< What lies outside the window is a bar.
  double end = 0;
  int length = 0;  ///< The window's.
  int count = 0;

  [[nodiscard]] bool changes_nothing() const { return begin == 0 && end == length && count == length; }
  bool operator==(const AxisScale&) const = default;
};

struct Geometry {
  Rect window;  ///< The stored pixels that are used.
  AxisScale across, down;
  Orientation turn;

  [[nodiscard]] bool scales() const { return !across.changes_nothing() || !down.changes_nothing(); }
};

Geometry geometry_of(const FrameFormat& format);

struct Place {
  int x, y;
};

/// The pixel that lands at (x, y) of the turned picture.
HALOTONE_PORTABLE Place place_before_turn(Orientation turn, int x, int y, int turned_width,
                                          int turned_height) {
  const int across = turn.flip_x ? turned_width - 1 - x : x;
  const int down = turn.flip_y ? turned_height - 1 - y : y;
  return turn.transpose ? Place{down, across} : Place{across, down};
}

}  // namespace halotone
