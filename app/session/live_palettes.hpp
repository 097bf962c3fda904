#pragma once

#include <future>

#include "app/media/palette_follower.hpp"

namespace halotone {

/// A PaletteFollower beside a picture that must not wait for it: a few looks a second, on another thread.
class LivePalettes {
 public:
  explicit LivePalettes(std::optional<Gpu> gpu) : gpu_(std::move(gpu)) {}

  /// Call it often. Returns whether it gave a stage new colours.
  bool update(Chain& chain, const Frame& frame, bool picture_changed);

 private:
  bool take_result(Chain& chain);

  std::optional<Gpu> gpu_;
  std::optional<PaletteFollower> follower_;  // The worker's, while there is one.
  Chain given_;
  bool unseen_ = false;
  double begun_ = 0;
  std::future<Chain> worker_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace halotone
