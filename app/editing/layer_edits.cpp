#include "app/editing/layer_edits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/files/resources.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"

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
  return std::ranges::any_of(chain, [&](const Stage& stage) {
    return stage.name == name || std::ranges::any_of(stage.filter->params, [&](const Param& param) {
             return param.kind == Param::Kind::Layer && std::ranges::count(param.choices, name) > 0;
           });
  });
}

}  // namespace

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
    set_value(chain[place], "name", word, FileResources());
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
