#include "app/session/cross_fade.hpp"

#include <algorithm>

#include "kernels/base/clock.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/layer_edits.hpp"

namespace halotone {

CrossFade::CrossFade(Chain shown, const std::optional<CrossFade>& before, double seconds)
    : look_(std::move(shown)), seconds_(seconds), end_(now() + seconds) {
  // Quick changes would otherwise make it grow without end.
  if (before && before->look_.size() < kMaxStages / 8) look_ = before->over(std::move(look_));
}

Chain CrossFade::over(Chain chain) const {
  Chain old = look_;
  for (Stage& stage : old) {
    // The planner hides the room from both.
    const bool hidden_already = room_hider(chain) != nullptr && room_hider({&stage, 1}) != nullptr;
    if (hidden_already || stage.filter->reframes) stage.enabled = false;
  }
  append_over(chain, old, std::clamp((end_ - now()) / seconds_, 0.0, 1.0));
  return chain;
}

bool CrossFade::ended() const { return now() >= end_; }

}  // namespace halotone
