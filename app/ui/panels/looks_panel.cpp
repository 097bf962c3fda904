#include "app/ui/panels/looks_panel.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/attempt.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/chain/layer_edits.hpp"

namespace halotone::ui {
namespace {

/// Two rows of these hold every built-in look.
constexpr int kLookColumns = 11;

int look_rows() { return ImGui::GetIO().DisplaySize.y >= em(40) ? 2 : 1; }

/// 4:3, and never so large that a row takes more than a tenth of the window.
ImVec2 tile_size(float width) {
  const float share = (width - 2 * em(0.25F) - ImGui::GetStyle().ScrollbarSize) / kLookColumns - em(0.1875F);
  const float side =
      4 * std::floor(std::max(em(4), std::min(share, ImGui::GetIO().DisplaySize.y * 0.135F)) / 4);
  return {side, side * 3 / 4};
}

}  // namespace

float LooksPanel::height(float width) {
  return static_cast<float>(look_rows()) * (tile_size(width).y + em(0.1875F)) - em(0.1875F) + 2 * em(0.25F);
}

int LooksPanel::key_of(std::size_t place) const {
  const auto given = std::ranges::find(keys_, looks_[place].name) - keys_.begin();
  if (given < std::ssize(keys_)) return static_cast<int>(given) + 1;
  return place >= 1 && place <= keys_.size() && keys_[place - 1].empty() ? static_cast<int>(place) : 0;
}

void LooksPanel::draw_tile(std::size_t place, ImVec2 size) {
  const LookEntry& look = looks_[place];
  const int number = key_of(place);
  const LookThumbnails::Thumbnail* thumbnail = thumbnails_.find(look.name);
  const LookThumbnails::Preview none;
  const LookThumbnails::Preview& preview = thumbnail != nullptr ? thumbnail->preview : none;
  const bool in_use = look.name == editor_.choices.look_name;
  const bool has_key = number > 0;
  const std::string help = fmt::format("{}{}\n{}\nRight-click for more.", look.name,
                                       has_key ? fmt::format(" (key {})", number) : "",
                                       preview.problem.empty() ? look.about : preview.problem);
  const Box box{ImGui::GetCursorScreenPos(), size};
  ImGui::PushID(static_cast<int>(place));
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
  draw.AddRectFilled(box.corner, box.far_corner(), ink(theme::kCard), rounding);
  if (preview.large) draw_texture(thumbnail->small, box);
  draw.AddRectFilled(box.at(0, 1) - ImVec2(0, em(1)), box.far_corner(),
                     ink(in_use ? theme::kAccentDark : theme::kBackdrop, 0.8F));
  if (has_key) draw_label(box.corner, std::to_string(number), theme::kDim, {0, 0});
  draw_text(box.at(0.5F, 1), fitted(look.name, size.x),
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
  constexpr std::array kDigits{"1", "2", "3", "4", "5", "6", "7", "8", "9"};
  std::vector<Segment> digits(kDigits.size());
  std::ranges::transform(kDigits, digits.begin(), [](const char* digit) {
    return Segment{digit, "This key picks it. Click again to take that back."};
  });
  const std::size_t given = std::ranges::find(keys_, menu_for_) - keys_.begin();
  field("Key");
  if (const std::optional<std::size_t> pressed = segments(digits, given)) {
    if (given < keys_.size()) keys_[given].clear();
    if (*pressed != given) keys_[*pressed] = menu_for_;
    ImGui::CloseCurrentPopup();
  }
  field("Fade", "fade");
  if (double fade = session_.job().fade;
      slider("##fade", fade, 0, kLongestFade, "How long any look fades into the next.\n--fade", " s",
             ImGuiSliderFlags_Logarithmic))
    session_.set_fade(fade);
}

void LooksPanel::draw(const Box& box, float pixel_ratio) {
  constexpr double kListingSeconds = 2;
  if (now() - listed_at_ > kListingSeconds) {
    listed_at_ = now();
    attempt([&] { looks_ = LookPicker::looks(); });
  }
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.25F), em(0.25F)});
  begin_panel("looks", box);
  ImGui::PopStyleVar();
  ImGui::BeginChild("tiles");
  {
    const Group group("look");
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.1875F), em(0.1875F)});
    const ImVec2 size = tile_size(box.size.x);
    std::vector<std::string> in_view;
    for (std::size_t place = 0; place < looks_.size(); ++place) {
      const std::string& name = looks_[place].name;
      ImGui::SameLine();
      if (place == 0 || row_width() < size.x) ImGui::NewLine();
      if (place == 0) ImGui::SetCursorPos({0, 0});
      if (ImGui::IsRectVisible(size)) {
        draw_tile(place, size);
        in_view.push_back(name);
      } else {
        ImGui::Dummy(size);
      }
      if (name == editor_.choices.look_name && std::exchange(scrolled_to_, name) != name)
        ImGui::SetScrollHereY();
    }
    ImGui::PopStyleVar();
    if (!menu_for_.empty() && ImGui::IsMouseClicked(ImGuiMouseButton_Right)) ImGui::OpenPopup("menu");
    ImGui::SetNextWindowSize({em(19), 0});
    if (ImGui::BeginPopup("menu")) {
      draw_look_menu();
      ImGui::EndPopup();
    } else {
      menu_for_.clear();
    }
    const int pixels = std::max(4, static_cast<int>(std::lround(size.x * pixel_ratio)));
    thumbnails_.refresh(std::move(in_view), {picker_.options(), {pixels, (3 * pixels + 2) / 4}},
                        ImGui::IsWindowHovered());
  }
  ImGui::EndChild();
  ImGui::End();
}

}  // namespace halotone::ui
