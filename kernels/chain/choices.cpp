#include "kernels/chain/choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"

namespace halotone {
namespace {

bool is_a(const Stage& stage, std::string_view filter) { return stage.filter->name == filter; }

bool mixes(const Stage& mix) { return mix.choice("mask") != "none" || mix["amount"] != Value(1.0); }

std::vector<std::string_view> scopes() {
  std::vector<std::string_view> names = find_param(registry().find("blend"), "mask").choices;
  std::erase(names, kSourceLayer);
  names.front() = kEverywhere;
  return names;
}

/// Whether the stage is a blend that a scope and a strength can stand for.
bool is_mix(const Stage& stage) {
  if (!is_a(stage, "blend")) return false;
  Stage plain = built_in_stage("blend");
  plain["amount"] = stage["amount"];
  if (std::ranges::count(scopes(), stage.choice("mask")) > 0) plain["mask"] = stage["mask"];
  return stage == plain && mixes(stage);
}

/// A first background that the last stage alone takes by name is that stage's source. 1.1 stored --only so.
void take_background_as_source(Chain& chain) {
  if (chain.size() < 2 || &chain.front() != room_hider(chain) || !is_a(chain.back(), "blend")) return;
  const Value name = chain.front().name;
  long takers = 0;
  for (const Stage& stage : chain) takers += std::ranges::count(stage.values, name);
  if (takers != 1 || chain.back()["with"] != name ||
      std::ranges::count(chain, chain.front().name, &Stage::name) > 1)
    return;
  Stage last = chain.back();
  last["with"] = std::string(kSourceLayer);
  if (!is_mix(last)) return;
  chain.front().name.clear();
  chain.back() = last;
}

}  // namespace

Chain Choices::chain() const {
  Chain result = look;
  if (background && room_hider(look) == nullptr) {
    // Light is put right before a backdrop goes in, which is then neither metered nor brightened. But where
    // the look is on only a part, so is its `levels`.
    const bool light_first = !look.empty() && is_a(look.front(), "levels") && scope() == kEverywhere;
    result.insert(result.begin() + int{light_first}, *background);
  }
  // A tube's bulge moves the person out of their mask, and its frame cuts into their shoulders. So on the
  // person alone it is flat, unless its curve was set by hand.
  for (Stage& stage : result) {
    if (is_a(stage, "tube") && scope() == "person" && stage["curve"] == built_in_stage("tube")["curve"])
      stage["curve"] = 0.0;
  }
  if (scope() == kFacesLayer && !masks_by_faces(look, mix))
    throw UsageError("a stage is named faces, which would take the place of the faces' mask. Rename it.");
  if (follow) result.insert(result.begin(), *follow);
  if (mixes(mix)) result.push_back(mix);
  if (result.size() > std::max(kMaxStages, look.size()))
    throw UsageError(fmt::format(
        "there is no room: a chain holds at most {} stages, with any background and blend.", kMaxStages));
  return result;
}

Stage* Choices::hider() {
  if (const Stage* own = room_hider(look)) return &look[own - look.data()];
  return background ? &*background : nullptr;
}

void Choices::set_background(std::string_view fill, const Resources& resources) {
  if (fill.empty()) {
    background.reset();
    while (Stage* own = hider()) own->enabled = false;
    return;
  }
  Stage* there = hider() != nullptr ? hider() : first_stage(look, "background");
  Stage stage = there != nullptr ? *there : built_in_stage("background");
  if (value_text(stage["fill"]) != fill) set_value(stage, "fill", fill, resources);
  stage.enabled = true;
  if (there != nullptr) {
    *there = std::move(stage);
  } else {
    background = std::move(stage);
  }
}

std::string Choices::scope() const {
  return mix.choice("mask") == "none" ? std::string(kEverywhere) : mix.choice("mask");
}

void Choices::set_scope(std::string_view scope) {
  if (std::ranges::count(scopes(), scope) == 0)
    throw UsageError(fmt::format("only cannot be '{}'. It takes {}.", excerpt(scope), join(scopes())));
  mix["mask"] = std::string(scope == kEverywhere ? "none" : scope);
}

bool Choices::follows() const {
  return follow || std::ranges::any_of(
                       look, [](const Stage& stage) { return stage.enabled && stage.filter->reframes; });
}

void Choices::set_follows(bool on) {
  if (on && !follows()) follow = built_in_stage("follow");
  if (on) return;
  follow.reset();
  for (Stage& stage : look) stage.enabled = stage.enabled && !stage.filter->reframes;
}

void Choices::set_strength(std::string_view text) {
  Param strength = find_param(*mix.filter, "amount");
  strength.key = "strength";
  mix["amount"] = parse_value(strength, text, Resources());
}

void Choices::wear(Choices other) {
  if (const Stage* kept = hider(); kept != nullptr && other.hider() == nullptr) {
    other.background = built_in_stage("background");
    other.background->values = kept->values;
    other.background->id = kept->id;  // So that a clip plays on.
  }
  if (other.scope() == kEverywhere) other.mix["mask"] = mix["mask"];
  if (other.mix["amount"] == Value(1.0)) other.mix["amount"] = mix["amount"];
  other.mix.id = mix.id;
  if (!other.follows()) other.follow = follow;
  *this = std::move(other);
}

void Choices::adopt(const Chain& derived) {
  const auto update = [&](Stage& stage) {
    const auto found = std::ranges::find(derived, stage.id, &Stage::id);
    for (std::size_t place = 0; found != derived.end() && place < stage.values.size(); ++place) {
      const Value& value = found->values[place];
      if (std::holds_alternative<NamedPalette>(value) || std::holds_alternative<NamedPicture>(value))
        stage.values[place] = value;
    }
  };
  std::ranges::for_each(look, update);
  if (background) update(*background);
}

Choices choices_for(Chain chain) {
  if (!chain.empty() && chain.front().filter->reframes && chain.front().enabled &&
      chain.front().name.empty()) {
    if (Choices rest = choices_for({chain.begin() + 1, chain.end()}); !rest.follow) {
      rest.follow = chain.front();
      return rest;
    }
  }
  take_background_as_source(chain);
  Choices whole{.look = chain};
  if (!chain.empty() && is_mix(chain.back()) &&
      (chain.back().choice("mask") != kFacesLayer || masks_by_faces(chain, chain.back()))) {
    whole.mix = chain.back();
    whole.look.pop_back();
    if (whole.chain() != chain) return {.look = std::move(chain)};
  }
  const Stage* hider = room_hider(whole.look);
  if (hider == nullptr || !hider->name.empty()) return whole;
  Choices apart = whole;
  apart.background = *hider;
  apart.look.erase(apart.look.begin() + (hider - whole.look.data()));
  return apart.chain() == chain ? apart : whole;
}

}  // namespace halotone
