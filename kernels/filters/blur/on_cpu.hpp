#pragma once

#include "kernels/chain/filter.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

PassFunction blur_on_cpu(const Pass& pass, Store& store);

}  // namespace halotone
