#pragma once

#include "kernels/chain/filter.hpp"

namespace halotone {

op::Mask mask_op(const Stage& stage);

namespace cuda {
Launcher multiply_direct_launcher, multiply_shared_launcher;
}  // namespace cuda

}  // namespace halotone
