#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/ui/panels/panels.hpp"

namespace halotone::ui {
namespace {

/// Keys at one time move together, as far as the next.
void draw_keys(Editor& editor, const Box& track, double start, double length) {
  constexpr double kMillisecond = 1e-3;
  std::set<double> times;
  for (const Motion* motion : editor.keyed()) {
    for (const Motion::Key& key : motion->keys) times.insert(key.time);
  }
  const ImVec2 half{em(0.35F), em(0.35F)};
  int number = 0;
  for (auto time = times.begin(); time != times.end(); ++time) {
    const ImVec2 centre =
        track.at(static_cast<float>(std::clamp((*time - start) / length, 0.0, 1.0)), 0) + ImVec2(0, half.y);
    ImGui::SetCursorScreenPos(centre - half);
    canvas(fmt::format("key {}", ++number), half * 2,
           fmt::format("A key at {}. Drag to move it, or right-click to remove it.", clock_text(*time, 3)),
           clock_text(*time, 3));
    const bool removed = ImGui::IsItemClicked(ImGuiMouseButton_Right);
    double moved = *time;
    if (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0) {
      const double wanted = start + (ImGui::GetMousePos().x - track.corner.x) / track.size.x * length;
      const double earliest = time == times.begin() ? start : *std::prev(time) + kMillisecond;
      const double latest = std::next(time) == times.end() ? start + length : *std::next(time) - kMillisecond;
      if (earliest <= latest)
        moved = std::max(0.0, std::round(std::clamp(wanted, earliest, latest) * 1000) / 1000);
    }
    for (Motion* motion : editor.keyed()) {
      const auto is_here = [&](const Motion::Key& key) { return key.time == *time; };
      if (removed && !std::ranges::all_of(motion->keys, is_here)) std::erase_if(motion->keys, is_here);
      for (Motion::Key& key : motion->keys) key.time = is_here(key) ? moved : key.time;
    }
    ImGui::GetWindowDrawList()->AddNgonFilled(
        centre, half.x, ink(ImGui::IsItemHovered() || ImGui::IsItemActive() ? theme::kText : theme::kWarning),
        4);
  }
}

void draw_track(Player& player, Editor& editor, float width) {
  const double start = player.info().start;
  const double length = std::max(player.length() - start, kTimeSlack);
  const Box track{ImGui::GetCursorScreenPos(), {std::max(width, 1.0F), ImGui::GetFrameHeight()}};
  // The keys come first, to get the pointer, and are drawn last.
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.ChannelsSplit(2);
  draw.ChannelsSetCurrent(1);
  draw_keys(editor, track, start, length);
  draw.ChannelsSetCurrent(0);
  ImGui::SetCursorScreenPos(track.corner);
  canvas("track", track.size, "Click or drag to go to a time.");
  const TimeRange range = player.range();
  if (ImGui::IsItemActive() && (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0))
    player.seek(start + (ImGui::GetMousePos().x - track.corner.x) / track.size.x * length);
  const auto share = [&](double time) {
    return static_cast<float>(std::clamp((time - start) / length, 0.0, 1.0));
  };
  draw.AddRectFilled(track.at(0, 0.36F), track.at(1, 0.64F), ink(theme::kField), em(0.2F));
  draw.AddRectFilled(track.at(share(range.start), 0.36F), track.at(share(range.end), 0.64F),
                     ink(theme::kAccentDark), em(0.2F));
  draw.AddCircleFilled(track.at(share(player.position()), 0.5F), em(0.4F), ink(theme::kAccent));
  draw.ChannelsMerge();
}

}  // namespace

void draw_timeline(Player& player, Editor& editor, const Box& box) {
  begin_panel("timeline", box);
  if (icon_button(Icon::Back, "One frame back (Left).")) player.step(-1);
  ImGui::SameLine();
  if (icon_button(Icon::Forward, "One frame on (Right).")) player.step(1);
  ImGui::SameLine(0, em(0.75F));
  const std::string length = clock_text(player.length(), 3);
  const float clock_width = em(0.47F * static_cast<float>(length.size()));  // Room for the widest digits.
  draw_track(player, editor, row_width() - 2 * clock_width - em(12.3F));
  ImGui::SameLine(0, em(0.75F));
  ImGui::AlignTextToFramePadding();
  text(clock_text(player.position(), 3));
  describe("position", clock_text(player.position(), 3), "When the frame on show starts.");
  ImGui::SameLine(box.size.x - em(11) - clock_width - em(1));
  text("of " + length, theme::kDim);
  describe("length", length, "When the clip ends.");
  align_right(em(9.75F));
  const TimeRange range = player.range();
  if (toggle("In", range.start > 0, "Start playback and export at this frame (I).", em(3))) player.mark_in();
  ImGui::SameLine();
  if (toggle("Out", range.end < kNever, "End them after this frame (O).", em(3))) player.mark_out();
  ImGui::SameLine();
  if (button("All", "Clear the in and out points.", em(3))) player.set_range({});
  ImGui::End();
}

}  // namespace halotone::ui
