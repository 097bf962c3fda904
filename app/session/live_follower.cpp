#include "app/session/live_follower.hpp"

#include <algorithm>
#include <utility>

#include "app/base/log.hpp"
#include "kernels/base/clock.hpp"

namespace halotone {

void LiveFollower::follow() {
  std::optional<PaletteFollower> follower;
  std::string last_failure;
  while (!requests_.drained()) {
    const std::optional<Request> request = requests_.pop(1);
    if (!request) continue;
    Answer answer{request->chain, request->chain};
    try {
      if (!follower) follower.emplace(make_backend(gpu_), true);
      follower->update(answer.after, request->frame, now());
      answer.undecided = follower->undecided();
    } catch (const std::exception& error) {
      if (std::exchange(last_failure, error.what()) != error.what())
        log::warning("the automatic palette stays as it is: " + last_failure);
    }
    answers_.push(std::move(answer));
  }
}

bool LiveFollower::update(Chain& chain, const Frame& frame, bool picture_changed) {
  constexpr double kInterval = 0.2;
  bool changed = false;
  unseen_ = unseen_ || picture_changed;
  if (const std::optional<Answer> answer = answers_.pop(0)) {
    waiting_ = false;
    unseen_ = unseen_ || answer->undecided;
    for (std::size_t place = 0; place < answer->before.size(); ++place) {
      // A stage that was changed meanwhile keeps the colours that it has.
      Stage* stage = find_stage(chain, answer->before[place].id);
      if (stage == nullptr || *stage != answer->before[place] || *stage == answer->after[place]) continue;
      *stage = answer->after[place];
      changed = true;
    }
  }
  if (unseen_ && !waiting_ && now() - asked_at_ >= kInterval && any_follows(chain, true)) {
    if (!thread_.valid()) thread_ = std::async(std::launch::async, [this] { follow(); });
    requests_.push({chain, frame});
    asked_at_ = now();
    waiting_ = true;
    unseen_ = false;
  }
  return changed;
}

}  // namespace halotone
