#include "app/ui/widgets/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/ui/widgets/theme.hpp"
#include "app/ui/window/control_log.hpp"

namespace halotone::ui {
namespace {

/// Dear ImGui can indent on the left only, so the open card's margin on the right is kept here.
float right_margin = 0;

}  // namespace

void begin_panel(const char* name, const Box& box, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(box.corner);
  ImGui::SetNextWindowSize(box.size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar();
}

bool begin_modal(const char* name, bool showing, float width) {
  if (showing && !ImGui::IsPopupOpen(name)) ImGui::OpenPopup(name);
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({width, 0});
  return ImGui::BeginPopupModal(name, nullptr, ImGuiWindowFlags_NoDecoration);
}

void end_modal(bool showing) {
  if (!showing) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

Group::Group(std::string_view name, std::uint64_t id) {
  ImGui::PushID(fmt::format("{} {}", name, id).c_str());
  control_log::enter_group(name);
}

Group::~Group() {
  control_log::leave_group();
  ImGui::PopID();
}

Card::Card() : corner_(ImGui::GetCursorScreenPos()), width_(row_width()) {
  // The card's height is known only afterwards, so it is drawn then, on a layer behind.
  ImGui::GetWindowDrawList()->ChannelsSplit(2);
  ImGui::GetWindowDrawList()->ChannelsSetCurrent(1);
  right_margin = em(0.5F);
  ImGui::Indent(right_margin);
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() + ImGui::GetStyle().ItemSpacing.y);
}

Card::~Card() {
  ImGui::Unindent(std::exchange(right_margin, 0));
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.ChannelsSetCurrent(0);
  draw.AddRectFilled(corner_, {corner_.x + width_, ImGui::GetCursorScreenPos().y}, ink(theme::kCard),
                     em(0.375F));
  draw.ChannelsMerge();
  ImGui::Dummy({0, 0});
}

float row_width() { return ImGui::GetContentRegionAvail().x - right_margin; }

float share_of_row(int count) {
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  return std::floor((row_width() + gap) / static_cast<float>(count) - gap);
}

void align_right(float width) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.0F, row_width() - width));
}

}  // namespace halotone::ui
