#include "kernels/looks/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/looks/looks.hpp"

namespace halotone {
namespace {

std::vector<std::pair<std::string, Stage*>> stages_by_key(Choices& choices) {
  std::vector<std::pair<std::string, Stage*>> stages;
  std::map<std::string, int> uses;
  const auto add = [&](Stage& stage) {
    const std::string name(stage.name.empty() ? stage.filter->name : stage.name);
    const int use = ++uses[name];
    stages.emplace_back(use == 1 ? name : name + std::to_string(use), &stage);
  };
  std::ranges::for_each(choices.look, add);
  if (choices.background) add(*choices.background);
  if (choices.follow) add(*choices.follow);
  return stages;
}

void set_param(Stage& stage, std::string_view key, const std::string& text, const Resources& resources) {
  const auto param = std::ranges::find(stage.filter->params, key, &Param::key);
  if (param == stage.filter->params.end()) {
    set_value(stage, key, text, resources);
  } else if (Value value = parse_value(*param, text, resources);
             param->kind == Param::Kind::Integer || param->kind == Param::Kind::Real) {
    set_number(stage, *param, value);
  } else if (value_text(value) != kAutoPalette || value_text(stage[key]) != kAutoPalette) {
    stage[key] = std::move(value);
  }
}

}  // namespace

Choices look_or_chain(const std::string& text, const FolderResources& resources) {
  const std::string name(trim(text));
  const bool is_word = !name.empty() && name.find_first_of(":,=\r\n") == std::string::npos;
  const bool is_file = extension_of(name) == ".look";
  if (is_file || (is_word && std::ranges::count(list_looks(), name, &LookEntry::name) > 0)) {
    Choices choices = choices_for(resources.look(name));
    choices.look_name = name;
    return choices;
  }
  try {
    return choices_for(parse_chain(as_text(text), resources));
  } catch (const UsageError& error) {
    if (!is_word) throw;
    throw UsageError(
        fmt::format("{} The looks are {}.", error.what(), join(list_looks(), ", ", &LookEntry::name)));
  }
}

std::vector<Control> controls_of(Choices& choices) {
  std::vector<Control> controls;
  for (const auto& [name, stage] : stages_by_key(choices)) {
    for (const Param& param : stage->filter->params)
      controls.push_back({fmt::format("{}.{}", name, param.key), stage, &param});
  }
  return controls;
}

void set_by_key(Choices& choices, std::string_view key, const std::string& value,
                const FolderResources& resources) {
  static const std::map<std::string_view, std::string_view> kShorthands{
      {"k", "blur"}, {"cell", "pixelate"}, {"palette", "quantize"}};
  if (key == "look") {
    choices.wear(look_or_chain(value, resources));
  } else if (key == "background") {
    choices.set_background(value == "none" ? "" : value, resources);
    if (value.empty())
      throw UsageError("background cannot be empty. It takes none, blur, transparent, RRGGBB or a file.");
  } else if (key == "only") {
    choices.set_scope(value);
  } else if (key == "follow") {
    if (value != "on" && value != "off")
      throw UsageError(fmt::format("follow cannot be '{}'. It takes on or off.", excerpt(value)));
    choices.set_follows(value == "on");
  } else if (key == "strength") {
    choices.set_strength(value);
  } else if (kShorthands.contains(key)) {
    set_param(ensure_stage(choices.look, kShorthands.at(key), resources), key, value, resources);
  } else {
    const auto stages = stages_by_key(choices);
    const std::size_t dot = key.find('.');
    const auto found =
        std::ranges::find_if(stages, [&](const auto& stage) { return stage.first == key.substr(0, dot); });
    if (dot == std::string_view::npos || found == stages.end()) {
      throw UsageError(fmt::format(
          "there is nothing called '{}'. Set look, background, only, follow, strength, palette, cell, k, or "
          "STAGE.PARAM with a stage of: {}.",
          excerpt(key), join(stages, ", ", [](const auto& stage) { return stage.first; })));
    }
    set_param(*found->second, key.substr(dot + 1), value, resources);
    for (std::size_t place = 0; place < choices.look.size(); ++place)
      require_layers(std::span(choices.look).first(place), choices.look[place]);
  }
}

}  // namespace halotone
