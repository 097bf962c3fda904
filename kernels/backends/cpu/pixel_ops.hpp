#pragma once

#include "kernels/run/backend.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

/// The CPU's form of a list of operations: one trip through pictures of that layout, which is Gray or Bgr.
PassFunction prepare_on_cpu(const PixelOps& ops, Layout input, Store& store);

}  // namespace halotone
