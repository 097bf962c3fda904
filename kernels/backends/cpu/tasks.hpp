#pragma once

// The CPU's form of each task that is no filter's.

#include "kernels/plan/plan.hpp"

namespace halotone {

PassFunction prepare_on_cpu(const task::Convert& convert);
PassFunction prepare_on_cpu(const task::Resample& resample);
PassFunction prepare_on_cpu(const task::Turn& turn);
PassFunction prepare_on_cpu(const task::Enlarge& enlarge);
PassFunction prepare_on_cpu(AlphaOp step);

}  // namespace halotone
