// The kernels that shape a finished picture for its targets.

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/image/yuv.hpp"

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

/// A thread takes one 2x2 square.
__global__ void yuv420_kernel(ConstImageView picture, ImageView yuv, Color matte) {
  const int x = 2 * grid_x();
  const int top = 2 * grid_y();
  if (!yuv.contains(x, top)) return;
  Rgb sum{};
  for (int y = top; y < top + 2; ++y) {
    const uint2 pair = reinterpret_cast<const uint2*>(picture.row(min(y, picture.height - 1)))[x / 2];
    const Rgb left = channels_of(on_matte(pair.x, matte));
    const Rgb right = x + 1 < picture.width ? channels_of(on_matte(pair.y, matte)) : left;
    reinterpret_cast<std::uint16_t*>(yuv.row(y))[x / 2] =
        static_cast<std::uint16_t>(bt709_y(left) | bt709_y(right) << 8);
    sum = sum + left + right;
  }
  yuv_plane(yuv, 1).row(top / 2)[x / 2] = static_cast<std::uint8_t>(bt709_u(sum));
  yuv_plane(yuv, 2).row(top / 2)[x / 2] = static_cast<std::uint8_t>(bt709_v(sum));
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

void launch_yuv420(ConstImageView picture, ImageView yuv, Color matte, Workspace& workspace) {
  launch(workspace, yuv420_kernel, covering(yuv.size(), {64, 4}, {2, 2}), picture, yuv, matte);
}

}  // namespace halotone::cuda
