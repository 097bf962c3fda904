#include "app/ui/panels/looks_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/files/resources.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "app/ui/widgets/param_editor.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/chain/layer_edits.hpp"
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

void LooksPanel::draw_saver() {
  const bool replaces = std::ranges::any_of(looks_, [&](const LookEntry& look) {
    return look.name == new_name_ && Path(look.about).is_absolute();
  });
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
      thumbnails_.forget(std::exchange(new_name_, {}));
      listed_at_ = 0;
      ImGui::CloseCurrentPopup();
    });
  }
  ImGui::EndDisabled();
}

void LooksPanel::draw_heading() {
  ImGui::AlignTextToFramePadding();
  text("Looks");
  align_right(em(14.6F));
  if (bool follows = editor_.choices.follows();
      checkbox("Follow", follows,
               "Keeps people framed. It zooms to them, or moves a crop such as 9:16.\n--follow"))
    editor_.choices.set_follows(follows);
  align_right(em(9.4F));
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

void LooksPanel::draw_tile(const LookEntry& look, std::size_t number, ImVec2 size) {
  const LookThumbnails::Thumbnail* thumbnail = thumbnails_.find(look.name);
  const LookThumbnails::Preview none;
  const LookThumbnails::Preview& preview = thumbnail != nullptr ? thumbnail->preview : none;
  const bool in_use = look.name == editor_.choices.look_name;
  const bool has_key = number >= 1 && number <= 9;
  const std::string help = fmt::format("{}{}\n{}\nRight-click for more.", look.name,
                                       has_key ? fmt::format(" (key {})", number) : "",
                                       preview.problem.empty() ? look.about : preview.problem);
  const Box box{ImGui::GetCursorScreenPos(), size};
  ImGui::PushID(static_cast<int>(number));
  ImGui::InvisibleButton("tile", size);
  ImGui::PopID();
  if (control_log::wanted())
    control_log::add_item(
        look.name, fmt::format("{}{}", preview.large ? "painted" : "", in_use ? ", in use" : ""), help);
  const bool hovered = ImGui::IsItemHovered();
  if (ImGui::IsItemClicked()) attempt([&] { picker_.pick(scrolled_to_ = look.name); });
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) menu_for_ = look.name;
  tip(help, preview.large ? &thumbnail->large : nullptr);

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float rounding = ImGui::GetStyle().FrameRounding;
  const Box picture{box.corner, {size.x, std::round(size.x * 3 / 4)}};
  draw.AddRectFilled(box.corner, box.far_corner(), ink(in_use ? theme::kAccentDark : theme::kCard), rounding);
  if (preview.large) draw_texture(thumbnail->small, picture);
  if (has_key) draw_label(box.corner, std::to_string(number), theme::kDim, {0, 0});
  draw_text(box.at(0.5F, 1) - ImVec2(0, em(0.1F)), fitted(look.name, size.x),
            preview.problem.empty() ? theme::kText : theme::kAlarm, {0.5F, 1});
  if (in_use || hovered) {
    draw.AddRect(box.corner + ImVec2(1, 1), box.far_corner() - ImVec2(1, 1),
                 ink(in_use ? theme::kAccent : theme::kText), rounding, 0, em(0.125F));
  }
}

void LooksPanel::draw_look_menu() {
  text(menu_for_);
  ImGui::Separator();
  const auto stages = [&] { return LookPicker::load(menu_for_); };
  if (choice("Add after this look", false, "Its stages join the chain.\n--chain A,B")) {
    attempt([&] {
      Chain chain = editor_.chain;
      append_look(chain, stages());
      require_room(chain);
      editor_.chain = std::move(chain);
    });
  }
  ImGui::BeginDisabled(!session_.player().info().seekable);
  if (choice("Change to it here", false,
             "It takes over at the playhead. Drag its keys on the timeline.\n--look NAME@TIME")) {
    attempt([&] {
      Chain chain = editor_.chain;
      append_change(chain, stages(), editor_.stop_for_key(), session_.job().fade);
      editor_.chain = std::move(chain);
    });
  }
  ImGui::EndDisabled();
  field("Fade", "fade");
  if (double fade = session_.job().fade;
      slider("##fade", fade, 0, kLongestFade, "How long any look fades into the next.\n--fade", " s",
             ImGuiSliderFlags_Logarithmic))
    session_.set_fade(fade);
}

void LooksPanel::draw_tiles(float pixel_ratio) {
  constexpr double kListingSeconds = 2;
  constexpr int kColumns = 3;
  if (now() - listed_at_ > kListingSeconds) {
    listed_at_ = now();
    attempt([&] { looks_ = LookPicker::looks(); });
  }
  const Group group("look");
  const ImVec2 spacing{em(0.25F), em(0.25F)};
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, spacing);
  const float side = share_of_row(kColumns);
  const ImVec2 size{side, std::round(side * 3 / 4) + em(1.2F)};
  std::vector<std::string> in_view;
  for (std::size_t i = 0; i < looks_.size(); ++i) {
    const std::string& name = looks_[i].name;
    if (i % kColumns != 0) ImGui::SameLine();
    if (ImGui::IsRectVisible(size)) {
      draw_tile(looks_[i], i, size);
      in_view.push_back(name);
    } else {
      ImGui::Dummy(size);
    }
    if (name == editor_.choices.look_name && std::exchange(scrolled_to_, name) != name)
      ImGui::SetScrollHereY();
  }
  ImGui::PopStyleVar();
  if (!menu_for_.empty() && ImGui::IsMouseClicked(ImGuiMouseButton_Right)) ImGui::OpenPopup("menu");
  ImGui::SetNextWindowSize({em(15), 0});
  if (ImGui::BeginPopup("menu")) {
    draw_look_menu();
    ImGui::EndPopup();
  } else {
    menu_for_.clear();
  }
  const int pixels = std::max(4, static_cast<int>(std::lround(side * pixel_ratio)));
  thumbnails_.refresh(std::move(in_view), {picker_.options(), {pixels, (3 * pixels + 2) / 4}},
                      ImGui::IsWindowHovered());
}

void LooksPanel::draw_look_settings() {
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

void LooksPanel::draw(const Box& box, float pixel_ratio) {
  begin_panel("looks", box);
  draw_heading();
  ImGui::BeginChild("tiles", {0, -footer_height_}, {}, ImGuiWindowFlags_AlwaysVerticalScrollbar);
  draw_tiles(pixel_ratio);
  ImGui::EndChild();
  const float top = ImGui::GetCursorPosY();
  draw_look_settings();
  ImGui::Separator();
  draw_background_controls(editor_, dialog_);
  footer_height_ = ImGui::GetCursorPosY() - top;
  ImGui::End();
}

}  // namespace halotone::ui
