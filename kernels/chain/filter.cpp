#include "kernels/chain/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/motion.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone {

const Param& find_param(const Filter& filter, std::string_view key) {
  const auto found = std::ranges::find(filter.params, key, &Param::key);
  if (found != filter.params.end()) return *found;
  throw UsageError(fmt::format("{} has no parameter '{}'. It takes {}, enabled, name, variant and block.",
                               filter.name, excerpt(key), join(filter.params, ", ", &Param::key)));
}

const Param* Filter::param_with(Param::Role role) const {
  const auto found = std::ranges::find(params, role, &Param::role);
  return found == params.end() ? nullptr : &*found;
}

const Value& Stage::operator[](std::string_view key) const {
  return values[&find_param(*filter, key) - filter->params.data()];
}

Value& Stage::operator[](std::string_view key) { return const_cast<Value&>(std::as_const(*this)[key]); }

double Stage::real(std::string_view key) const {
  const Value& value = (*this)[key];
  const auto* motion = std::get_if<Motion>(&value);
  return motion != nullptr ? motion->keys.front().value : std::get<double>(value);
}

const NamedPalette* Stage::palette() const {
  for (const Value& value : values) {
    if (const auto* found = std::get_if<NamedPalette>(&value)) return found;
  }
  return nullptr;
}

NamedPalette* Stage::palette() { return const_cast<NamedPalette*>(std::as_const(*this).palette()); }

bool Stage::operator==(const Stage& other) const {
  return std::tie(filter, values, enabled, variant, block, name, kernel) ==
         std::tie(other.filter, other.values, other.enabled, other.variant, other.block, other.name,
                  other.kernel);
}

bool masks_by_faces(std::span<const Stage> chain, const Stage& stage) {
  return stage.enabled && stage.filter->name == "blend" && stage.choice("mask") == kFacesLayer &&
         std::ranges::count(chain.begin(), std::ranges::find(chain, stage.id, &Stage::id), kFacesLayer,
                            &Stage::name) == 0;
}

void require_layers(std::span<const Stage> earlier, const Stage& stage) {
  for (const Param& param : stage.filter->params) {
    if (param.kind != Param::Kind::Layer) continue;
    const std::string& name = stage.choice(param.key);
    if (std::ranges::count(param.choices, name) + std::ranges::count(earlier, name, &Stage::name) > 0)
      continue;
    throw UsageError(
        fmt::format("{0}'s {1} is '{2}', but no stage before it has name={2}. Name one so, or use {3}.",
                    stage.filter->name, param.key, name, join(param.choices)));
  }
}

Stage make_stage(const Filter& filter, const Resources& resources) {
  static std::atomic<StageId> last_id = 0;
  Stage stage{.filter = &filter, .id = ++last_id};
  for (const Param& param : filter.params)
    stage.values.push_back(parse_value(param, param.initial, resources));
  return stage;
}

Stage in_pixels(Stage stage, int rows) {
  for (std::size_t place = 0; place < stage.values.size(); ++place) {
    if (const auto* motion = std::get_if<Motion>(&stage.values[place]))
      stage.values[place] = value_at(stage.filter->params[place], *motion, 0);
    if (const auto* length = std::get_if<Relative>(&stage.values[place]))
      stage.values[place] = in_pixels(stage.filter->params[place], *length, rows);
  }
  return stage;
}

Stage* find_stage(Chain& chain, StageId id) {
  const auto found = std::ranges::find(chain, id, &Stage::id);
  return found == chain.end() ? nullptr : &*found;
}

Stage* first_stage(Chain& chain, std::string_view filter) {
  const auto found = std::ranges::find(chain, filter, [](const Stage& stage) { return stage.filter->name; });
  return found == chain.end() ? nullptr : &*found;
}

const Stage* room_hider(std::span<const Stage> chain) {
  const auto found = std::ranges::find_if(chain, [](const Stage& stage) {
    return stage.enabled && stage.filter->hides_room != nullptr && stage.filter->hides_room(stage);
  });
  return found == chain.end() ? nullptr : &*found;
}

Stage& insert_stage(Chain& chain, Chain::iterator place, std::string_view filter,
                    const Resources& resources) {
  if (chain.size() == kMaxStages)
    throw UsageError(
        fmt::format("there is no room for {}: a chain holds at most {} stages.", filter, kMaxStages));
  return *chain.insert(place, make_stage(resources.filters().find(filter), resources));
}

Stage& ensure_stage(Chain& chain, std::string_view filter, const Resources& resources) {
  Stage* stage = first_stage(chain, filter);
  if (stage == nullptr)
    stage = &insert_stage(chain, usual_place(chain, resources.filters().find(filter)), filter, resources);
  stage->enabled = true;
  return *stage;
}

Stage& ensure_palette_stage(Chain& chain, const Resources& resources) {
  for (const Filter& filter : resources.filters().filters()) {
    if (std::ranges::count(filter.params, Param::Kind::Colors, &Param::kind) > 0)
      return ensure_stage(chain, filter.name, resources);
  }
  throw std::logic_error("no filter takes a palette");
}

void set_number(Stage& stage, const Param& param, const Value& number) {
  if (std::exchange(stage[param.key], number) == number) return;
  const bool shapes_palette = param.role == Param::Role::PaletteSize || param.role == Param::Role::SkinShare;
  if (shapes_palette && stage.palette()->automatic()) stage.palette()->colors.clear();
}

Chain::iterator usual_place(Chain& chain, const Filter& filter) {
  return std::find_if(chain.rbegin(), chain.rend(),
                      [&](const Stage& stage) { return stage.filter->rank <= filter.rank; })
      .base();
}

Chain without_tuning(Chain chain) {
  for (Stage& stage : chain) {
    stage.variant.clear();
    stage.block = {};
  }
  return chain;
}

const Stage* last_coloring_stage(const Chain& chain) {
  const auto found = std::find_if(chain.rbegin(), chain.rend(), [](const Stage& stage) {
    return stage.enabled && (stage.filter->keeps_colors == nullptr || !stage.filter->keeps_colors(stage));
  });
  return found == chain.rend() ? nullptr : &*found;
}

Palette output_palette(const Chain& chain) {
  const Stage* last = last_coloring_stage(chain);
  return last != nullptr && last->palette() != nullptr ? last->palette()->colors : Palette();
}

}  // namespace halotone
