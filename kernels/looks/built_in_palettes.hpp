#pragma once

#include <vector>

#include "kernels/chain/param.hpp"

namespace halotone {

/// By name.
const std::vector<NamedPalette>& built_in_palettes();

}  // namespace halotone
