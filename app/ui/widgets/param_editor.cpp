#include "app/ui/widgets/param_editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/files/resources.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/layer_edits.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

/// Most choices are plain words already.
std::string choice_label(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, const char*>, 14> kLabels{
      {{"rgb", "Nearest colour"},
       {"oklab", "As the eye sees"},
       {"luma", "By brightness"},
       {"bayer2", "Pattern 2×2"},
       {"bayer4", "Pattern 4×4"},
       {"bayer8", "Pattern 8×8"},
       {"blue-noise", "Fine grain"},
       {"floyd-steinberg", "Scatter, even"},
       {"atkinson", "Scatter, Macintosh"},
       {"erode", "Thicken darks"},
       {"dilate", "Thicken lights"},
       {"open", "Remove light specks"},
       {"close", "Remove dark specks"},
       {"source", "The source"}}};
  const auto found = std::ranges::find(kLabels, word, &std::pair<std::string_view, const char*>::first);
  return found != kLabels.end() ? found->second : sentence(std::string(word));
}

void offer_earlier_stages(Chain& chain, std::size_t place, const Param& param) {
  const std::string shown = chain[place].choice(param.key);
  for (std::size_t earlier = 0; earlier < place; ++earlier) {
    const Stage& stage = chain[earlier];
    const std::string label =
        fmt::format("After {}: {}{}{}", earlier + 1, label_of(*stage.filter),
                    stage.name.empty() ? "" : fmt::format(" ({})", stage.name), stage.enabled ? "" : ", off");
    if (choice(label, stage.name == shown, "The picture as that stage leaves it. The stage gets a name.",
               fmt::format("after {}", stage.filter->name)))
      chain[place][param.key] = ensure_name(chain, earlier);
  }
}

/// The words that it takes, and then whatever else its kind does.
void draw_choices(Editor& editor, FileDialog& dialog, std::size_t place, const Param& param) {
  const Stage& stage = editor.chain[place];
  const auto set = [&editor, id = stage.id, key = std::string(param.key)](std::string_view value) {
    set_value(stage_still_there(editor, id), key, value, FileResources());
  };
  const std::string word = value_text(stage[param.key]);
  const bool is_backdrop = param.kind == Param::Kind::Backdrop;
  const bool is_color = is_backdrop && backdrop_color(stage[param.key]);
  std::string shown = is_color ? "A colour" : Path(word).filename().string();
  if (std::ranges::count(param.choices, word) > 0) shown = choice_label(word);
  if (!begin_combo("##value", shown, param_help(stage, param))) return;
  for (const std::string_view option : param.choices) {
    if (choice(choice_label(option), option == word, fmt::format("{}={}", param_help(stage, param), option),
               option))
      set(option);
  }
  if (param.kind == Param::Kind::Layer) offer_earlier_stages(editor.chain, place, param);
  if (is_backdrop && choice("A colour", is_color, "One flat colour.") && !is_color) set(kFirstBackdropColor);
  const char* file = param.kind == Param::Kind::Cube ? "A .cube file…" : "An image file…";
  if (std::holds_alternative<NamedPicture>(stage[param.key]) &&
      choice(is_backdrop ? "An image or a clip…" : file, Path(word).is_absolute(),
             "Use a file of your own.")) {
    dialog.ask_to_open(is_backdrop ? "Choose a background" : fmt::format("Choose a {}", param.key),
                       [set](const Path& path) { set(path.string()); });
  }
  ImGui::EndCombo();
}

}  // namespace

std::string label_of(const Filter& filter) {
  return filter.label.empty() ? sentence(std::string(filter.name)) : std::string(filter.label);
}

std::string help_of(const Filter& filter) { return fmt::format("{}\n{}", filter.help, filter.name); }

Stage& stage_still_there(Editor& editor, StageId id) {
  Stage* stage = find_stage(editor.chain, id);
  if (stage == nullptr) throw Error("that stage has left the chain meanwhile. Cancel, and choose again.");
  return *stage;
}

std::optional<Color> backdrop_color(const Value& value) { return parse_color(value_text(value)); }

void param_field(const Param& param) {
  field(param.label.empty() ? sentence(std::string(param.key)) : std::string(param.label), param.key);
}

std::string param_help(const Stage& stage, const Param& param) {
  return fmt::format("{}\n{}:{}", param.help, stage.filter->name, param.key);
}

void draw_param(Editor& editor, FileDialog& dialog, std::size_t place, const Param& param) {
  Stage& stage = editor.chain[place];
  if (param.kind == Param::Kind::Integer || param.kind == Param::Kind::Real) {
    draw_number_param(editor, stage, param);
    return;
  }
  param_field(param);
  if (param.kind == Param::Kind::Colors) {
    draw_palette_editor(editor, dialog, place, param);
    return;
  }
  draw_choices(editor, dialog, place, param);
  if (auto color = backdrop_color(stage[param.key]); color && param.kind == Param::Kind::Backdrop) {
    field("Colour", "colour");
    if (color_field("colour", *color, param_help(stage, param)))
      stage[param.key] = NamedPicture{.name = color_text(*color)};
  }
}

}  // namespace halotone::ui
