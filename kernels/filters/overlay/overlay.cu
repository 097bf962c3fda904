#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/filters/overlay/overlay.hpp"

namespace halotone::cuda {
namespace {

__global__ void HALOTONE_ANY_BLOCK overlay_kernel(ConstImageView in, ImageView out, PlacedLogo logo) {
  const int x = 4 * grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  Quad quad = unpack(load_raw(in, x, y), in.format);
#pragma unroll
  for (int i = 0; i < 4; ++i) quad.pixel[i] = logo.over(quad.pixel[i], x + i, y);
  store_quad(out, x, y, quad);
}

}  // namespace

PassFunction overlay_launcher(const Pass& pass, Workspace& workspace) {
  return [&workspace, shape = tiled(pass, workspace), logo = place_logo(pass, workspace)](
             ConstImageView in, ImageView out) { launch(workspace, overlay_kernel, shape, in, out, logo); };
}

}  // namespace halotone::cuda
