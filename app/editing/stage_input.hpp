#pragma once

#include <optional>

#include "kernels/chain/filter.hpp"

namespace halotone {

/// The picture as it reaches the stage at that place, Gray or Bgr. The CPU makes it, unless one of the user's
/// effects comes before, which takes the GPU.
Image stage_input(const Chain& chain, int place, ConstImageView source, const std::optional<Gpu>& gpu);

}  // namespace halotone
