#include "app/session/stats.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "kernels/base/clock.hpp"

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
  // A value that moves leaves the passes as they are, and their times go on.
  if (std::ranges::equal(passes, plan.passes, [](const auto& timed, const Pass& pass) {
        return timed.name == pass.name && timed.variant == pass.variant->name && timed.block == pass.block;
      }))
    return;
  passes.clear();
  for (const Pass& pass : plan.passes)
    passes.push_back({pass.name, std::string(pass.variant->name), pass.block});
}

void RunStats::add(const Timings& timings) {
  for (std::size_t i = 0; i < passes.size() && passes.size() == timings.passes.size(); ++i)
    passes[i].microseconds.add(timings.passes[i]);
  for (std::size_t i = 0; i < passes.size() && passes.size() == timings.counts.size(); ++i)
    passes[i].faces = timings.counts[i];
  upload.add(timings.upload);
  unpack.add(timings.unpack);
  map.add(timings.map);
  download.add(timings.download);
}

void RunStats::count_frame(double decode_us) {
  constexpr double kSpan = 0.25;  // Some systems count CPU time in hundredths of a second.
  ++frames;
  decode.add(decode_us);
  if (now() - span.time < kSpan) return;
  const double cpu = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  if (span.frames > 0) cpu_ms.add(1000 * (cpu - span.cpu) / (frames - span.frames));
  span = {now(), cpu, frames};
}

void BatchStats::add(const std::string& source, const std::string& output, const RunStats& run) {
  const RunStats before = std::exchange(whole, run);
  whole.frames += before.frames;
  whole.damaged += before.damaged;
  whole.frames_written += before.frames_written;
  whole.bytes_written += before.bytes_written;
  files.push_back({source, output, run.decoder, run.frames_written, run.bytes_written, ""});
}

}  // namespace halotone
