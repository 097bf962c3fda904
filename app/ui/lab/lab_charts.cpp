#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/ui/lab/lab_panel.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

float median_of(const Trial& trial) { return static_cast<float>(trial.measured.time.median); }

/// Everything about a trial, for its tooltip.
std::string trial_details(const Trial& trial, const Study& study) {
  const std::string title = fmt::format("{}, block {}", trial.variant->name, to_text(trial.block));
  if (!trial.refusal.empty()) return fmt::format("{}\nCannot run: {}.", title, trial.refusal);
  const Spread& time = trial.measured.time;
  return fmt::format(
      "{}\n{}\nMedian {}, from {} to {}.\n{:.0f} GB/s, {:.1f} times the floor.\n{} Click to use it.", title,
      trial.variant->idea, duration_text(time.median), duration_text(time.low), duration_text(time.high),
      study.gigabytes_a_second(time), time.median / study.floor.median,
      trial.measured.exact ? "Every byte equals the CPU's." : "It differs from the CPU's result.");
}

float slowest_of(const Study& study) {
  auto slowest = static_cast<float>(study.floor.median);
  for (const Trial& trial : study.trials) slowest = std::max(slowest, median_of(trial));
  return slowest;
}

Color blend(Color from, Color to, float share) {
  const int weight = std::clamp(static_cast<int>(256 * share), 0, 256);
  return pack(shift_rounded(channels_of(from) * (256 - weight) + channels_of(to) * weight, 8));
}

void draw_fact(const char* name, const std::string& value, const char* origin, const char* help) {
  const float start = ImGui::GetCursorPosX();
  ImGui::BeginGroup();
  text(name, theme::kDim);
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + em(5));
  text(value);
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + em(9.2F));
  text(origin, theme::kDim);
  ImGui::EndGroup();
  tip(help);
}

}  // namespace

void draw_tile_diagram(const Footprint& footprint, Block block, const Box& box) {
  const ImVec2 tile = to_vector(footprint.tile);
  const ImVec2 halo = to_vector(footprint.halo);
  const ImVec2 whole = tile + halo * 2;
  const ImVec2 threads{std::min(static_cast<float>(block.width), tile.x),
                       std::min(static_cast<float>(block.height), tile.y)};
  const float scale = std::min(box.size.x / whole.x, (box.size.y - em(1.25F)) / whole.y);
  const ImVec2 corner = box.corner + (box.size - ImVec2(0, em(1.25F)) - whole * scale) * 0.5F;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + whole * scale, ink(theme::kWarning, 0.55F));
  // A strip of a few rows would be too thin to see.
  const ImVec2 shown{tile.x * scale, std::max(tile.y * scale, em(0.2F))};
  draw.AddRectFilled(corner + halo * scale, corner + halo * scale + shown, ink(theme::kAccentDark));
  draw.AddRect(corner + halo * scale, corner + (halo + threads) * scale, ink(theme::kText));
  draw_text(box.at(0, 1), "block", theme::kText, {0, 1});
  draw_text(box.at(0.54F, 1), "tile", theme::kAccent, {0.5F, 1});
  draw_text(box.at(1, 1), "halo", theme::kWarning, {1, 1});
}

const Trial* draw_variant_bars(const Study& study, std::string_view in_use) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float slowest = slowest_of(study);
  const Trial* clicked = nullptr;
  for (const Trial& trial : study.trials) {
    const Box row =
        canvas(std::string(trial.variant->name), {row_width(), em(1.5F)}, trial_details(trial, study),
               trial.measured.exact ? duration_text(trial.measured.time.median) : "");
    if (ImGui::IsItemClicked() && trial.refusal.empty()) clicked = &trial;
    draw_text(row.corner, fitted(std::string(trial.variant->name), 0.32F * row.size.x),
              trial.variant->name == in_use ? theme::kAccent : theme::kText);
    if (!trial.refusal.empty()) {
      draw_text(row.at(1, 0), "cannot run so", theme::kDim, {1, 0});
      continue;
    }
    const Spread& time = trial.measured.time;
    draw_text(row.at(0.47F, 0), duration_text(time.median), theme::kText, {1, 0});
    draw_text(row.at(0.49F, 0), fmt::format("±{:.0f}%", 50 * (time.high - time.low) / time.median),
              theme::kDim);
    draw_text(row.at(0.83F, 0), fmt::format("{:.0f} GB/s", study.gigabytes_a_second(time)), theme::kDim,
              {1, 0});
    draw_text(row.at(1, 0), trial.measured.exact ? "= CPU" : "WRONG",
              trial.measured.exact ? theme::kAccent : theme::kAlarm, {1, 0});
    const auto share = [slowest](double microseconds) {
      return std::min(1.0F, static_cast<float>(microseconds) / slowest);
    };
    draw.AddRectFilled(row.at(0, 0.74F), row.at(1, 1), ink(theme::kCard));
    draw.AddRectFilled(row.at(0, 0.74F), row.at(share(time.median), 1),
                       ink(trial.variant->name == in_use ? theme::kAccent : theme::kAccentDark));
    draw.AddLine(row.at(share(time.low), 0.85F), row.at(share(time.high), 0.85F), ink(theme::kText, 0.7F));
    draw.AddLine(row.at(share(study.floor.median), 0.68F), row.at(share(study.floor.median), 1.06F),
                 ink(theme::kWarning), 2);
  }
  text(fmt::format("Floor, a plain copy: {}, {:.0f} GB/s", duration_text(study.floor.median),
                   study.gigabytes_a_second(study.floor)),
       theme::kWarning);
  tip("A kernel that only reads this stage's input and writes its output. The mark on each bar.");
  return clicked;
}

void draw_why(const Trial& trial) {
  const Card card;
  const KernelFacts& facts = trial.measured.facts;
  const float diagram = em(7);
  ImGui::BeginGroup();
  text(fmt::format("Why: {}, block {}", trial.variant->name, to_text(trial.block)));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.125F)});
  draw_fact("registers", std::to_string(facts.registers), "from CUDA",
            "For each thread. More of them leave room for fewer threads.");
  draw_fact("spills", fmt::format("{} B", facts.spill_bytes), "from CUDA",
            "What each thread keeps in slow local memory, for want of registers.");
  draw_fact("shared", fmt::format("{:.1f} KiB", facts.shared_bytes / 1024.0), "from CUDA",
            "Shared memory for each block.");
  draw_fact("occupancy", fmt::format("{:.0f}%", 100 * facts.occupancy), "from CUDA",
            "The share of a multiprocessor's warps that can be resident: a limit, not a measurement.");
  draw_fact("halo", fmt::format("{:.0f}%", 100 * trial.halo_share()), "computed",
            "The share of the pixels that a block depends on which lie outside its tile.");
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  const float height = ImGui::GetItemRectSize().y;
  align_right(diagram);
  const std::string help =
      fmt::format("A block of {} threads writes a tile of {} pixels, and reads {} more on each side.",
                  to_text(trial.block), to_text(trial.footprint.tile), trial.footprint.halo.width);
  draw_tile_diagram(trial.footprint, trial.block, canvas("diagram", {diagram, height}, help));
}

const Trial* draw_block_map(const Study& study, Block in_use) {
  constexpr int kSides = kSweepSides.size();
  const Box box = canvas("map", {row_width(), em(12.5F)}, {});
  const ImVec2 cell{std::floor(box.size.x / (kSides + 1)), std::floor(box.size.y / (kSides + 1))};
  const auto cell_at = [&](int column, int row) {
    return Box{
        box.corner + ImVec2(cell.x * static_cast<float>(column + 1), cell.y * static_cast<float>(row + 1)),
        cell - ImVec2(2, 2)};
  };
  draw_text(cell_at(-1, -1).at(0.5F, 0.5F), "h \\ w", theme::kDim, {0.5F, 0.5F});
  for (int i = 0; i < kSides; ++i) {
    for (const Box& label : {cell_at(i, -1), cell_at(-1, i)})
      draw_text(label.at(0.5F, 0.5F), std::to_string(kSweepSides[i]), theme::kDim, {0.5F, 0.5F});
  }
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const Trial* best = study.best();
  const Trial* clicked = nullptr;
  for (int i = 0; i < std::ssize(study.trials); ++i) {
    const Trial& trial = study.trials[i];
    const Box square = cell_at(i % kSides, i / kSides);
    const bool ran = trial.refusal.empty() && best != nullptr;
    const float ratio = ran ? median_of(trial) / median_of(*best) : 0;
    // From the best to sixteen times that, on a logarithmic scale.
    const float heat = ran ? std::log2(ratio) / 2 : 0;
    const Color fill = heat < 1 ? blend(0x1F8F78, 0x7A6A2C, heat) : blend(0x7A6A2C, 0x7A2626, heat - 1);
    draw.AddRectFilled(square.corner, square.far_corner(), ink(ran ? fill : theme::kCard), 2);
    const std::string label = trial.measured.exact ? fmt::format("{:.{}f}", ratio, ratio < 10 ? 1 : 0) : "!";
    draw_text(square.at(0.5F, 0.5F), ran ? label : "×", ran ? theme::kText : theme::kDim, {0.5F, 0.5F});
    if (ran && trial.block == in_use)
      draw.AddRect(square.corner, square.far_corner(), ink(kWhite), 2.0F, ImDrawFlags_None, 2.0F);
    if (!ImGui::IsMouseHoveringRect(square.corner, square.far_corner())) continue;
    if (ran && ImGui::IsItemClicked()) clicked = &trial;
    tip(trial_details(trial, study));
  }
  paragraph("Time as a multiple of the best. × cannot run.");
  return clicked;
}

void draw_radius_plot(const Study& study) {
  constexpr std::array<Color, 7> kLines{0xF0625D, 0xF2B84B, 0xB08CF0, 0x62A8F5, 0x5CC8B0, 0xE6E8EC, 0xF08CC8};
  const Box box = canvas("plot", {row_width(), em(12)},
                         "Time against the radius, on a logarithmic scale. The dim line is the floor.");
  const Box plot{box.corner + ImVec2(em(3.75F), em(0.5F)), box.size - ImVec2(em(4.25F), em(1.75F))};
  const double low = std::floor(std::log10(study.floor.median));
  const double high = std::max(low + 1, std::ceil(std::log10(double{slowest_of(study)})));
  const int widest = std::max(1, study.trials.back().radius);
  const auto point = [&](int radius, double microseconds) {
    return plot.at(static_cast<float>(radius) / static_cast<float>(widest),
                   static_cast<float>(std::min(1.0, (high - std::log10(microseconds)) / (high - low))));
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  for (int decade = static_cast<int>(low); decade <= high; ++decade) {
    const double time = std::pow(10, decade);
    draw.AddLine(point(0, time), point(widest, time), ink(theme::kField));
    draw_text(point(0, time) - ImVec2(em(0.4F), 0),
              time < 1000 ? fmt::format("{} µs", time) : fmt::format("{} ms", time / 1000), theme::kDim,
              {1, 0.5F});
  }
  for (int quarter = 0; quarter <= 4; ++quarter) {
    draw_text(point(widest * quarter / 4, std::pow(10, low)) + ImVec2(0, em(0.2F)),
              std::to_string(widest * quarter / 4), theme::kDim, {0.5F, 0});
  }
  draw.AddLine(point(0, study.floor.median), point(widest, study.floor.median), ink(theme::kDim, 0.7F));

  // The variants come round in the same order at each radius.
  const auto variants =
      static_cast<std::size_t>(std::ranges::count(study.trials, study.trials.front().radius, &Trial::radius));
  for (std::size_t variant = 0; variant < variants; ++variant) {
    std::vector<ImVec2> points;
    for (std::size_t i = variant; i < study.trials.size(); i += variants) {
      if (study.trials[i].measured.exact)
        points.push_back(point(study.trials[i].radius, median_of(study.trials[i])));
    }
    const Color color = kLines[variant % kLines.size()];
    draw.AddPolyline(points.data(), static_cast<int>(points.size()), ink(color), 0, em(0.125F));
    if (variant % 3 != 0) ImGui::SameLine(box.size.x * static_cast<float>(variant % 3) / 3);
    text(fitted(std::string(study.trials[variant].variant->name), box.size.x / 3), color);
  }
}

}  // namespace halotone::ui
