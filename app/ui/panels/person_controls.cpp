// --background and --only.

#include <algorithm>
#include <array>

#include "app/ui/panels/look_card.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "app/ui/widgets/param_editor.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/person/person.hpp"

namespace halotone::ui {
namespace {

enum class BackgroundKind : std::uint8_t { None, Blur, Color, File, Transparent };

BackgroundKind kind_of(const Stage* background) {
  if (background == nullptr) return BackgroundKind::None;
  const std::string fill = value_text((*background)["fill"]);
  if (fill == "blur") return BackgroundKind::Blur;
  if (fill == "transparent") return BackgroundKind::Transparent;
  return backdrop_color((*background)["fill"]) ? BackgroundKind::Color : BackgroundKind::File;
}

/// Without the model, a choice that needs it says why it cannot be made.
Segment needing_person(const char* label, const char* help) {
  static const std::string kWhyNot = sentence(why_no_person());
  return {label, kWhyNot.empty() ? help : kWhyNot.c_str(), kWhyNot.empty()};
}

/// The row over the buttons: its name, and the one setting that this kind has.
void draw_background_detail(Editor& editor, Stage* stage, BackgroundKind kind) {
  ImGui::AlignTextToFramePadding();
  text("Background", theme::kDim);
  if (kind == BackgroundKind::None || kind == BackgroundKind::Transparent) return;
  ImGui::SameLine(em(6));
  const std::string fill = value_text((*stage)["fill"]);
  if (kind == BackgroundKind::File) {
    text(fitted(Path(fill).filename().string(), row_width()), theme::kDim);
    describe("file", fill, fill);
  } else if (auto color = backdrop_color((*stage)["fill"])) {
    if (color_field("colour", *color, "The colour behind the person."))
      (*stage)["fill"] = NamedPicture{.name = color_text(*color)};
  } else {
    draw_number_slider(editor, *stage, find_param(*stage->filter, "k"));
  }
}

}  // namespace

void draw_background_controls(Editor& editor, FileDialog& dialog) {
  const std::array options{
      Segment{"None", "Leave the room as it is."},
      needing_person("Blur", "Blur all but the person.\n--background blur"),
      needing_person("Colour", "One flat colour, as for a green screen.\n--background RRGGBB"),
      needing_person(
          "File", "An image, or a clip that loops. You can also drop one on the looks.\n--background FILE"),
      needing_person("Transparent",
                     "Cut the person out. A format with no transparency gets the Output tab's "
                     "matte.\n--background transparent")};
  constexpr std::array kFills{"", "blur", kFirstBackdropColor, "", "transparent"};
  const Group group("backdrop");
  Stage* stage = editor.choices.hider();
  const BackgroundKind kind = kind_of(stage);
  draw_background_detail(editor, stage, kind);
  const std::optional<std::size_t> pressed = segments(options, static_cast<std::size_t>(kind));
  if (pressed == static_cast<std::size_t>(BackgroundKind::File)) {
    dialog.ask_to_open("Choose a background",
                       [&editor](const Path& path) { editor.use_background(path.string()); });
  } else if (pressed && *pressed != static_cast<std::size_t>(kind)) {
    attempt([&] { editor.use_background(kFills.at(*pressed)); });
  }
}

void draw_only_control(Editor& editor) {
  constexpr std::array kScopes{"all", "person", "background", "faces"};
  const std::array options{
      Segment{"All", "The look is on the whole picture."},
      needing_person("Person", "The look is on the person alone.\n--only person"),
      needing_person("Room", "The look is on all but the person.\n--only background"),
      needing_person("Faces", "The look is on every face, with a wide margin.\n--only faces")};
  const Group group("only");
  field("Look on");
  const auto chosen = std::ranges::find(kScopes, editor.choices.scope()) - kScopes.begin();
  if (const auto pressed = segments(options, chosen))
    attempt([&] { editor.use_scope(kScopes.at(*pressed)); });
}

}  // namespace halotone::ui
