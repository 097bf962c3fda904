// The no-reuse lesson. The last step, `vectorized`, is pixel_kernel in kernels/filters/per_pixel/program.cu:
// with nothing to reuse, the only gain left is to move the same bytes in fewer, wider instructions.

#include "kernels/device/launch.cuh"
#include "kernels/filters/multiply/multiply.hpp"
#include "kernels/filters/per_pixel/program.cuh"

namespace halotone::cuda {
namespace {

__global__ void HALOTONE_ANY_BLOCK multiply_direct(ConstImageView in, ImageView out, ConstImageView mask) {
  const int x = grid_x();
  const int y = grid_y();
  if (in.contains(x, y)) out.set(x, y, multiplied(in.get(x, y), mask.get(x, y)));
}

/// The mistake: tiling as for a matrix product. There each value is used by a whole row of threads. Here it
/// is used by one, so the same bytes come from global memory, and the tiles and the barrier are extra.
__global__ void HALOTONE_ANY_BLOCK multiply_shared(ConstImageView in, ImageView out, ConstImageView mask) {
  auto* picture_tile = shared_memory<Color>();
  Color* mask_tile = picture_tile + block_threads();
  const int x = grid_x();
  const int y = grid_y();
  if (in.contains(x, y)) {
    picture_tile[thread_rank()] = in.get(x, y);
    mask_tile[thread_rank()] = mask.get(x, y);
  }
  __syncthreads();
  if (in.contains(x, y)) out.set(x, y, multiplied(picture_tile[thread_rank()], mask_tile[thread_rank()]));
}

ConstImageView upload_mask(const Pass& pass, Workspace& workspace) {
  op::Mask mask = mask_op(pass.stage());
  mask.owner = pass.owner;
  return draw_mask(mask, pass.input.size, workspace);
}

}  // namespace

PassFunction multiply_direct_launcher(const Pass& pass, Workspace& workspace) {
  return single_launch(pass, workspace, multiply_direct, upload_mask(pass, workspace));
}

PassFunction multiply_shared_launcher(const Pass& pass, Workspace& workspace) {
  return single_launch(pass, workspace, multiply_shared, upload_mask(pass, workspace));
}

}  // namespace halotone::cuda
