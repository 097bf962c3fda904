#include "app/editing/editor.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "app/files/resources.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

void Editor::begin() {
  begun_ = current();
  std::tie(choices, plan) = begun_;
  if (!unsettled_) settled_ = begun_;
}

void Editor::commit(bool in_gesture) {
  constexpr std::size_t kMostSteps = 200;
  if (choices != begun_.first || plan != begun_.second) {
    try {
      session_.set_choices(choices, plan);
      refusal_.clear();
      unsettled_ = true;
    } catch (const UsageError& error) {
      refusal_ = error.what();
    }
  }
  if (in_gesture || !std::exchange(unsettled_, false) || settled_ == current()) return;
  undo_.push_back(settled_);
  if (undo_.size() > kMostSteps) undo_.pop_front();
  redo_.clear();
}

void Editor::change(const std::function<void()>& edit) {
  begin();
  refusal_.clear();
  edit();
  commit(false);
  if (!refusal_.empty()) throw UsageError(std::exchange(refusal_, {}));
}

void Editor::travel(std::deque<State>& from, std::deque<State>& to) {
  if (from.empty()) return;
  const State target = std::move(from.back());
  from.pop_back();
  State left = current();
  session_.set_choices(target.first, target.second);
  to.push_back(std::move(left));
  refusal_.clear();
  unsettled_ = false;
  begin();
}

void Editor::use_palette(NamedPalette palette) {
  recent_palettes.add(palette);
  NamedPalette* slot = first_palette(chain);
  *(slot != nullptr ? slot : ensure_palette_stage(chain, FileResources()).palette()) = std::move(palette);
}

void Editor::use_background(std::string_view fill) {
  choices.set_background(fill, FileResources());
  retake_unlocked_palettes(chain);
}

void Editor::use_scope(std::string_view scope) {
  choices.set_scope(scope);
  retake_unlocked_palettes(chain);
}

int Editor::rows_at(const Stage& stage) const {
  for (const StageTables& tables : session_.plan().tables) {
    if (tables.stage.id == stage.id && tables.stage.filter == stage.filter) return tables.input.size.height;
  }
  return session_.framed_size().height;
}

double Editor::stop_for_key() {
  if (session_.player().info().seekable) session_.player().set_paused(true);
  return std::round(frame().time * 1e6) / 1e6;
}

std::vector<Motion*> Editor::keyed() {
  std::vector<Motion*> motions;
  const auto add = [&](Stage& stage) {
    for (Value& value : stage.values) {
      if (auto* motion = std::get_if<Motion>(&value);
          motion != nullptr && motion->driver == Motion::Driver::Keys)
        motions.push_back(motion);
    }
  };
  std::ranges::for_each(chain, add);
  add(choices.mix);
  if (choices.background) add(*choices.background);
  return motions;
}

NamedPalette* first_palette(Chain& chain) {
  for (Stage& stage : chain) {
    for (const Param& param : stage.filter->params) {
      if (stage.enabled && param.kind == Param::Kind::Colors &&
          (param.relevant == nullptr || param.relevant(stage)))
        return stage.palette();
    }
  }
  return nullptr;
}

bool heeds_shared_block(const Plan& plan, const Chain& chain) {
  return std::ranges::any_of(plan.passes, [&](const Pass& pass) {
    const auto has_own = [&](int place) {
      return place < std::ssize(chain) && !chain[place].block.automatic();
    };
    return !pass.variant->keeps_block && std::ranges::none_of(pass.stages, has_own) &&
           !std::holds_alternative<const Helper*>(pass.task);
  });
}

Stage* draining_grayscale(Chain& chain, std::size_t place) {
  const Stage& stage = chain[place];
  const auto end = chain.begin() + static_cast<long>(place);
  const auto gray = std::find_if(chain.begin(), end, [](const Stage& earlier) {
    return earlier.enabled && earlier.filter->removes_color;
  });
  const bool heeds_hue = stage.filter->matches_hue != nullptr && stage.filter->matches_hue(stage);
  if (gray == end || !stage.enabled || !heeds_hue || stage.palette()->colors.empty()) return nullptr;
  // A ramp such as the Game Boy's has one hue, and suits gray. So look for two clear hues over 70 degrees
  // apart.
  constexpr int kClearHue = 30;
  std::vector<Rgb> hues;
  for (const Color color : stage.palette()->colors) {
    const Rgb rgb = channels_of(color);
    const Rgb hue = rgb + -(rgb.r + rgb.g + rgb.b) / 3;
    if (dot(hue, hue) < kClearHue * kClearHue) continue;
    for (const Rgb& other : hues) {
      if (3 * dot(hue, other) < std::sqrt(1.0 * dot(hue, hue) * dot(other, other))) return &*gray;
    }
    hues.push_back(hue);
  }
  return nullptr;
}

}  // namespace halotone
