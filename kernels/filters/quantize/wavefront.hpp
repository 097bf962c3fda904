#pragma once

#include "kernels/cuda/workspace.hpp"
#include "kernels/match/diffusion.hpp"

namespace halotone::cuda {

ImageFunction prepare_wavefront(const Pass& pass, const Diffusion& shares, Workspace& workspace);

}  // namespace halotone::cuda
