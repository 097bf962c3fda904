#pragma once

#include <cstdlib>

// One whole frame for each interlaced one. The earlier field's rows stay. A sample of the later field moves
// towards what those rows suggest, but no further than the picture has changed there, so still detail is kept
// exactly.

#include "kernels/image/frame.hpp"

namespace halotone {

/// One plane of a frame and its neighbours, as samples of one or two bytes, whatever their channels.
struct InterlacedPlane {
  Plane now, previous, next;  ///< Either both neighbours are there, or neither.
  int samples, rows;
  int kept_parity;  ///< Of the earlier field's rows.
  int depth, shift;

  [[nodiscard]] HALOTONE_PORTABLE bool keeps(int y) const { return (y & 1) == kept_parity || rows == 1; }
};

/// A missing neighbour is stood in for by the other.
inline InterlacedPlane interlaced_plane(const Frame& frame, int plane) {
  const PixelFormat& pixels = frame.format.pixels;
  const Size extent = pixels.plane_extent(plane, frame.format.size);
  const Plane& previous = frame.previous[plane];
  const Plane& next = frame.next[plane];
  return {frame.planes[plane],
          previous.data != nullptr ? previous : next,
          next.data != nullptr ? next : previous,
          extent.width / pixels.sample_bytes(),
          extent.height,
          frame.format.fields == FieldOrder::TopFirst ? 0 : 1,
          pixels.depth,
          pixels.shift};
}

/// A row of the later field, and what it is judged by.
template <class Sample>
class LaterRow {
 public:
  HALOTONE_PORTABLE LaterRow(const InterlacedPlane& plane, int y)
      : alone_(plane.previous.data == nullptr),
        shift_(plane.shift),
        top_((1 << plane.depth) - 1),
        now_(around(plane.now, y, plane.rows)),
        previous_(around(alone_ ? plane.now : plane.previous, y, plane.rows)),
        next_(around(alone_ ? plane.now : plane.next, y, plane.rows)),
        far_above_(row_of(plane.now, y - 3, plane.rows)),
        far_below_(row_of(plane.now, y + 3, plane.rows)) {}

  HALOTONE_PORTABLE Sample operator[](int x) const {
    return sample([x](const Sample* row) { return row[x]; });
  }

  /// `read` gives one column's sample of any row.
  template <class Read>
  [[nodiscard]] HALOTONE_PORTABLE Sample sample(const Read& read) const {
    const auto at = [&](const Sample* row) {
      return sizeof(Sample) == 1 ? int{read(row)} : read(row) >> shift_ & top_;
    };
    const int above = at(now_.above), below = at(now_.below), own = at(now_.own);
    const auto change = [&](const Rows& other) {
      return larger(abs(own - at(other.own)),
                    (abs(above - at(other.above)) + abs(below - at(other.below))) >> 1);
    };
    const int between = clamped((9 * (above + below) - at(far_above_) - at(far_below_) + 8) >> 4, 0, top_);
    const int motion = larger(larger(change(previous_), change(next_)), alone_ ? top_ : 0);
    return static_cast<Sample>(clamped(between, own - motion, own + motion) << shift_);
  }

 private:
  struct Rows {
    const Sample *above, *own, *below;
  };

  HALOTONE_PORTABLE static int larger(int a, int b) { return a > b ? a : b; }
  HALOTONE_PORTABLE static const Sample* row_of(const Plane& plane, int y, int rows) {
    return reinterpret_cast<const Sample*>(plane.data +
                                           static_cast<std::ptrdiff_t>(reflect(y, rows)) * plane.pitch);
  }
  HALOTONE_PORTABLE static Rows around(const Plane& plane, int y, int rows) {
    return {row_of(plane, y - 1, rows), row_of(plane, y, rows), row_of(plane, y + 1, rows)};
  }

  bool alone_;
  int shift_, top_;
  Rows now_, previous_, next_;
  const Sample *far_above_, *far_below_;
};

}  // namespace halotone
