#include "app/ui/panels/look_card.hpp"

#include <fmt/format.h>

#include "app/files/resources.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "app/ui/widgets/param_editor.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone::ui {
namespace {

/// As --cell: the first pixelate, which is added once its cells are larger than a pixel.
void draw_cell_control(Editor& editor, bool adapts) {
  const FileResources resources;
  const Filter& filter = registry().find("pixelate");
  const Param& cell = find_param(filter, "cell");
  const Stage* existing = first_stage(editor.chain, filter.name);
  Stage stage = existing != nullptr ? *existing : make_stage(filter, resources);
  const int rows = editor.rows_at(stage);
  if (existing == nullptr || !existing->enabled)
    stage[cell.key] = adapts ? relative_length(1, rows) : Value(1.0);
  const Value before = stage[cell.key];
  draw_number_param(editor, stage, cell);
  if (stage[cell.key] != before)
    attempt([&] { ensure_stage(editor.chain, filter.name, resources)[cell.key] = stage[cell.key]; });
}

}  // namespace

void LookCard::draw_saver() {
  std::error_code missing;
  const bool replaces = std::filesystem::exists(saved_look_file(new_name_), missing);
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(em(11));
  const bool entered = text_input("##name", new_name_, "Name your own look",
                                  "Saves the chain as it is now. Then --look takes this name.");
  ImGui::SameLine();
  ImGui::BeginDisabled(new_name_.empty() || new_name_ == kNoLook);
  if (button(replaces ? "Replace" : "Save", "Write it to your looks folder, with its colours.", em(5)) ||
      (entered && !replaces && new_name_ != kNoLook)) {
    attempt([&] {
      const Path path = saved_look_path(new_name_);
      save_look(path, with_locked_palettes_held(editor_.choices.chain()));
      editor_.choices.look_name = new_name_;
      picker_.forget_file();
      log::note(fmt::format("saved '{}'.", path.string()));
      on_saved(std::exchange(new_name_, {}));
      ImGui::CloseCurrentPopup();
    });
  }
  ImGui::EndDisabled();
}

void LookCard::draw_heading() {
  ImGui::AlignTextToFramePadding();
  text("Look");
  align_right(em(14.4F));
  if (bool follows = editor_.choices.follows();
      checkbox("Follow", follows,
               "Keeps people framed. It zooms to them, or moves a crop such as 9:16.\n--follow"))
    editor_.choices.set_follows(follows);
  align_right(em(9.2F));
  if (bool adapts = picker_.adapts(); checkbox(
          "Adapt", adapts,
          "Fits the looks that you pick to the picture: their lengths scale with its size, and their levels "
          "follow the light.\n--adapt"))
    attempt([&] { picker_.set_adapts(adapts); });
  align_right(em(4.25F));
  if (button("Save…###Save look", "Keep the chain as a look of your own.", em(4.25F)))
    ImGui::OpenPopup("saver");
  if (!ImGui::BeginPopup("saver")) return;
  draw_saver();
  ImGui::EndPopup();
}

void LookCard::draw_look_settings() {
  const bool has_own = picker_.own_palette().has_value();
  field("Palette", "palette");
  if (has_own) ImGui::SetNextItemWidth(row_width() - em(4.5F));
  draw_palette_picker(editor_, dialog_, first_palette(editor_.chain),
                      "The colours that the picture is limited to.\n--palette",
                      [this](const NamedPalette& picked) { attempt([&] { editor_.use_palette(picked); }); });
  if (has_own) {
    ImGui::SameLine();
    if (bool keeps = picker_.keeps_palette();
        checkbox("Keep", keeps, "Give your own palette to each look that takes one."))
      attempt([&] { picker_.set_keeps_palette(keeps); });
  }
  draw_cell_control(editor_, picker_.adapts());
  draw_number_param(editor_, editor_.choices.mix, find_param(*editor_.choices.mix.filter, "amount"));
  draw_only_control(editor_);
}

void LookCard::draw() {
  const Card card;
  draw_heading();
  draw_look_settings();
  draw_background_controls(editor_, dialog_);
}

}  // namespace halotone::ui
