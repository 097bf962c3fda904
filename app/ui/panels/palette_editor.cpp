#include <fmt/format.h>

#include <cmath>

#include "app/files/palette_file.hpp"
#include "app/files/resources.hpp"
#include "app/ui/panels/panels.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/looks/built_in_palettes.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone::ui {
namespace {

std::string palette_label(const NamedPalette& palette) {
  if (palette.automatic()) return "From the picture";
  return palette.name.empty() ? "Custom" : Path(palette.name).filename().string();
}

bool offer_palette(const NamedPalette& offered, const NamedPalette& current) {
  const Box strip{ImGui::GetCursorScreenPos() + ImVec2(em(7.5F), 0), {em(7), em(1)}};
  const bool picked =
      choice(fitted(palette_label(offered), em(7.25F)), value_text(offered) == value_text(current),
             fmt::format("{} colours\n{}", offered.colors.size(), offered.name), palette_label(offered));
  draw_swatches(offered.colors, strip);
  return picked;
}

void draw_color_popup(Palette& colors, std::size_t index) {
  if (!ImGui::BeginPopup("edit")) return;
  color_picker("##color", colors[index], "Drag, or type hex digits.");
  ImGui::BeginDisabled(colors.size() == 1);
  if (button("Remove", "Take this colour out of the palette.", em(14))) {
    colors.erase(colors.begin() + static_cast<long>(index));
    ImGui::CloseCurrentPopup();
  }
  ImGui::EndDisabled();
  ImGui::EndPopup();
}

void draw_swatch_grid(Palette& colors) {
  const int columns = colors.size() < 27 ? 9 : 18;
  const float gap = em(0.125F);
  const ImVec2 size{std::floor((row_width() + gap) / static_cast<float>(columns) - gap),
                    columns == 9 ? ImGui::GetFrameHeight() : em(0.85F)};
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
  for (std::size_t index = 0; index < colors.size(); ++index) {
    ImGui::PushID(static_cast<int>(index));
    if (swatch_button("##swatch", colors[index], size,
                      color_text(colors[index]) + ". Click to change or remove it."))
      ImGui::OpenPopup("edit");
    if ((index + 1) % columns != 0) ImGui::SameLine();
    draw_color_popup(colors, index);
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
  ImGui::BeginDisabled(colors.empty() || colors.size() == kMaxColors);
  // The last colour's opposite, so that the new one shows in the picture at once.
  if (icon_button(Icon::Add, "Add a colour.")) colors.push_back(colors.back() ^ 0x808080);
  ImGui::EndDisabled();
}

void draw_follow_controls(Stage& stage) {
  if (const Param* follow = follow_param(stage)) {
    bool locked = !follows_picture(stage, true);
    if (checkbox("Lock", locked, "Keep these colours, whatever the light or the scene does.\nfollow=off"))
      stage[follow->key] = std::string(locked ? "off" : follow->initial);
    ImGui::SameLine(0, em(1));
  }
  if (button("Take again", "Take new colours from this frame.", row_width())) stage.palette()->colors.clear();
}

}  // namespace

void draw_palette_picker(Editor& editor, FileDialog& dialog, const NamedPalette* current,
                         std::string_view help, const std::function<void(const NamedPalette&)>& use) {
  if (!begin_combo("##palette", current != nullptr ? palette_label(*current) : "Every colour", help)) return;
  const NamedPalette palette = current != nullptr ? *current : NamedPalette();
  const auto take = [&editor, use](const NamedPalette& picked) {
    use(picked);
    editor.recent_palettes.add(picked);
  };
  const std::vector<NamedPalette> recent = editor.recent_palettes.list();
  if (!recent.empty()) text("Recent", theme::kDim);
  for (const NamedPalette& own : recent) {
    ImGui::PushID(static_cast<int>(&own - recent.data()));
    if (offer_palette(own, palette)) take(own);
    ImGui::PopID();
  }
  if (!recent.empty()) ImGui::Separator();
  for (const NamedPalette& built_in : built_in_palettes()) {
    if (offer_palette(built_in, palette)) take(built_in);
  }
  ImGui::Dummy({em(15.5F), 0});
  ImGui::Separator();
  if (choice("From the picture", palette.automatic(),
             "Takes colours from this frame, and again when the scene changes.\nauto", kAutoPalette))
    take({std::string(kAutoPalette)});
  if (choice("Open a file…", false,
             "GIMP, JASC, Paint.NET, Adobe, Aseprite, hex or an image. It is read again whenever it is "
             "saved.")) {
    dialog.ask_to_open("Open a palette",
                       [take](const Path& path) { take(FileResources().palette(path.string())); });
  }
  if (!palette.colors.empty() && choice("Save as…", false, "Write these colours as .gpl, .hex or .png.")) {
    dialog.ask_to_save("Save the palette", "palette.gpl", [colors = palette.colors](const Path& path) {
      // A palette that was opened may be saved again, but a picture may be the source.
      (extension_of(path) == ".png" ? write_atomically : save_document)(path,
                                                                        palette_file_bytes(path, colors));
      log::note(fmt::format("saved '{}'.", path.string()));
    });
  }
  ImGui::EndCombo();
}

void draw_palette_editor(Editor& editor, FileDialog& dialog, std::size_t place, const Param& param) {
  const Stage& stage = editor.chain[place];
  draw_palette_picker(editor, dialog, stage.palette(),
                      fmt::format("{}\n{}:{}", param.help, stage.filter->name, param.key),
                      [&editor, id = stage.id](const NamedPalette& picked) {
                        *stage_still_there(editor, id).palette() = picked;
                      });
  NamedPalette& palette = *editor.chain[place].palette();
  const NamedPalette before = palette;
  draw_swatch_grid(palette.colors);
  if (palette != before) {
    palette.name.clear();
    editor.recent_palettes.add_edit(before, palette);
  }
  if (palette.automatic()) draw_follow_controls(editor.chain[place]);
  if (Stage* draining = draining_grayscale(editor.chain, place)) {
    paragraph(label_of(*draining->filter) + " comes first, so the picture's hues never reach this palette.",
              theme::kWarning);
    if (button("Switch it off", "Let the picture's colours reach the palette.", row_width()))
      draining->enabled = false;
  }
}

}  // namespace halotone::ui
