// The benchmark's and the Lab's results as tables, JSON and CSV.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/base/json.hpp"
#include "app/bench/study.hpp"
#include "app/bench/suite.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

Json card_json(const std::optional<Gpu>& gpu) {
  return {{"gpu", gpu ? Json(gpu->name) : Json()}, {"driver", gpu ? Json(gpu->driver) : Json()}};
}

Json median_json(const std::optional<Spread>& time) { return time ? Json(rounded(time->median)) : Json(); }

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  std::string text = value.get<std::string>();
  // A spreadsheet would run a cell that starts like a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  return in_quotes(text);
}

/// A row for each of `document[list]`, each led by the document's other fields.
std::string csv_text(Json document, const char* list) {
  const Json rows = std::move(document[list]);
  document.erase(list);
  std::string text;
  for (const Json& row : rows) {
    Json cells = document;
    cells.update(row);
    if (text.empty()) text = join(cells.items(), ",", [](const auto& cell) { return cell.key(); }) + "\n";
    text += join(cells, ",", csv_cell) + "\n";
  }
  return text;
}

Json trial_json(const Trial& trial, const Study& study) {
  const bool ran = trial.refusal.empty();
  const auto if_ran = [ran](const Json& value) { return ran ? value : Json(); };
  const auto& [exact, time, facts] = trial.measured;
  return {{"variant", trial.variant->name},
          {"block", to_text(trial.block)},
          {"k", trial.radius},
          {"refusal", ran ? Json() : Json(trial.refusal)},
          {"exact", if_ran(exact)},
          {"median_us", if_ran(rounded(time.median))},
          {"min_us", if_ran(rounded(time.low))},
          {"max_us", if_ran(rounded(time.high))},
          {"gb_per_s", if_ran(rounded(study.gigabytes_a_second(time)))},
          {"registers", if_ran(facts.registers)},
          {"shared_bytes", if_ran(facts.shared_bytes)},
          {"occupancy", if_ran(rounded(facts.occupancy))},
          {"halo_share", if_ran(rounded(trial.halo_share()))},
          {"spill_bytes", if_ran(facts.spill_bytes)}};
}

Json study_document(const Study& study) {
  Json json = card_json(study.gpu);
  json.update({{"stage", study.stage},
               {"size", to_text(study.size)},
               {"floor_us", rounded(study.floor.median)},
               {"trials", Json::array()}});
  for (const Trial& trial : study.trials) json["trials"].push_back(trial_json(trial, study));
  return json;
}

std::string baseline_text(const BaselineResult& baseline) {
  std::string text = baseline.time ? fmt::format("{}: off by {:.2f}, at most {}", baseline.form,
                                                 baseline.mean_error, baseline.max_error)
                                   : "";
  for (const std::string& form : baseline.left_out) text += fmt::format("\n    left out: {}", form);
  return text;
}

Json row_json(const BenchRow& row) {
  const auto if_timed = [&](const Json& value) { return row.baseline.time ? value : Json(); };
  return {{"group", row.group},
          {"name", row.name},
          {"backend", row.backend},
          {"size", to_text(row.size)},
          {"k", row.radius ? Json(*row.radius) : Json()},
          {"exact", row.exact ? Json(*row.exact) : Json()},
          {"median_us", rounded(row.time.median)},
          {"min_us", rounded(row.time.low)},
          {"max_us", rounded(row.time.high)},
          {"gb_per_s", row.bytes > 0 ? Json(rounded(row.gigabytes_a_second())) : Json()},
          {"floor_us", median_json(row.floor)},
          {"peer_us", median_json(row.baseline.time)},
          {"peer_form", if_timed(row.baseline.form)},
          {"peer_mean_error", if_timed(rounded(row.baseline.mean_error))},
          {"peer_max_error", if_timed(row.baseline.max_error)}};
}

Json report_document(const BenchReport& report) {
  Json json = card_json(report.gpu);
  json.update({{"picture", report.picture},
               {"peer", report.baseline.empty() ? Json() : Json(report.baseline)},
               {"rows", Json::array()}});
  for (const BenchRow& row : report.rows) json["rows"].push_back(row_json(row));
  return json;
}

std::string spread_text(const Spread& time) {
  return fmt::format("{:.0f}%", 100 * (time.high - time.low) / time.median);
}
const char* check_text(bool exact) { return exact ? "equal" : "WRONG"; }

constexpr const char* kRowLayout = "{:<36} {:>9} {:>9} {:>6} {:>6} {:>7} {:>14} {:<5}  {}\n";

}  // namespace

std::string study_json(const Study& study) { return json_text(study_document(study)); }
std::string study_csv(const Study& study) { return csv_text(study_document(study), "trials"); }
std::string report_json(const BenchReport& report) { return json_text(report_document(report)); }
std::string report_csv(const BenchReport& report) { return csv_text(report_document(report), "rows"); }

std::string study_table(const Study& study) {
  constexpr const char* kLayout =
      "{:<16} {:>8} {:>3} {:>9} {:>6} {:>6} {:>7} {:>5} {:>6} {:>7} {:>9} {:>5} {}\n";
  std::string text = fmt::format("{} at {} on {}. The floor is {:.1f} us.\n", excerpt(study.stage),
                                 to_text(study.size), study.gpu.name, study.floor.median);
  text += fmt::format(kLayout, "variant", "block", "k", "us", "spread", "GB/s", "x floor", "regs", "spills",
                      "shared", "occupancy", "halo", "check");
  for (const Trial& trial : study.trials) {
    if (!trial.refusal.empty()) {
      text += fmt::format("{:<16} {:>8} {:>3}   cannot run: {}\n", trial.variant->name, to_text(trial.block),
                          trial.radius, trial.refusal);
      continue;
    }
    const auto& [exact, time, facts] = trial.measured;
    text += fmt::format(kLayout, trial.variant->name, to_text(trial.block), trial.radius,
                        fmt::format("{:.1f}", time.median), spread_text(time),
                        std::lround(study.gigabytes_a_second(time)),
                        fmt::format("{:.2f}", time.median / study.floor.median), facts.registers,
                        facts.spill_bytes, facts.shared_bytes, fmt::format("{:.0f}%", 100 * facts.occupancy),
                        fmt::format("{:.0f}%", 100 * trial.halo_share()), check_text(exact));
  }
  return text;
}

std::string row_heading(const std::string& baseline) {
  return fmt::format(kRowLayout, "work", "size", "us", "spread", "GB/s", "x floor",
                     baseline.empty() ? "" : baseline + " us", "check",
                     baseline.empty() ? "" : "its fastest form, in levels from the CPU");
}

std::string row_line(const BenchRow& row) {
  const double median = row.time.median;
  const std::optional<Spread>& peer = row.baseline.time;
  return fmt::format(kRowLayout, row.name, to_text(row.size), fmt::format("{:.1f}", median),
                     spread_text(row.time),
                     row.bytes > 0 ? fmt::format("{:.0f}", row.gigabytes_a_second()) : "",
                     row.floor ? fmt::format("{:.2f}", median / row.floor->median) : "",
                     peer ? fmt::format("{:.0f} ({:.1f}x)", peer->median, peer->median / median) : "",
                     row.exact ? check_text(*row.exact) : "", baseline_text(row.baseline));
}

}  // namespace halotone
