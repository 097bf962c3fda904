#pragma once

#include <future>

#include "app/base/queue.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone {

/// A PaletteFollower beside a picture that must not wait for it: a few looks a second, on a thread of its
/// own.
class LiveFollower {
 public:
  explicit LiveFollower(std::optional<Gpu> gpu) : gpu_(std::move(gpu)) {}
  ~LiveFollower() { requests_.close(); }
  LiveFollower(const LiveFollower&) = delete;
  LiveFollower& operator=(const LiveFollower&) = delete;

  /// Call it often. Returns whether it gave a stage new colours.
  bool update(Chain& chain, const Frame& frame, bool picture_changed);

 private:
  struct Request {
    Chain chain;
    Frame frame;
  };

  struct Answer {
    Chain before, after;
    bool undecided = false;
  };

  void follow();

  std::optional<Gpu> gpu_;
  Queue<Request> requests_{1};
  Queue<Answer> answers_{1};
  bool waiting_ = false;
  bool unseen_ = false;
  double asked_at_ = 0;
  std::future<void>
      thread_;  // Started when first needed. Last, so that it ends before the rest is destroyed.
};

}  // namespace halotone
