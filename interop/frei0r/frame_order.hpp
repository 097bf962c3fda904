#pragma once

#include <algorithm>
#include <optional>
#include <utility>

namespace halotone::frei0r {

/// Tells playback from an editor's scattered frames, by their times alone, since frei0r gives no frame rate.
class FrameOrder {
 public:
  /// Whether this frame may build on the last. After a jump that takes a few frames in a row, so that frames
  /// which are dealt out among threads all stand alone, even where two happen to be neighbours.
  bool follows_on(double time) {
    constexpr int kInARow = 8;
    const std::optional<double> last = std::exchange(last_, time);
    if (!last) return false;
    const double step = time - *last;
    const bool is_next = step > 0 && step < 1.5 * interval_;
    if (step > 0) interval_ = std::min(interval_, step);
    wanted_ = is_next ? std::max(wanted_ - 1, 0) : kInARow;
    return wanted_ == 0;
  }

 private:
  std::optional<double> last_;
  double interval_ = 1.0 / 30;  // The shortest step so far.
  int wanted_ = 0;              // Frames in a row, before they are trusted again.
};

}  // namespace halotone::frei0r
