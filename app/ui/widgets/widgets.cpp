#include "app/ui/widgets/widgets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/base/log.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

/// The label that `field` drew, which names the next control.
std::string field_label;

/// Dear ImGui's labels are "shown", "##name" or "shown###name".
std::string_view name_in(std::string_view label) {
  const std::size_t marks = label.rfind("##");
  return marks == std::string_view::npos ? label : label.substr(marks + 2);
}

}  // namespace

void tip(std::string_view help, const Texture* picture) {
  // A tooltip waits until the pointer rests, and after a click until it has moved on, so it never covers the
  // result.
  static double moved = 0;
  const ImGuiIO& io = ImGui::GetIO();
  if (io.MouseDelta.x != 0 || io.MouseDelta.y != 0) moved = ImGui::GetTime();
  if (ImGui::IsAnyMouseDown()) moved = INFINITY;
  if (help.empty() || ImGui::GetTime() - moved < 0.35 ||
      !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
    return;
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  // A picture stands above its panel, where it covers none of the others.
  if (picture != nullptr)
    ImGui::SetNextWindowPos(
        {std::min(ImGui::GetItemRectMin().x, io.DisplaySize.x - em(22)), ImGui::GetWindowPos().y - em(0.5F)},
        ImGuiCond_Always, {0, 1});
  ImGui::BeginTooltip();
  if (picture != nullptr) {
    const ImVec2 size{em(20), em(15)};
    draw_texture(*picture, {ImGui::GetCursorScreenPos(), size});
    ImGui::Dummy(size);
  }
  ImGui::PushTextWrapPos(em(20));
  text(help);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
  ImGui::PopStyleVar();
}

void describe(std::string_view id, std::string_view value, std::string_view help) {
  const std::string label = std::exchange(field_label, {});
  if (control_log::wanted()) control_log::add_item(label.empty() ? name_in(id) : label, value, help);
  tip(help);
}

void text(std::string_view words, Color color) {
  ImGui::PushStyleColor(ImGuiCol_Text, ink(color));
  ImGui::TextUnformatted(std::to_address(words.begin()), std::to_address(words.end()));
  ImGui::PopStyleColor();
}

void paragraph(std::string_view words, Color color) {
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + row_width());
  text(words, color);
  ImGui::PopTextWrapPos();
}

void heading(std::string_view words) {
  ImGui::Spacing();
  text(words);
}

void field(std::string_view label, std::string_view name) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(fitted(std::string(label), em(5.3F)), theme::kDim);
  if (!name.empty()) tip(fmt::format("{} ({})", label, name));
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + em(5.5F));
  ImGui::SetNextItemWidth(row_width());
  field_label = name.empty() ? label : name;
}

bool button(const std::string& label, std::string_view help, float width, Color fill) {
  ImGui::PushStyleColor(ImGuiCol_Button, ink(fill));
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, ink(pack_clamped(channels_of(fill) + 16)));
  const bool pressed = ImGui::Button(label.c_str(), {width, 0});
  ImGui::PopStyleColor(2);
  const std::size_t marks = label.find("###");
  describe(label,
           marks != std::string::npos   ? label.substr(0, marks)
           : fill == theme::kAccentDark ? "on"
                                        : "",
           help);
  return pressed;
}

bool checkbox(const std::string& label, bool& value, std::string_view help) {
  const bool changed = ImGui::Checkbox(label.c_str(), &value);
  describe(label, value ? "on" : "off", help);
  return changed;
}

namespace {

/// A bar that fills, with no handle to cover the number. A double click is for typing, so it takes back what
/// its first click did. `slide` is Dear ImGui's slider, and `least` the smallest number that it tells from
/// zero.
template <class Number, class Slide>
bool bar_slider(const char* id, Number& value, double low, double high, ImGuiSliderFlags flags, double least,
                const Slide& slide) {
  static std::pair<ImGuiID, Number> clicked;
  const ImGuiID self = ImGui::GetID(id);
  const Number before = value;
  const Box box{ImGui::GetCursorScreenPos(), {ImGui::CalcItemWidth(), ImGui::GetFrameHeight()}};
  const auto scaled = [&](double number) {
    return (flags & ImGuiSliderFlags_Logarithmic) != 0 ? std::log(std::max(number, least)) : number;
  };
  const double share =
      std::clamp((scaled(value) - scaled(low)) / std::max(scaled(high) - scaled(low), 1e-9), 0.0, 1.0);
  const bool hovered = ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(box.corner, box.far_corner());
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float rounding = ImGui::GetStyle().FrameRounding;
  draw.AddRectFilled(box.corner, box.far_corner(),
                     ImGui::GetColorU32(hovered ? ImGuiCol_FrameBgHovered : ImGuiCol_FrameBg), rounding);
  draw.PushClipRect(box.corner, box.at(static_cast<float>(share), 1), true);
  draw.AddRectFilled(box.corner, box.far_corner(), ink(theme::kAccentDark, 0.75F * ImGui::GetStyle().Alpha),
                     rounding);
  draw.PopClipRect();

  ImGuiIO& io = ImGui::GetIO();
  const bool types = hovered && clicked.first == self && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) &&
                     !io.WantTextInput;
  if (types) value = clicked.second;
  const bool held = std::exchange(io.KeyCtrl, io.KeyCtrl || types);
  constexpr std::array kUnseen{ImGuiCol_FrameBg, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive,
                               ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive};
  for (const ImGuiCol role : kUnseen) ImGui::PushStyleColor(role, ImU32{0});
  slide();
  ImGui::PopStyleColor(kUnseen.size());
  io.KeyCtrl = held;
  if (ImGui::IsItemActivated() && !types) clicked = {self, before};
  return value != before;
}

}  // namespace

bool slider(const char* id, int& value, int low, int high, std::string_view help, ImGuiSliderFlags flags) {
  const bool changed = bar_slider(id, value, low, high, flags, 0.1, [&] {
    ImGui::SliderInt(id, &value, low, high, "%d", flags | ImGuiSliderFlags_AlwaysClamp);
  });
  describe(id, std::to_string(value), help);
  return changed;
}

bool slider(const char* id, double& value, double low, double high, std::string_view help,
            std::string_view unit, ImGuiSliderFlags flags) {
  std::string format = "%.2f";
  for (const char letter : unit) format.append(letter == '%' ? 2 : 1, letter);
  const bool changed = bar_slider(id, value, low, high, flags, 0.01, [&] {
    ImGui::SliderScalar(id, ImGuiDataType_Double, &value, &low, &high, format.c_str(),
                        flags | ImGuiSliderFlags_AlwaysClamp);
  });
  describe(id, fmt::format("{}{}", value, unit), help);
  return changed;
}

std::optional<std::size_t> segments(std::span<const Segment> options, std::size_t chosen) {
  const float gap = em(0.125F);
  float spare = row_width() + gap;
  for (const Segment& option : options) spare -= ImGui::CalcTextSize(option.label).x + gap;
  field_label.clear();
  std::optional<std::size_t> pressed;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, gap);
    const float width = ImGui::CalcTextSize(options[i].label).x + spare / static_cast<float>(options.size());
    ImGui::BeginDisabled(!options[i].possible);
    if (toggle(options[i].label, i == chosen, options[i].help,
               i + 1 < options.size() ? std::round(width) : row_width()))
      pressed = i;
    ImGui::EndDisabled();
  }
  ImGui::PopStyleVar();
  return pressed;
}

bool begin_combo(const char* id, const std::string& shown, std::string_view help, ImGuiComboFlags flags) {
  const bool open = ImGui::BeginCombo(id, shown.c_str(), flags | ImGuiComboFlags_HeightLargest);
  if (!open) describe(id, shown, help);
  field_label.clear();
  return open;
}

bool choice(const std::string& label, bool chosen, std::string_view help, std::string_view name) {
  // Drawn apart from the control, whose label Dear ImGui would cut at "##".
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::PushID(label.c_str());
  const bool picked = ImGui::Selectable(
      "", chosen, 0,
      {std::max(ImGui::GetContentRegionAvail().x, ImGui::CalcTextSize(label.c_str()).x + em(1)), 0});
  ImGui::PopID();
  if (control_log::wanted()) control_log::add_item(name.empty() ? label : name, chosen ? "on" : "", help);
  tip(help);
  if (chosen) {
    ImGui::GetWindowDrawList()->AddCircleFilled({ImGui::GetItemRectMax().x - em(0.5F), corner.y + em(0.5F)},
                                                em(0.2F), ink(theme::kAccent));
  }
  draw_text(corner, label, theme::kText);
  return picked;
}

bool swatch_button(const char* id, Color color, ImVec2 size, std::string_view help) {
  const bool pressed =
      ImGui::ColorButton(id, ImGui::ColorConvertU32ToFloat4(ink(color)),
                         ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop, size);
  describe(id, color_text(color), help);
  return pressed;
}

bool color_picker(const char* id, Color& color, std::string_view help) {
  ImVec4 shares = ImGui::ColorConvertU32ToFloat4(ink(color));
  ImGui::SetNextItemWidth(em(14));
  const bool changed =
      ImGui::ColorPicker3(id, &shares.x,
                          ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                              ImGuiColorEditFlags_DisplayHex);
  const auto level = [](float share) { return static_cast<int>(std::lround(255 * share)); };
  if (changed) color = pack_clamped({level(shares.x), level(shares.y), level(shares.z)});
  describe(id, color_text(color), help);
  return changed;
}

bool color_field(const std::string& what, Color& color, std::string_view help) {
  const Color before = color;
  ImGui::SetNextItemWidth(row_width() - ImGui::GetFrameHeight() - em(0.125F));
  if (const auto typed = edited_text(("##" + what).c_str(), color_text(color), "black", help)) {
    const std::optional<Color> read = trim(*typed).empty() ? 0 : parse_color(trim(*typed));
    if (!read)
      log::error(
          fmt::format("the {} cannot be '{}'. It takes a colour such as FFFFFF.", what, excerpt(*typed)));
    color = read.value_or(color);
  }
  ImGui::SameLine(0, em(0.125F));
  const std::string picker = "##" + what + " picker";
  if (swatch_button(("##" + what + " swatch").c_str(), color, {}, help)) ImGui::OpenPopup(picker.c_str());
  if (ImGui::BeginPopup(picker.c_str())) {
    color_picker(picker.c_str(), color, help);
    ImGui::EndPopup();
  }
  return color != before;
}

bool text_input(const char* id, std::string& value, const char* hint, std::string_view help) {
  std::array<char, 4096> buffer{};
  value.copy(buffer.data(), buffer.size() - 1);
  const bool entered =
      ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size(),
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  value = buffer.data();
  describe(id, value, help);
  return entered;
}

std::optional<std::string> edited_text(const char* id, const std::string& shown, const char* hint,
                                       std::string_view help) {
  // Only one field has the keyboard, so one draft serves them all.
  static ImGuiID drafting = 0;
  static std::string draft;
  const ImGuiID self = ImGui::GetID(id);
  std::array<char, 64> buffer{};
  (drafting == self ? draft : shown).copy(buffer.data(), buffer.size() - 1);
  ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size(), ImGuiInputTextFlags_AutoSelectAll);
  const bool finished = ImGui::IsItemDeactivatedAfterEdit();
  if (ImGui::IsItemActive()) {
    // Until the field that was left has had its turn, the draft is still that one's.
    if (drafting == 0 || drafting == self || ImGui::IsItemEdited()) {
      drafting = self;
      draft = buffer.data();
    }
  } else if (drafting == self) {
    drafting = 0;
  }
  describe(id, buffer.data(), help);
  return finished ? std::optional<std::string>(buffer.data()) : std::nullopt;
}

bool icon_button(Icon icon, std::string_view help, Color fill) {
  constexpr std::array kIds{"##Up",   "##Down",  "##Remove", "##Add",
                            "##Play", "##Pause", "##Back",   "##Forward"};
  const bool pressed = button(kIds.at(static_cast<std::size_t>(icon)), help, ImGui::GetFrameHeight(), fill);
  draw_icon(icon, (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5F);
  return pressed;
}

Box canvas(const std::string& id, ImVec2 size, std::string_view help, std::string_view value,
           ImGuiButtonFlags buttons) {
  const Box box{ImGui::GetCursorScreenPos(), {std::max(size.x, 1.0F), std::max(size.y, 1.0F)}};
  ImGui::InvisibleButton(id.c_str(), box.size, buttons);
  describe(id, value, help);
  return box;
}

}  // namespace halotone::ui
