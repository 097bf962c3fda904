#include "app/session/live_palettes.hpp"

#include <algorithm>
#include <utility>

#include "app/base/log.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

/// A stage that was changed meanwhile keeps the colours that it has.
bool LivePalettes::take_result(Chain& chain) {
  Chain followed = worker_.get();
  bool changed = false;
  for (std::size_t place = 0; place < given_.size(); ++place) {
    Stage* stage = find_stage(chain, given_[place].id);
    if (stage == nullptr || *stage != given_[place] || *stage == followed[place]) continue;
    *stage = std::move(followed[place]);
    changed = true;
  }
  return changed;
}

bool LivePalettes::update(Chain& chain, const Frame& frame, bool picture_changed) {
  constexpr double kInterval = 0.2;
  unseen_ = unseen_ || picture_changed;
  if (worker_.valid()) {
    try {
      return worker_.wait_for(std::chrono::seconds(0)) == std::future_status::ready && take_result(chain);
    } catch (const Error& error) {
      constexpr double kRest = 10;
      log::warning(std::string("the automatic palette stays as it is: ") + error.what());
      begun_ = now() + kRest;
    }
  }
  if (!unseen_ || now() - begun_ < kInterval ||
      std::ranges::none_of(chain, [](const Stage& stage) { return follows_picture(stage, true); }))
    return false;
  unseen_ = false;
  begun_ = now();
  given_ = chain;
  worker_ = std::async(std::launch::async, [this, followed = chain, frame, time = begun_]() mutable {
    if (!follower_) follower_.emplace(make_backend(gpu_), true);
    follower_->update(followed, frame, time);
    return std::move(followed);
  });
  return false;
}

}  // namespace halotone
