#include "app/ui/panels/timeline.hpp"

#include <fmt/format.h>

#include <set>

#include "app/ui/window/control_log.hpp"
#include "kernels/base/clock.hpp"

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

}  // namespace

void Timeline::play_sound() {
  const Player& player = session_.player();
  const SourceInfo& info = player.info();
  if (const std::string clip = info.seekable && info.has_tracks && !is_scripted_ ? info.name : "";
      std::exchange(sounding_, clip) != clip) {
    speaker_.reset();
    if (!clip.empty()) speaker_ = std::make_unique<Speaker>(clip);
  }
  if (speaker_) speaker_->follow(player.epoch(), habits_.muted ? 0 : habits_.volume);
}

/// It is of the source, so it stays empty while the chain hides the room or faces.
void Timeline::draw_film(const Box& box) {
  const Chain& chain = session_.chain();
  const bool hides = room_hider(chain) != nullptr || FaceLookahead::serves(chain);
  film_.follow(hides ? "" : session_.player().info().name);
  control_log::add_fact("film", [&] { return std::to_string(film_.pictures().size()); });
  if (film_.pictures().empty()) return;
  const ImVec2 size{std::max(1.0F, std::round(box.size.y * to_vector(film_.picture_size()).x /
                                              to_vector(film_.picture_size()).y)),
                    box.size.y};
  ImGui::GetWindowDrawList()->PushClipRect(box.corner, box.far_corner(), true);
  for (int tile = 0; static_cast<float>(tile) * size.x < box.size.x; ++tile) {
    const float left = static_cast<float>(tile) * size.x;
    const auto place =
        static_cast<std::size_t>(std::min((left + size.x / 2) / box.size.x, 0.999F) * kFilmPictures);
    if (place < film_.pictures().size())
      draw_texture(film_.pictures()[place], {box.corner + ImVec2(left, 0), size});
  }
  ImGui::GetWindowDrawList()->PopClipRect();
}

void Timeline::draw_waveform(const Box& box) {
  constexpr double kInterval = 0.5;
  const Player& player = session_.player();
  const int columns = static_cast<int>(box.size.x);
  if (now() - waveform_at_ > kInterval || std::ssize(waveform_) != columns) {
    waveform_ = session_.soundtrack().clip()->waveform(player.info().start, player.length(), columns);
    waveform_at_ = now();
  }
  const float loudest = std::max(std::ranges::max(waveform_), 1e-3F);
  control_log::add_fact("waveform", [&] { return fmt::format("{:.2f}", loudest); });
  for (int x = 0; x < columns; ++x) {
    const ImVec2 middle = box.at(0, 0.5F) + ImVec2(static_cast<float>(x), 0);
    const float half = std::max(0.5F, box.size.y / 2 * waveform_[x] / loudest);
    ImGui::GetWindowDrawList()->AddRectFilled(middle - ImVec2(0, half), middle + ImVec2(1, half),
                                              ink(theme::kAccent, 0.8F));
  }
}

void Timeline::draw_track(const Box& track) {
  Player& player = session_.player();
  const double start = player.info().start;
  const double length = std::max(player.length() - start, kTimeSlack);
  // The keys come first, to get the pointer, and are drawn last.
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.ChannelsSplit(2);
  draw.ChannelsSetCurrent(1);
  draw_keys(editor_, track, start, length);
  draw.ChannelsSetCurrent(0);
  ImGui::SetCursorScreenPos(track.corner);
  canvas("track", track.size, "Click or drag to go to a time.");
  if (ImGui::IsItemActive() && (ImGui::IsItemActivated() || ImGui::GetIO().MouseDelta.x != 0))
    player.seek(start + (ImGui::GetMousePos().x - track.corner.x) / track.size.x * length);

  draw.AddRectFilled(track.corner, track.far_corner(), ink(theme::kField));
  const bool has_sound = session_.soundtrack().clip() != nullptr;
  const ImVec2 film{track.size.x, has_sound ? std::round(0.6F * track.size.y) : track.size.y};
  draw_film({track.corner, film});
  if (has_sound) draw_waveform({track.corner + ImVec2(0, film.y), track.size - ImVec2(0, film.y)});
  const auto share = [&](double time) {
    return static_cast<float>(std::clamp((time - start) / length, 0.0, 1.0));
  };
  draw.AddRectFilled(track.corner, track.at(share(player.range().start), 1), ink(theme::kPanel, 0.8F));
  draw.AddRectFilled(track.at(share(player.range().end), 0), track.far_corner(), ink(theme::kPanel, 0.8F));
  const ImVec2 head = track.at(share(player.position()), 0), half{em(0.0625F), 0};
  draw.AddRectFilled(head - half * 2, head + half * 2 + ImVec2(0, track.size.y), ink(theme::kBackdrop));
  draw.AddRectFilled(head - half, head + half + ImVec2(0, track.size.y), ink(theme::kText));
  draw.ChannelsMerge();
}

void Timeline::draw_volume() {
  const std::string why = speaker_ ? speaker_->why_silent() : "this source plays no sound.";
  ImGui::BeginDisabled(!why.empty());
  if (toggle("Mute", habits_.muted,
             why.empty() ? "Silence the clip here. Exports keep their sound (V)." : sentence(why), em(3)))
    habits_.muted = !habits_.muted;
  ImGui::SameLine(0, em(0.125F));
  ImGui::SetNextItemWidth(em(3));
  if (int percent = static_cast<int>(std::lround(100 * habits_.volume));
      slider("##volume", percent, 0, 100, why.empty() ? "The volume here." : sentence(why)))
    habits_.volume = percent / 100.0;
  ImGui::EndDisabled();
}

void Timeline::draw(const Box& box) {
  Player& player = session_.player();
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.25F), 0});
  begin_panel("timeline", box);
  ImGui::PopStyleVar();
  const auto go_to = [&](float across, float height) {
    ImGui::SetCursorPos({across, std::round((box.size.y - height) / 2)});
  };
  go_to(em(0.25F), ImGui::GetFrameHeight());
  if (icon_button(Icon::Back, "One frame back (Left).")) player.step(-1);
  ImGui::SameLine(0, em(0.125F));
  if (icon_button(Icon::Forward, "One frame on (Right).")) player.step(1);

  const std::string length = clock_text(player.length(), 3);
  const float buttons = box.size.x - em(14.5F);
  const float clock =
      buttons - em(0.47F * static_cast<float>(length.size()) + 0.25F);  // Room for the widest digits.
  draw_track({box.corner + ImVec2(em(3.75F), em(0.1875F)),
              {std::max(1.0F, clock - em(4.25F)), box.size.y - 2 * em(0.1875F)}});
  go_to(clock, em(2));
  text(clock_text(player.position(), 3));
  describe("position", clock_text(player.position(), 3), "When the frame on show starts.");
  go_to(clock, 0);
  text(length, theme::kDim);
  describe("length", length, "When the clip ends.");

  go_to(buttons, ImGui::GetFrameHeight());
  const TimeRange range = player.range();
  if (toggle("In", range.start > 0, "Start playback and export at this frame (I).", em(2.4F)))
    player.mark_in();
  ImGui::SameLine(0, em(0.125F));
  if (toggle("Out", range.end < kNever, "End them after this frame (O).", em(2.6F))) player.mark_out();
  ImGui::SameLine(0, em(0.125F));
  if (button("All", "Clear the in and out points.", em(2.4F))) player.set_range({});
  ImGui::SameLine();
  draw_volume();
  ImGui::End();
}

}  // namespace halotone::ui
