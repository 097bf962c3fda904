#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

PassFunction blur_on_cpu(const Stage& stage);

}  // namespace halotone
