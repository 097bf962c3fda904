#include "kernels/run/pipeline.hpp"

#include <algorithm>

#include "kernels/base/host.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/chain/motion.hpp"

namespace halotone {

bool Pipeline::configure(const Chain& chain, const FrameFormat& source, const PlanOptions& options) {
  if (loaded_ && chain == chain_ && std::ranges::equal(chain, chain_, {}, &Stage::id, &Stage::id) &&
      source == plan_->source && options == options_)
    return false;
  auto plan = std::make_shared<const Plan>(make_plan(chain, source, options, limits_, plan_.get()));
  loaded_ = false;  // If loading fails, the backend holds no plan, and the next call must load one.
  backend_->load(plan);
  plan_ = std::move(plan);
  chain_ = chain;
  loaded_ = true;
  options_ = options;
  return true;
}

bool Pipeline::configure_for(const Chain& chain, const Frame& frame, const PlanOptions& options) {
  return moves(chain) ? configure(chain_at(chain, frame), frame.format, options)
                      : configure(chain, frame.format, options);
}

void Pipeline::submit(const Frame& frame, const Targets& targets, Continuity step) {
  const HangGuard guard(runs_kernel(chain_));
  backend_->submit(frame, targets, step);
}

Timings Pipeline::collect() {
  const HangGuard guard(runs_kernel(chain_));
  return backend_->collect();
}

Timings Pipeline::run(const Frame& frame, const Targets& targets, Continuity step) {
  submit(frame, targets, step);
  return collect();
}

}  // namespace halotone
