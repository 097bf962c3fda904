#include "app/work/editor.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "app/store/resources.hpp"
#include "kernels/error.hpp"
#include "kernels/match/matcher.hpp"

namespace halotone {

void Editor::begin() {
  begun_ = current();
  std::tie(chain, plan) = begun_;
  if (!unsettled_) settled_ = begun_;
}

void Editor::commit(bool in_gesture) {
  constexpr std::size_t kMostSteps = 200;
  if (chain != begun_.first || plan != begun_.second) {
    try {
      session_.set_chain(chain, plan);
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

void Editor::travel(std::deque<State>& from, std::deque<State>& to) {
  if (from.empty()) return;
  const State target = std::move(from.back());
  from.pop_back();
  State left = current();
  session_.set_chain(target.first, target.second);
  to.push_back(std::move(left));
  refusal_.clear();
  unsettled_ = false;
  begin();
}

void Editor::use_palette(NamedPalette palette) {
  *ensure_stage(chain, "quantize", FileResources()).palette() = std::move(palette);
}

Stage* draining_grayscale(Chain& chain, std::size_t place) {
  const Stage& stage = chain[place];
  const auto end = chain.begin() + static_cast<long>(place);
  const auto gray = std::find_if(chain.begin(), end, [](const Stage& earlier) {
    return earlier.enabled && earlier.filter->name == "grayscale";
  });
  if (gray == end || !stage.enabled || stage.choice("match") == "luma" || stage.palette()->colors.empty())
    return nullptr;
  // A ramp such as the Game Boy's is coloured too, but grays reach all of it.
  const Palette& colors = stage.palette()->colors;
  const Matcher matcher(colors, MatchSpace::Rgb);
  std::vector<bool> reached(colors.size());
  for (int level = 0; level < kLevels; ++level)
    reached[matcher.search(Rule::Nearest, gray_color(level))] = true;
  return 4 * std::ranges::count(reached, true) < 3 * std::ssize(colors) ? &*gray : nullptr;
}

}  // namespace halotone
