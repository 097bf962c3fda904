// The Lab's view of one variant: its source, and drawings of its tile and its banks.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/ui/lab/lab_panel.hpp"
#include "app/ui/window/control_log.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

constexpr int kWrapIndent = 8;

/// A line of source, or as much of it as fits the view's width.
struct CodeRow {
  int line;
  bool goes_on;  // From the row above.
  std::string_view code, comment;
};

std::vector<CodeRow> wrapped(const std::vector<std::string_view>& lines, int columns) {
  std::vector<CodeRow> rows;
  for (int line = 1; line <= std::ssize(lines); ++line) {
    const std::string_view whole = lines[line - 1];
    const std::size_t comment = std::min(whole.find("//"), whole.size());
    for (std::size_t start = 0, end = 0; start == 0 || start < whole.size(); start = end + 1) {
      const std::size_t room = std::max(columns - (start > 0 ? kWrapIndent : 0), kWrapIndent);
      const std::size_t space = whole.substr(start, room + 1).rfind(' ');
      const bool fits = whole.size() - start <= room;
      end = fits || space == std::string_view::npos ? std::min(whole.find(' ', start + room), whole.size())
                                                    : start + space;
      const std::size_t parting = std::clamp(comment, start, end);
      rows.push_back(
          {line, start > 0, whole.substr(start, parting - start), whole.substr(parting, end - parting)});
    }
  }
  return rows;
}

std::string banks_text(const SharedAccess& access) {
  if (access.stride == 0) return "All of a warp reads one word, which is sent to each at once.";
  if (access.stride < 4)
    return "Four threads share each word. That is no conflict, but a pixel takes four reads.";
  const int ways = access.conflict_ways();
  const std::string outcome =
      ways > 1           ? fmt::format("{} take turns at one bank", ways)
      : access.words > 1 ? fmt::format("{} at a time have {} banks each", access.threads(), access.words)
                         : "each has a bank of its own";
  return fmt::format("Threads are {} word{} apart, so {}.{}{}", access.stride / 4,
                     access.stride == 4 ? "" : "s", outcome, access.note.empty() ? "" : " ", access.note);
}

/// The user's file, with the lines that are to blame.
VariantSource users_source(const KernelReport& report) {
  VariantSource source{.lines = lines_of(report.declaration->text)};
  for (const Diagnostic& diagnostic : report.diagnostics) source.marked.push_back(diagnostic.line);
  if (report.finding && report.finding->line > 0)
    source.marked.insert(source.marked.begin(), report.finding->line);
  constexpr int kLinesAbove = 6;
  source.start = source.marked.empty() ? report.declaration->rival_line
                                       : std::max(1, source.marked.front() - kLinesAbove);
  return source;
}

}  // namespace

void SourceView::draw(const std::string& name, const VariantSource& source, Color mark) {
  control_log::add_fact(
      "code/marked", [&] { return join(source.marked, " ", [](int line) { return std::to_string(line); }); });
  // The theme's second font has letters of one width.
#if IMGUI_VERSION_NUM >= 19200
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts.back(), 13);
#else
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts.back());
#endif
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.15F)});
  const float step = ImGui::GetTextLineHeightWithSpacing();
  const float width = ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize;
  const std::vector<CodeRow> rows =
      wrapped(source.lines, static_cast<int>(width / ImGui::CalcTextSize("0").x) - 4);
  ImGui::SetNextWindowContentSize({0, step * static_cast<float>(rows.size())});
  ImGui::BeginChild("lines");
  if (std::exchange(shown_, name) != name)
    ImGui::SetScrollY(
        step *
        static_cast<float>(std::ranges::lower_bound(rows, source.start, {}, &CodeRow::line) - rows.begin()));
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(rows.size()), step);
  while (clipper.Step()) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      const CodeRow& row = rows[index];
      const ImVec2 corner = ImGui::GetCursorScreenPos() - ImVec2(0, 1);
      if (std::ranges::count(source.marked, row.line) > 0)
        ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(width, step), ink(mark, 0.6F));
      text(row.goes_on ? std::string(4 + kWrapIndent, ' ') : fmt::format("{:>3} ", row.line), theme::kDim);
      ImGui::SameLine();
      text(row.code);
      ImGui::SameLine();
      text(row.comment, theme::kDim);
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::PopFont();
}

void draw_bank_diagram(const SharedAccess& access, const Box& box) {
  const float side = std::floor(box.size.x / kBanks);
  const float top = box.corner.y + em(1.1F);
  const float bottom = box.far_corner().y - em(1.1F) - side;
  const Color color = access.conflict_ways() > 1 ? theme::kAlarm : theme::kAccent;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const auto corner_of = [&](int place, float row) {
    return ImVec2(box.corner.x + side * static_cast<float>(place), row);
  };
  const auto draw_cell = [&](int place, float row, Color fill) {
    draw.AddRectFilled(corner_of(place, row), corner_of(place, row) + ImVec2(side - 1, side), ink(fill));
  };
  for (int bank = 0; bank < kBanks; ++bank) draw_cell(bank, bottom, theme::kField);
  for (int thread = 0; thread < kWarp; ++thread)
    draw_cell(thread, top, thread < access.threads() ? theme::kText : theme::kField);
  for (int thread = 0; thread < access.threads(); ++thread) {
    for (int word = 0; word < access.words; ++word) {
      const int bank = (access.word_of(thread) + word) % kBanks;
      draw_cell(bank, bottom, color);
      draw.AddLine(corner_of(thread, top) + ImVec2(side / 2 - 1, side),
                   corner_of(bank, bottom) + ImVec2(side / 2 - 1, 0), ink(color, 0.7F));
    }
  }
  draw_text(box.corner, "a warp's 32 threads", theme::kDim);
  draw_text(box.at(0, 1), "the 32 banks", theme::kDim, {0, 1});
}

void LabPanel::draw_source(const Stage& stage) {
  const KernelReport* report = wants_kernel(stage) ? kernels_.report_of(stage) : nullptr;
  const Variant* variant = variant_in_use(stage);
  const auto show = [&](const std::string& title, const std::string& version, const VariantSource& source,
                        Color mark) {
    control_log::add_fact("code", [&] { return title; });
    text(fitted(title, row_width()), theme::kAccent);
    source_view_.draw(title + version, source, mark);
  };
  if (report != nullptr && report->declaration) {
    const VariantSource source = users_source(*report);
    show(stage.kernel.path, std::to_string(source.start), source, theme::kAlarmDark);
  } else if (const auto source =
                 variant != nullptr && !wants_kernel(stage) ? variant_source(*variant) : std::nullopt) {
    show(fmt::format("{}, in {}", variant->name, source->path), "", *source, theme::kAccentDark);
  } else {
    paragraph("There is no source to show for this stage as it stands.");
  }
}

void LabPanel::draw_explanation(const Stage& stage) {
  const Variant* variant = variant_in_use(stage);
  if (variant == nullptr || (wants_kernel(stage) && !stage.kernel.loaded)) return;
  Stage resolved;
  Launch launch = launch_of(stage, resolved);
  launch.block = block_for(*variant, launch.block);
  Footprint footprint;
  try {
    footprint = variant->footprint(launch);
  } catch (const CompileError&) {
    return;  // The user's formulas fail for this picture, and the strip below it says so.
  }
  const std::string shape = fmt::format(
      "{} threads write {} pixels{}.", to_text(launch.block), to_text(footprint.tile),
      footprint.halo.width > 0 ? fmt::format(", and read {} more on each side", footprint.halo.width) : "");
  draw_tile_diagram(footprint, launch.block,
                    canvas("tile", {row_width(), em(5.5F)}, "What one block covers, to scale.", shape));
  paragraph(shape);
  const std::optional<VariantSource> source = variant_source(*variant);
  if (source && source->shared) {
    const std::string banks = banks_text(*source->shared);
    draw_bank_diagram(*source->shared,
                      canvas("banks", {row_width(), em(4.75F)},
                             "Shared memory is 32 banks of words. Each serves one word at a time.", banks));
    paragraph(banks);
  } else if (footprint.shared_bytes == 0) {
    paragraph("It asks for no shared memory, so banks play no part.");
  } else {
    paragraph(fmt::format("A block has {:.1f} KiB of shared memory.", footprint.shared_bytes / 1024.0));
  }
}

Box LabPanel::draw_beside(Box room, bool on_tab) {
  room = kernels_.draw_status(room);
  const Stage* stage = find_stage(editor_.chain, studied_);
  if (!on_tab || !shows_source_ || stage == nullptr) return room;
  const float side = std::floor(std::min(em(15), room.size.x / 2));
  const Box picture{room.at(1, 0) - ImVec2(side, 0),
                    {side, std::floor(std::min(side * 9 / 16, room.size.y / 4))}};
  begin_panel("source", {room.corner, room.size - ImVec2(side, 0)});
  draw_source(*stage);
  ImGui::End();
  begin_panel("explanation", {picture.at(0, 1), {side, room.size.y - picture.size.y}});
  ImGui::BeginChild("drawings");
  draw_explanation(*stage);
  ImGui::EndChild();
  ImGui::End();
  return picture;
}

}  // namespace halotone::ui
