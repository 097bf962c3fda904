#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/ui/panels/panels.hpp"
#include "kernels/base/clock.hpp"

namespace halotone::ui {
namespace {

constexpr std::size_t kHistory = 120;

void draw_figure(const char* name, const std::string& value, std::string_view help,
                 Color color = theme::kText) {
  ImGui::BeginGroup();
  text(name, theme::kDim);
  ImGui::SameLine(em(4.3F));
  text(value, color);
  ImGui::EndGroup();
  describe(name, value, help);
}

void draw_pass(const PassStats& pass, ImVec2 size, bool on_gpu) {
  const std::string title = pass.faces < 0 ? pass.name : fmt::format("{}: {}", pass.name, pass.faces);
  const std::string how = on_gpu ? fmt::format("{}  ·  {}", pass.variant, to_text(pass.block)) : "on the CPU";
  const Box box = canvas(pass.name, size,
                         fmt::format("{}: {}\nThe median and the history of {} over the last {} frames.",
                                     pass.name, how, on_gpu ? "its CUDA-event time" : "its time", kHistory));
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(box.corner, box.far_corner(), ink(theme::kCard), em(0.375F));
  const Box inner{box.corner + ImVec2(em(0.5F), em(0.3F)), box.size - ImVec2(em(1), em(0.6F))};
  const double median = pass.microseconds.median(kHistory);
  const std::string time_text = duration_text(median);
  if (size.y < em(2.5F)) {
    const float room = inner.size.x - ImGui::CalcTextSize(time_text.c_str()).x - em(0.25F);
    draw_text(inner.at(0, 0.5F), fitted(title, room), theme::kText, {0, 0.5F});
    draw_text(inner.at(1, 0.5F), time_text, theme::kAccent, {1, 0.5F});
    return;
  }
  draw.PushClipRect(inner.corner, inner.far_corner(), true);
  // A wide card has the time beside its name. A narrow one gives it the second line.
  const bool wide =
      size.x >= em(9) && ImGui::CalcTextSize((title + time_text).c_str()).x + em(0.5F) < inner.size.x;
  draw_text(inner.corner, title, theme::kText);
  if (wide) draw_text(inner.at(1, 0), time_text, theme::kAccent, {1, 0});
  draw_text(inner.corner + ImVec2(0, em(1.05F)), wide ? how : time_text, wide ? theme::kDim : theme::kAccent);
  // From zero to twice the median, so that the plot's height means the same in every card.
  const Box plot{inner.corner + ImVec2(0, em(2.3F)), inner.size - ImVec2(0, em(2.3F))};
  std::vector<ImVec2> points;
  for (const float time : pass.microseconds.latest(kHistory)) {
    points.push_back(plot.at(static_cast<float>(points.size()) / kHistory,
                             1 - std::min(1.0F, time / static_cast<float>(2 * median + 1e-3))));
  }
  draw.AddPolyline(points.data(), static_cast<int>(points.size()), ink(theme::kAccent, 0.8F),
                   ImDrawFlags_None, 1.0F);
  draw.PopClipRect();
}

/// Cards with a history where they fit side by side, and otherwise a line a pass, in columns.
void draw_passes(const RunStats& stats, int most_lines, float narrowest_card) {
  const int count = std::max(1, static_cast<int>(stats.passes.size()));
  const int lines = share_of_row(count) >= narrowest_card ? 1 : most_lines;
  const float gap = ImGui::GetStyle().ItemSpacing.y;
  const ImVec2 size{std::clamp(share_of_row(divide_up(count, lines)), em(lines > 1 ? 6.5F : 5.5F), em(20)),
                    std::floor((ImGui::GetContentRegionAvail().y + gap) / static_cast<float>(lines) - gap)};
  for (std::size_t first = 0; first < stats.passes.size(); first += lines) {
    ImGui::BeginGroup();
    for (std::size_t i = first; i < std::min(first + lines, stats.passes.size()); ++i) {
      ImGui::PushID(static_cast<int>(i));
      draw_pass(stats.passes[i], size, stats.gpu.has_value());
      ImGui::PopID();
    }
    ImGui::EndGroup();
    ImGui::SameLine();
  }
}

double chain_time(const RunStats& stats) {
  double total = 0;
  for (const PassStats& pass : stats.passes) total += pass.microseconds.median(kHistory);
  return total;
}

std::string median_text(const Series& series, double microseconds_each = 1) {
  const double median = series.median(kHistory);
  return median > 0 ? duration_text(microseconds_each * median) : "none";
}

/// A frame's steps, in their order: down the first column, and then down the second.
void draw_frame_path(const RunStats& stats, float second_column) {
  ImGui::BeginGroup();
  draw_figure("decode", median_text(stats.decode), "Making a frame's planes, on the source's own thread.");
  draw_figure("upload", median_text(stats.upload),
              "From host memory to the GPU. None for a frame that is decoded there.");
  draw_figure("unpack", median_text(stats.unpack),
              "From those planes to the chain's picture: colour, turn, crop and scale.");
  draw_figure(stats.gpu ? "kernels" : "filters", duration_text(chain_time(stats)), "All the passes together.",
              theme::kAccent);
  ImGui::EndGroup();
  ImGui::SameLine(second_column);
  ImGui::BeginGroup();
  draw_figure("map", median_text(stats.map), "Lending OpenGL's pixel buffer to CUDA, and giving it back.");
  draw_figure(stats.gpu ? "download" : "convert", median_text(stats.download),
              "Getting the result into host memory, for a recording or for a route other than interop.");
  draw_figure("latency", stats.latency_ms ? median_text(*stats.latency_ms, 1000) : "none",
              "From the moment a frame is ready, or is due in a clip, until it is drawn.");
  draw_figure("CPU time", median_text(stats.cpu_ms, 1000),
              "What the whole program spends on a frame, on all its threads, drawing included.");
  ImGui::EndGroup();
}

/// A choice that the program made, and why, on one line.
void draw_reason(const char* name, const std::string& chosen, const std::string& why) {
  ImGui::BeginGroup();
  text(chosen);
  ImGui::SameLine();
  if (!why.empty()) text(fitted("(" + why + ")", row_width() - em(2)), theme::kDim);
  ImGui::EndGroup();
  describe(name, chosen + " (" + why + ")", sentence(why.empty() ? chosen : why) + ".");
}

}  // namespace

void TimingPanel::draw_decoder() {
  constexpr std::array<const char*, kDecoderNames.size()> kHelp{
      "NVDEC where the card takes the clip, and otherwise software.",
      "The GPU's own decoder. Frames stay on the GPU.", "libavcodec, on the CPU.",
      "OpenCV's reader, with no HDR, deinterlacing or transparency."};
  const Player& player = session_.player();
  SourceOptions options = session_.job().source_options;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {ImGui::GetStyle().FramePadding.x, em(0.07F)});
  ImGui::AlignTextToFramePadding();
  text("decoder", theme::kDim);
  ImGui::SameLine(ImGui::GetStyle().WindowPadding.x + em(4.3F));
  if (player.info().seekable && player.info().has_tracks) {
    ImGui::SetNextItemWidth(em(6));
    if (begin_combo("##decoder", to_text(options.decoder),
                    "The decoder for this clip. Changing it keeps your place.")) {
      const Decoder before = options.decoder;
      for (std::size_t i = 0; i < kDecoderNames.size(); ++i) {
        options.decoder = static_cast<Decoder>(i);
        if (choice(to_text(options.decoder), options.decoder == before, kHelp[i]) &&
            options.decoder != before)
          session_.open(player.info().name, options);
      }
      ImGui::EndCombo();
    }
    ImGui::SameLine();
  }
  const SourceStatus status = player.status();
  draw_reason("decoder in use", status.decoder, status.why);
  ImGui::PopStyleVar();
}

void TimingPanel::draw_rates() {
  const RunStats& stats = session_.stats();
  const Player& player = session_.player();
  ImGui::BeginGroup();
  draw_figure("shown", fmt::format("{:.1f} fps", rate_), "Source frames filtered each second.");
  draw_figure("source", player.info().still ? "a still" : fmt::format("{:.1f} fps", player.delivered_rate()),
              "The rate that the source really delivers. A camera slows down in dim light.");
  draw_figure("dropped", std::to_string(stats.dropped),
              "Frames that the decoder, the viewer or an encoder had no time for.",
              stats.dropped > 0 ? theme::kWarning : theme::kText);
  draw_figure("damaged", std::to_string(stats.damaged),
              "Frames that were left out because they would not decode.",
              stats.damaged > 0 ? theme::kWarning : theme::kText);
  ImGui::EndGroup();
}

void TimingPanel::draw_summary() {
  const RunStats& stats = session_.stats();
  const std::string summary =
      fmt::format("{}\n{:.1f} fps{}", fitted(stats.gpu ? stats.gpu->name : "CPU", em(9.5F)), rate_,
                  stats.dropped > 0 ? fmt::format(", {} dropped", stats.dropped) : "");
  ImGui::SetCursorPosY(em(0.125F));
  text(summary, stats.dropped > 0 ? theme::kWarning : theme::kDim);
  describe("summary", summary, "The backend, the frames a second, and any that were lost.");
  ImGui::SetCursorPos({em(10.5F), em(0.0625F)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.25F), em(0.0625F)});
  ImGui::BeginChild("passes", {row_width() - em(2), em(2.1875F)}, {},
                    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_HorizontalScrollbar);
  draw_passes(stats, 2, em(9));
  ImGui::EndChild();
  ImGui::PopStyleVar();
}

void TimingPanel::draw_details() {
  const RunStats& stats = session_.stats();
  const float left = ImGui::GetCursorPosX();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {ImGui::GetStyle().ItemSpacing.x, em(0.125F)});
  text("backend", theme::kDim);
  ImGui::SameLine(left + em(4.3F));
  draw_reason("route",
              fmt::format("{}  ·  route {}", stats.gpu ? stats.gpu->name : "CPU", to_text(display_.route())),
              display_.why());
  draw_decoder();
  ImGui::Dummy({0, em(0.2F)});
  draw_rates();
  ImGui::SameLine(left + em(8.75F));
  draw_frame_path(stats, left + em(17.75F));
  ImGui::SameLine(left + em(26.75F));
  ImGui::BeginChild("passes", {0, 0}, {}, ImGuiWindowFlags_HorizontalScrollbar);
  draw_passes(stats, 4, em(5.5F));
  ImGui::EndChild();
  ImGui::PopStyleVar();
}

void TimingPanel::draw(const Box& box, bool& unfolded) {
  if (const int frames = session_.stats().frames; now() - counted_at_ >= 1) {
    rate_ = (frames - std::exchange(counted_frames_, frames)) / (now() - counted_at_);
    counted_at_ = now();
  }
  begin_panel("timing", box);
  {
    const Group group("timing");
    unfolded ? draw_details() : draw_summary();
    ImGui::SetCursorScreenPos(box.at(1, 0) + ImVec2(-em(2.25F), em(0.375F)));
    if (icon_button(unfolded ? Icon::Down : Icon::Up,
                    unfolded ? "Fold the timings (T)." : "Unfold the timings (T).", theme::kPanel))
      unfolded = !unfolded;
  }
  ImGui::End();
}

}  // namespace halotone::ui
