#include "kernels/device/launch.cuh"
#include "kernels/filters/cells/gpu_renderer.cuh"
#include "kernels/filters/outline/outline.hpp"

namespace halotone::cuda {
namespace {

__global__ void HALOTONE_ANY_BLOCK outline_direct(ConstImageView in, ImageView out, Outline outline) {
  const int x = grid_x();
  const int y = grid_y();
  if (!in.contains(x, y)) return;
  out.set(x, y,
          outline(in.get(x, y), x, y, in, [&](int column, int row) { return luma(in.get(column, row)); }));
}

}  // namespace

PassFunction outline_launcher(const Pass& pass, Workspace& workspace) {
  return single_launch(pass, workspace, outline_direct, Outline(pass.stage()));
}

PassFunction single_outline_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<SingleOutline>(pass, workspace);
}

}  // namespace halotone::cuda
