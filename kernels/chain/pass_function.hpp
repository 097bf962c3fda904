#pragma once

#include <functional>

#include "kernels/image/frame.hpp"

namespace halotone {

/// How a frame follows the one before, for filters that remember.
enum class Continuity : std::uint8_t {
  Next,
  Again,    ///< The same frame once more. Nothing advances.
  Restart,  ///< After a seek, or from another source. What was remembered is dropped.
};

/// Where a frame stands among those that a backend has run.
struct History {
  std::int64_t frame = 0;
  bool valid = false;  ///< Whether it follows on from the frame before.
  bool started = false;

  void advance(Continuity step) {
    if (step != Continuity::Again || !started) {
      valid = step == Continuity::Next && started;
      ++frame;
    }
    started = true;
  }
};

/// What a pass reads, in its backend's memory.
struct PassInputs {
  ConstImageView first;
  ConstImageView second, third;  ///< For a pass that names more pictures.
  const Frame* frame = nullptr;  ///< For the passes that unpack it, or ask its time.
  History history;

  /// So that work on one picture can take just that.
  operator ConstImageView() const { return first; }
};

/// Fills a picture, which has the first input's format unless the filter says otherwise.
using PassFunction = std::function<void(const PassInputs&, ImageView)>;

}  // namespace halotone
