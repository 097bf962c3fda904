#include <algorithm>

#include "app/ui/panels/panels.hpp"

namespace halotone::ui {
namespace {

void draw_track(Player& player, float width) {
  const double start = player.info().start;
  const double length = std::max(player.length() - start, kTimeSlack);
  const Box track = canvas("track", {width, ImGui::GetFrameHeight()}, "Click or drag to go to a time.");
  const TimeRange range = player.range();
  if (ImGui::IsItemActive() && (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0))
    player.seek(start + (ImGui::GetMousePos().x - track.corner.x) / track.size.x * length);
  const auto share = [&](double time) {
    return static_cast<float>(std::clamp((time - start) / length, 0.0, 1.0));
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(track.at(0, 0.36F), track.at(1, 0.64F), ink(theme::kField), em(0.2F));
  draw.AddRectFilled(track.at(share(range.start), 0.36F), track.at(share(range.end), 0.64F),
                     ink(theme::kAccentDark), em(0.2F));
  draw.AddCircleFilled(track.at(share(player.position()), 0.5F), em(0.4F), ink(theme::kAccent));
}

}  // namespace

void draw_timeline(Player& player, const Box& box) {
  begin_panel("timeline", box);
  if (icon_button(Icon::Back, "One frame back (Left).")) player.step(-1);
  ImGui::SameLine();
  if (icon_button(Icon::Forward, "One frame on (Right).")) player.step(1);
  ImGui::SameLine(0, em(0.75F));
  const std::string length = clock_text(player.length(), 3);
  const float clock_width = em(0.47F * static_cast<float>(length.size()));  // Room for the widest digits.
  draw_track(player, row_width() - 2 * clock_width - em(12.3F));
  ImGui::SameLine(0, em(0.75F));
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
