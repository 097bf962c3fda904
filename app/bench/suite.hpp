#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/bench/gpu_bench.hpp"

namespace halotone {

struct BenchRow {
  std::string group;
  std::string name;
  std::string backend = "cuda";
  Size size;
  std::optional<int> radius;
  Spread time;
  std::optional<bool> exact;  ///< Whether the result equalled the CPU's. Nothing for work with no picture.
  std::optional<Spread> floor;
  BaselineResult baseline;
  std::size_t bytes = 0;

  [[nodiscard]] double gigabytes_a_second() const { return static_cast<double>(bytes) / time.median / 1e3; }
};

struct BenchReport {
  std::optional<Gpu> gpu;
  std::string picture;
  std::string baseline;
  std::vector<BenchRow> rows;
};

/// The standard rows, on `picture` scaled to each row's size. With no GPU, only the CPU's. `baseline` may be
/// null.
void run_suite(ConstImageView picture, const std::optional<Gpu>& gpu, Baseline* baseline,
               const std::function<void(const BenchRow&)>& on_row);

std::string row_heading(const std::string& baseline);
std::string row_line(const BenchRow& row);
std::string report_json(const BenchReport& report);
std::string report_csv(const BenchReport& report);

}  // namespace halotone
