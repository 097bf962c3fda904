#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/filters/blend/blend.hpp"

namespace halotone::cuda {
namespace {

__global__ void HALOTONE_ANY_BLOCK blend_kernel(ConstImageView over, ConstImageView under,
                                                ConstImageView mask, ImageView out, Blend blend) {
  const int x = 4 * grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  const RawQuad raw_over = load_raw(over, x, y);
  const RawQuad raw_under = load_raw(under, x, y);
  Word levels = ~0U;
  if (mask.data != nullptr)
    levels = mask.format == Format::Gray ? load_raw(mask, x, y).a : luma_plane(load_raw(mask, x, y));
  const Quad upper = unpack(raw_over, over.format);
  Quad quad = unpack(raw_under, under.format);
  Rgb results[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) results[i] = channels_of(upper.pixel[i]);
  if (blend.mode != BlendMode::Normal) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const Rgb lower = channels_of(quad.pixel[i]);
      results[i] = {blended(blend.mode, lower.r, results[i].r), blended(blend.mode, lower.g, results[i].g),
                    blended(blend.mode, lower.b, results[i].b)};
    }
  }
#pragma unroll
  for (int i = 0; i < 4; ++i)
    quad.pixel[i] = pack(
        mixed(channels_of(quad.pixel[i]), results[i], blend.share(static_cast<int>(levels >> 8 * i & 255))));
  store_quad(out, x, y, quad);
}

}  // namespace

PassFunction blend_launcher(const Pass& pass, Workspace& workspace) {
  return [&workspace, shape = tiled(pass, workspace), blend = blend_of(pass.stage())](const PassInputs& in,
                                                                                      ImageView out) {
    launch(workspace, blend_kernel, shape, in.first, in.second, in.third, out, blend);
  };
}

}  // namespace halotone::cuda
