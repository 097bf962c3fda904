#pragma once

#include <memory>

#include "app/media/buffer_pool.hpp"
#include "kernels/image/target.hpp"

namespace halotone {

/// Frames a second: what a camera is asked for, and what a source with no rate of its own is given.
inline constexpr double kUsualRate = 30;

/// Times closer than this, in seconds, are the same time. Matroska keeps whole milliseconds.
inline constexpr double kTimeSlack = 0.0006;

struct Fraction {
  int num = 0;
  int den = 1;

  bool operator==(const Fraction&) const = default;
};

/// A filtered frame, on its way to an output.
struct OutputFrame {
  Target picture;  ///< With no padding. Its palette is the result's only colours, if it has so few.
  std::shared_ptr<std::uint8_t> bytes;
  double time = 0;      ///< Seconds into a clip or the demo. For a live take, on the clock of `now()`.
  double duration = 0;  ///< Until the next frame, as far as is known.
  double captured = 0;  ///< `now()` when the output took it.

  /// Gives it room for a picture of that format.
  void borrow(const FrameFormat& format, const BufferPool& pool) {
    bytes = pool.lend(tight_bytes(format));
    picture.planes = Target(format, bytes.get()).planes;
    picture.format = format;
    picture.memory = pool.memory();
  }

  [[nodiscard]] Size size() const { return picture.format.size; }
};

}  // namespace halotone
