#include "kernels/chain/layer_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone {
namespace {

struct LayerUse {
  std::size_t place;
  const Param* param;
};

/// A later stage of the same name hides it from those that follow.
std::vector<LayerUse> uses_of(const Chain& chain, std::size_t place) {
  const std::string& name = chain[place].name;
  std::vector<LayerUse> uses;
  for (std::size_t later = place + 1; later < chain.size() && !name.empty(); ++later) {
    for (const Param& param : chain[later].filter->params) {
      if (param.kind == Param::Kind::Layer && chain[later].choice(param.key) == name)
        uses.push_back({later, &param});
    }
    if (chain[later].name == name) break;
  }
  return uses;
}

void redirect(Chain& chain, const std::vector<LayerUse>& uses, const std::string& name) {
  for (const auto& [place, param] : uses)
    chain[place][param->key] = name.empty() ? std::string(param->initial) : name;
}

/// By a stage, or as a word that a layer parameter has a meaning for.
bool name_is_taken(const Chain& chain, const std::string& name) {
  return std::ranges::count(chain, name, &Stage::name) > 0 || registry().reserving(name) != nullptr;
}

/// The layer that holds what the chain makes.
std::string result_layer(Chain& chain) {
  return chain.empty() ? std::string(kSourceLayer) : ensure_name(chain, chain.size() - 1);
}

/// Names that the chain has already give way to others.
void append_stages(Chain& chain, const Chain& stages) {
  const long first = std::ssize(chain);
  chain.insert(chain.end(), stages.begin(), stages.end());
  for (std::size_t place = first; place < chain.size(); ++place) {
    if (chain[place].name.empty() ||
        std::ranges::count(chain.begin(), chain.begin() + first, chain[place].name, &Stage::name) == 0)
      continue;
    const std::vector<LayerUse> uses = uses_of(chain, place);
    chain[place].name.clear();
    redirect(chain, uses, ensure_name(chain, place));
  }
}

void append_blend(Chain& chain, const std::string& with, const Value& amount) {
  Stage& blend = chain.emplace_back(built_in_stage("blend"));
  blend["with"] = with;
  blend["amount"] = amount;
}

}  // namespace

void append_look(Chain& chain, Chain look, const Value& strength) {
  std::vector<LayerUse> sources;
  for (std::size_t place = 0; place < look.size(); ++place) {
    for (const Param& param : look[place].filter->params) {
      if (param.kind == Param::Kind::Layer && look[place].choice(param.key) == kSourceLayer)
        sources.push_back({chain.size() + place, &param});
    }
  }
  const bool mixes = strength != Value(1.0);
  const std::string input = mixes || !sources.empty() ? result_layer(chain) : "";
  append_stages(chain, look);
  redirect(chain, sources, input);
  if (mixes) append_blend(chain, input, strength);
}

void append_over(Chain& chain, const Chain& look, const Value& share) {
  const std::string earlier = result_layer(chain);
  if (!chain.empty()) append_blend(chain, std::string(kSourceLayer), 0.0);
  append_stages(chain, look);
  append_blend(chain, earlier, share);
}

void append_change(Chain& chain, const Chain& look, double time, double fade) {
  constexpr double kMicroseconds = 1e6;
  append_over(
      chain, look,
      Motion{.keys = {{0, time},
                      {1, std::max(time, std::round((time + fade) * kMicroseconds) / kMicroseconds)}}});
  require_room(chain);
}

void require_room(const Chain& chain) {
  if (chain.size() > kMaxStages)
    throw UsageError(fmt::format("a chain holds at most {} stages.", kMaxStages));
}

const std::string& ensure_name(Chain& chain, std::size_t place) {
  Stage& stage = chain[place];
  for (int number = 1; stage.name.empty(); ++number) {
    const std::string name =
        fmt::format("{}{}", stage.filter->name, number > 1 ? std::to_string(number) : "");
    if (!name_is_taken(chain, name)) stage.name = name;
  }
  return stage.name;
}

void rename_stage(Chain& chain, std::size_t place, std::string_view name) {
  const std::string word = lower_case(trim(name));
  if (word == chain[place].name) return;
  if (!word.empty() && name_is_taken(chain, word))
    throw UsageError(fmt::format("the name '{}' is taken. Choose another.", excerpt(word)));
  const std::vector<LayerUse> uses = uses_of(chain, place);
  if (word.empty()) {
    chain[place].name.clear();
  } else {
    set_value(chain[place], "name", word, Resources());
  }
  redirect(chain, uses, word);
}

void remove_stage(Chain& chain, std::size_t place) {
  if (const std::vector<LayerUse> uses = uses_of(chain, place); !uses.empty())
    redirect(chain, uses, place > 0 ? ensure_name(chain, place - 1) : "");
  chain.erase(chain.begin() + static_cast<long>(place));
}

bool feeds_next(const Chain& chain, std::size_t place) {
  const std::vector<LayerUse> uses = uses_of(chain, place);
  return !uses.empty() && uses.front().place == place + 1;
}

}  // namespace halotone
