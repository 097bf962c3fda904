#pragma once

#include <memory>

#include "kernels/run/backend.hpp"

namespace halotone {

/// A backend and the plan that it runs. Pipelines share nothing, so several can run at once.
class Pipeline {
 public:
  explicit Pipeline(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {
    if (const std::optional<Gpu> gpu = backend_->gpu()) limits_ = gpu->limits;
  }

  /// Plans again if anything differs from the last call, and returns whether it did. A chain that cannot
  /// run throws, and leaves the old plan in place.
  bool configure(const Chain& chain, const FrameFormat& source, const PlanOptions& options);
  /// The same, with the numbers that move as they are on that frame.
  bool configure_for(const Chain& chain, const Frame& frame, const PlanOptions& options);

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] Size output_size() const { return plan_->output().size; }

  [[nodiscard]] Layout bgra_layout() const { return {output_size(), Format::Bgra}; }

  Backend& backend() { return *backend_; }

  /// As a Backend's, for frames in flight together.
  void submit(const Frame& frame, const Targets& targets, Continuity step);
  Timings collect();

  /// Runs one frame to its end.
  Timings run(const Frame& frame, const Targets& targets, Continuity step = Continuity::Next);

 private:
  std::unique_ptr<Backend> backend_;
  Chain chain_;
  std::optional<GpuLimits> limits_;
  bool loaded_ = false;
  PlanOptions options_;
  std::shared_ptr<const Plan> plan_ = std::make_shared<Plan>();
};

}  // namespace halotone
