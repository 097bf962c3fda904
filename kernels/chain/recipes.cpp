#include "kernels/chain/recipes.hpp"

#include <algorithm>
#include <set>

#include "kernels/chain/chain_text.hpp"

namespace halotone {
namespace {

/// What `set_only` calls a background that has no name.
constexpr std::string_view kSceneLayer = "scene";

bool is_of(const Stage& stage, std::string_view filter) { return stage.filter->name == filter; }

/// The one that hides the room, or else the first that is switched off.
Stage* find_background(Chain& chain) {
  const Stage* hider = room_hider(chain);
  return hider != nullptr ? &chain[hider - chain.data()] : first_stage(chain, "background");
}

/// Makes the `blend` that ends the chain take the background's result by name, in place of the source.
void blend_over_scene(Chain& chain) {
  Stage* background = find_background(chain);
  if (background == nullptr || chain.back().choice("with") != kSourceLayer) return;
  if (background->name.empty()) background->name = kSceneLayer;
  chain.back()["with"] = background->name;
}

void drop_unused_scene_name(Chain& chain) {
  const auto takes_scene = [](const Stage& stage) {
    return std::ranges::count(stage.values, Value(std::string(kSceneLayer))) > 0;
  };
  Stage* background = find_background(chain);
  if (background != nullptr && background->name == kSceneLayer && std::ranges::none_of(chain, takes_scene))
    background->name.clear();
}

/// Light is put right before a backdrop goes in, which is then neither metered nor brightened. But where the
/// chain applies to only a part, so does its `levels`.
void order_light_and_background(Chain& chain) {
  if (chain.size() < 2) return;
  const bool background_first = only_of(chain) != Subject::All;
  if (is_of(chain[background_first ? 0 : 1], "levels") &&
      is_of(chain[background_first ? 1 : 0], "background"))
    std::swap(chain[0], chain[1]);
}

/// A pixelated picture has the same number of cells at any size, so lengths in it stay as they are.
void make_lengths_relative(Chain& chain) {
  bool in_cells = false;
  std::set<std::string> layers_in_cells;
  for (Stage& stage : chain) {
    const bool on = stage.enabled;
    if (on && stage.filter->finds_person != nullptr && stage.filter->finds_person(stage)) in_cells = false;
    if (on && is_of(stage, "blend") && !layers_in_cells.contains(stage.choice("with"))) in_cells = false;
    for (const Param& param : stage.filter->params) {
      const auto* pixels = std::get_if<double>(&stage[param.key]);
      if (param.is_length() && !in_cells && pixels != nullptr && *pixels > 0)
        stage[param.key] = relative_length(*pixels, kUsualRows);
    }
    in_cells = in_cells || (on && stage.filter->cell != nullptr);
    if (in_cells) layers_in_cells.insert(stage.name);
  }
}

/// A tube's bulge moves the person out of their mask, and its frame cuts into their shoulders. So on the
/// person alone it is flat, unless its curve was set by hand.
void set_tubes_flat(Chain& chain, bool flat, const Resources& resources) {
  for (Stage& stage : chain) {
    if (!is_of(stage, "tube")) continue;
    const double usual = make_stage(*stage.filter, resources).real("curve");
    if (stage.real("curve") == (flat ? usual : 0)) stage["curve"] = flat ? 0 : usual;
  }
}

}  // namespace

Chain adapted(Chain chain, const Resources& resources) {
  make_lengths_relative(chain);
  for (Stage& stage : chain) {
    if (stage.filter->adapt != nullptr) stage.filter->adapt(stage);
  }
  if (first_stage(chain, "levels") == nullptr) {
    insert_stage(chain, chain.begin(), "levels", resources);
    order_light_and_background(chain);
  }
  return chain;
}

std::string background_of(const Chain& chain) {
  const Stage* hider = room_hider(chain);
  return hider != nullptr ? value_text((*hider)["fill"]) : "";
}

void set_background(Chain& chain, std::string_view fill, const Resources& resources) {
  Chain result = chain;  // So that a file that will not open changes nothing.
  const bool in_part = only_of(result) != Subject::All;
  Stage* background = find_background(result);
  if (!fill.empty()) {
    if (background == nullptr) background = &insert_stage(result, result.begin(), "background", resources);
    background->enabled = true;
    if (value_text((*background)["fill"]) != fill) set_value(*background, "fill", fill, resources);
    if (in_part) blend_over_scene(result);
    if (result.size() > chain.size()) order_light_and_background(result);
  } else if (background != nullptr) {
    if (in_part && background->name == kSceneLayer && result.back().choice("with") == kSceneLayer)
      result.back()["with"] = std::string(kSourceLayer);
    drop_unused_scene_name(result);
    // Other stages may take one that has a name.
    background->enabled = false;
    if (background->name.empty()) result.erase(result.begin() + (background - result.data()));
  }
  chain = std::move(result);
}

Subject only_of(const Chain& chain) {
  if (chain.empty() || !chain.back().enabled || !is_of(chain.back(), "blend")) return Subject::All;
  const Stage& blend = chain.back();
  if (blend.choice("mode") != "normal" || blend.real("amount") != 1) return Subject::All;
  if (blend.choice("mask") == "person") return Subject::Person;
  return blend.choice("mask") == "background" ? Subject::Background : Subject::All;
}

void set_only(Chain& chain, Subject subject, const Resources& resources) {
  const Subject before = only_of(chain);
  if (subject == before) return;
  if (subject == Subject::Person || before == Subject::Person)
    set_tubes_flat(chain, subject == Subject::Person, resources);
  if (before == Subject::All) {
    insert_stage(chain, chain.end(), "blend", resources);
    blend_over_scene(chain);
  }
  if (subject != Subject::All) {
    chain.back()["mask"] = subject == Subject::Person ? "person" : "background";
  } else {
    chain.pop_back();
    drop_unused_scene_name(chain);
  }
  order_light_and_background(chain);
}

}  // namespace halotone
