#include <fmt/format.h>

#include "app/ui/panels.hpp"

namespace halotone::ui {
namespace {

void draw_track(Player& player, float width) {
  const SourceInfo& info = player.info();
  const double start = info.times.front();
  const Box track = canvas("track", {width, ImGui::GetFrameHeight()});
  tip("Click or drag to go to a frame.");
  const FrameRange range = player.range();
  if (ImGui::IsItemActive() && (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0)) {
    const double time = start + (ImGui::GetMousePos().x - track.corner.x) / track.size.x * (info.end - start);
    player.seek(info.frame_from(time) - 1);
  }
  const auto share = [&](int index) {
    return index > player.last_frame() ? 1
                                       : static_cast<float>((info.times[index] - start) / (info.end - start));
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(track.at(0, 0.36F), track.at(1, 0.64F), ink(theme::kField), em(0.2F));
  draw.AddRectFilled(track.at(share(range.first), 0.36F),
                     track.at(share(std::min(range.last, player.last_frame()) + 1), 0.64F),
                     ink(theme::kAccentDark), em(0.2F));
  draw.AddCircleFilled(track.at(share(player.position()), 0.5F), em(0.4F), ink(theme::kAccent));
}

}  // namespace

void draw_timeline(Desk& desk, const Box& box) {
  Player& player = desk.session.player();
  const SourceInfo& info = player.info();
  begin_panel("timeline", box);
  if (icon_button(Icon::Back, "One frame back (Left).")) player.step(-1);
  ImGui::SameLine();
  if (icon_button(Icon::Forward, "One frame on (Right).")) player.step(1);
  ImGui::SameLine(0, em(0.75F));
  draw_track(player, row_width() - em(21.5F));
  ImGui::SameLine(0, em(0.75F));
  const int position = std::min(player.position(), player.last_frame());
  text(clock_text(info.times[position], 3));
  ImGui::SameLine(box.size.x - em(17.2F));
  text(fmt::format("{} / {}", position + 1, info.times.size()), theme::kDim);
  tip("The frame on show, and how many there are.");
  align_right(em(9.75F));
  const FrameRange range = player.range();
  if (toggle("In", range.first > 0, "Start playback and export at this frame (I).", em(3))) desk.mark_in();
  ImGui::SameLine();
  if (toggle("Out", range.last < player.last_frame(), "End them after this frame (O).", em(3)))
    desk.mark_out();
  ImGui::SameLine();
  if (button("All", "Clear the in and out points.", em(3))) player.set_range({});
  ImGui::End();
}

}  // namespace halotone::ui
