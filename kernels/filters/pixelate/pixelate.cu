#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/filters/pixelate/pixelate.hpp"

namespace halotone::cuda {
namespace {

__global__ void HALOTONE_ANY_BLOCK pixelate_direct(ConstImageView in, ImageView out, int cell) {
  if (out.contains(grid_x(), grid_y())) out.set(grid_x(), grid_y(), cell_mean(in, grid_x(), grid_y(), cell));
}

/// The same sums from whole words. One dp4a adds a channel of four pixels, with a weight of zero for those of
/// another cell.
template <Format kFormat>
__global__ void HALOTONE_ANY_BLOCK pixelate_quads(ConstImageView in, ImageView out, int cell) {
  if (!out.contains(grid_x(), grid_y())) return;
  in.format = kFormat;
  const int left = grid_x() * cell;
  const int top = grid_y() * cell;
  const int right = min(left + cell, in.width);
  const int bottom = min(top + cell, in.height);
  const Word count = (right - left) * (bottom - top);
  Word sums[3] = {count / 2, count / 2, count / 2};
  for (int x = left & ~3; x < right; x += 4) {
    constexpr Word kOnes = 0x01010101;
    const Word inside = kOnes << 8 * max(left - x, 0) & kOnes >> 8 * max(x + 4 - right, 0);
#pragma unroll 4
    for (int y = top; y < bottom; ++y) {
      const RawQuad raw = load_raw(in, x, y);
      const PlanarQuad quad = kFormat == Format::Gray ? PlanarQuad{{raw.a, raw.a, raw.a}} : deinterleave(raw);
#pragma unroll
      for (int channel = 0; channel < 3; ++channel)
        sums[channel] = __dp4a(quad.plane[channel], inside, sums[channel]);
    }
  }
  out.set(grid_x(), grid_y(), sums[2] / count << 16 | sums[1] / count << 8 | sums[0] / count);
}

}  // namespace

PassFunction pixelate_launcher(const Pass& pass, Workspace& workspace) {
  return single_launch(pass, workspace, pixelate_direct, pass.stage().integer("cell"));
}

PassFunction pixelate_quads_launcher(const Pass& pass, Workspace& workspace) {
  return single_launch(
      pass, workspace,
      pass.input.format == Format::Gray ? pixelate_quads<Format::Gray> : pixelate_quads<Format::Bgr>,
      pass.stage().integer("cell"));
}

}  // namespace halotone::cuda
