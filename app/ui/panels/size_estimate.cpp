#include "app/ui/panels/size_estimate.hpp"

#include "app/session/size_limit.hpp"
#include "kernels/base/clock.hpp"

namespace halotone::ui {

std::optional<std::int64_t> SizeEstimate::bytes(Job job, TimeRange range) {
  constexpr double kSettling = 0.5;
  job.output.most_bytes = 0;
  if (const std::string command = render_command(job); std::exchange(command_, command) != command) {
    worker_.cancel();
    changed_at_ = now();
    started_ = false;
    bytes_.reset();
  }
  if (worker_.collect() && started_) bytes_ = worker_.news().value_or(0).value_or(0);
  if (started_ || worker_.busy() || now() - changed_at_ < kSettling) return bytes_;
  started_ = true;
  worker_.start([job, range, gpu = gpu_](const auto& report) {
    try {
      report(estimate_bytes(job, range, gpu, [&](const Progress&) { return report(std::nullopt); }));
    } catch (const std::exception&) {
      report(0);  // The export itself will say why.
    }
  });
  return bytes_;
}

}  // namespace halotone::ui
