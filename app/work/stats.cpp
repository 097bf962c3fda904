#include "app/work/stats.hpp"

#include <algorithm>

#include "app/json.hpp"

namespace halotone {

void Series::add(double value) {
  if (values_.size() < kKept) values_.emplace_back();
  values_[added_++ % kKept] = static_cast<float>(value);
}

std::vector<float> Series::latest(std::size_t count) const {
  std::vector<float> result;
  for (std::size_t i = added_ - std::min(count, values_.size()); i < added_; ++i)
    result.push_back(values_[i % kKept]);
  return result;
}

double Series::percentile(double share, std::size_t count) const {
  std::vector<float> values = latest(count);
  if (values.empty()) return 0;
  const auto place = values.begin() + std::min(std::ssize(values) - 1,
                                               static_cast<long>(share * static_cast<double>(values.size())));
  std::ranges::nth_element(values, place);
  return *place;
}

void RunStats::follow(const Plan& plan) {
  passes.clear();
  for (const Pass& pass : plan) passes.push_back({pass.name, std::string(pass.variant->name), pass.block});
}

void RunStats::add(const Timings& timings) {
  for (std::size_t i = 0; i < passes.size(); ++i) passes[i].microseconds.add(timings.passes[i]);
  upload.add(timings.upload);
  map.add(timings.map);
  download.add(timings.download);
}

std::string stats_json(const RunStats& stats) {
  Json passes = Json::array();
  for (const PassStats& pass : stats.passes) {
    passes.push_back({{"name", pass.name},
                      {"variant", pass.variant},
                      {"block", to_text(pass.block)},
                      {"median_us", rounded(pass.microseconds.median())}});
  }
  Json json{{"backend", stats.gpu ? "cuda" : "cpu"},
            {"gpu", stats.gpu ? Json(stats.gpu->name) : Json()},
            {"route", stats.route},
            {"frames", stats.frames},
            {"dropped", stats.dropped},
            {"damaged", stats.damaged},
            {"chain", stats.chain},
            {"block", to_text(stats.block)},
            {"passes", passes},
            {"upload_us", rounded(stats.upload.median())},
            {"map_us", rounded(stats.map.median())},
            {"download_us", rounded(stats.download.median())}};
  if (stats.latency_ms)
    json["latency_ms"] = {{"median", rounded(stats.latency_ms->median())},
                          {"p99", rounded(stats.latency_ms->percentile(0.99))}};
  return json_text(json);
}

}  // namespace halotone
