#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

/// A look that is on its way out, in real time.
class CrossFade {
 public:
  /// From `shown`. In the middle of the fade `before`, the mix on show fades out in its turn.
  CrossFade(Chain shown, const std::optional<CrossFade>& before, double seconds);

  /// The chain, and over it what is left of that look. Its stages keep their places, which a plan's passes
  /// refer to.
  [[nodiscard]] Chain over(Chain chain) const;
  [[nodiscard]] bool ended() const;

 private:
  Chain look_;
  double seconds_;
  double end_;  // On the clock of `now()`.
};

}  // namespace halotone
