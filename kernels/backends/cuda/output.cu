// The kernels that enlarge a finished picture, and that work on its alpha.

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/image/alpha.hpp"

namespace halotone::cuda {
namespace {

__global__ void HALOTONE_ANY_BLOCK enlarge_kernel(ConstImageView in, ImageView out, int cell) {
  const int x = 4 * grid_x();
  const int top = kRowsPerThread * grid_y();
  if (!out.contains(x, top)) return;
  for (int y = top; y < min(top + kRowsPerThread, out.height); ++y) {
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) quad.pixel[i] = in.get(min((x + i) / cell, in.width - 1), y / cell);
    store_quad(out, x, y, quad);
  }
}

__global__ void HALOTONE_ANY_BLOCK alpha_kernel(ConstImageView color, ConstImageView alpha, ImageView out,
                                                AlphaOp step) {
  if (out.contains(grid_x(), grid_y())) apply_alpha_op(step, color, alpha, out, grid_x(), grid_y());
}

}  // namespace

PassFunction prepare_task(const task::Enlarge& enlarge, const Pass& pass, Workspace& workspace) {
  return single_launch(pass, workspace, enlarge_kernel, enlarge.times);
}

PassFunction prepare_task(AlphaOp step, const Pass& pass, Workspace& workspace) {
  const LaunchShape shape = covering(pass.output.size, pass.block);
  return [=, &workspace](const PassInputs& in, ImageView out) {
    launch(workspace, alpha_kernel, shape, in.first, in.second, out, step);
  };
}

}  // namespace halotone::cuda
