#include "kernels/chain/adapt.hpp"

#include <algorithm>
#include <set>

namespace halotone {
namespace {

bool is_of(const Stage& stage, std::string_view filter) { return stage.filter->name == filter; }

/// A pixelated picture has the same number of cells at any size, so lengths in it stay as they are.
void make_lengths_relative(Chain& chain) {
  bool in_cells = false;
  std::set<std::string> layers_in_cells;
  for (Stage& stage : chain) {
    const bool on = stage.enabled;
    if (on && stage.filter->finds_person != nullptr && stage.filter->finds_person(stage)) in_cells = false;
    if (on && is_of(stage, "blend") && !layers_in_cells.contains(stage.choice("with"))) in_cells = false;
    for (const Param& param : stage.filter->params) {
      if (!param.is_length() || in_cells || (param.relevant != nullptr && !param.relevant(stage))) continue;
      if (const auto* pixels = std::get_if<double>(&stage[param.key]); pixels != nullptr && *pixels > 0)
        stage[param.key] = relative_length(*pixels, kUsualRows);
      if (auto* motion = std::get_if<Motion>(&stage[param.key]);
          motion != nullptr && !std::exchange(motion->relative, true)) {
        for (Motion::Key& key : motion->keys) key.value = relative_length(key.value, kUsualRows).percent;
      }
    }
    in_cells = in_cells || (on && stage.filter->cell != nullptr);
    if (in_cells) layers_in_cells.insert(stage.name);
  }
}

}  // namespace

Chain adapted(Chain chain) {
  make_lengths_relative(chain);
  for (Stage& stage : chain) {
    if (stage.filter->adapt != nullptr) stage.filter->adapt(stage);
  }
  if (first_stage(chain, "levels") == nullptr) insert_stage(chain, chain.begin(), "levels", Resources());
  return chain;
}

}  // namespace halotone
