#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone::cuda {

Launcher background_launcher;

}  // namespace halotone::cuda
