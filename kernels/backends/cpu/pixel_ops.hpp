#pragma once

#include "kernels/chain/backend.hpp"
#include "kernels/chain/table_cache.hpp"

namespace halotone {

/// The CPU's form of one operation. It keeps references into `tables`.
PassFunction prepare_on_cpu(const PixelOp& op, TableCache& tables);

}  // namespace halotone
