#include "kernels/image/packing.hpp"

#include "kernels/image/conversion.hpp"

namespace halotone {
namespace {

YuvCoding yuv_coding(const ColorDescription& color, int depth) {
  const auto [red, blue] = luma_shares(color.matrix);
  const int top = (1 << depth) - 1;
  const double whole = static_cast<double>(top) / (1 << (depth - 8));
  const double luma = 32768.0 / 255 * (color.full_range ? whole : 219);
  const double chroma = 32768.0 / 255 * (color.full_range ? whole : 224) / 2;
  const int most = nearest_int(chroma);
  const int red_in_u = nearest_int(chroma * red / (1 - blue));
  const int blue_in_v = nearest_int(chroma * blue / (1 - red));
  return {.y = {nearest_int(luma * red), nearest_int(luma * (1 - red - blue)), nearest_int(luma * blue)},
          .u = {-red_in_u, red_in_u - most, most},
          .v = {most, blue_in_v - most, -blue_in_v},
          .black = color.full_range ? 0 : 16,
          .fraction = 23 - depth,
          .top = top};
}

}  // namespace

Packing packing_for(const Target& target, bool transparent) {
  const PixelFormat& pixels = target.format.pixels;
  Packing packing{.channels = {},
                  .model = pixels.model,
                  .size = target.format.size,
                  .depth = pixels.depth,
                  .shift = pixels.shift,
                  .chroma_shift_x = pixels.chroma_shift_x,
                  .chroma_shift_y = pixels.chroma_shift_y,
                  .yuv = yuv_coding(target.format.color, pixels.depth),
                  .lies_on_matte = transparent && !target.keeps_alpha(),
                  .matte = target.matte.value_or(0)};
  for (int channel = 0; channel < 4; ++channel) {
    const auto [plane, step, offset] = pixels.channels[channel];
    if (pixels.has_channel(channel))
      packing.channels[channel] = {{target.planes[plane].data + offset, target.planes[plane].pitch}, step};
  }
  return packing;
}

}  // namespace halotone
