#pragma once

#include "kernels/run/backend.hpp"
#include "kernels/run/table_cache.hpp"

namespace halotone {

/// The CPU's form of a list of operations: one trip through pictures of that layout, which is Gray or Bgr. It
/// keeps references into `tables`.
PassFunction prepare_on_cpu(const PixelOps& ops, Layout input, TableCache& tables);

}  // namespace halotone
