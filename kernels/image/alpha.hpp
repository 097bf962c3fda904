#pragma once

// Alpha is a Gray picture beside the colour one. Both are straight, but for the passes that mix pixels.

#include "kernels/image/image.hpp"

namespace halotone {

enum class AlphaOp : std::uint8_t {
  ClearHidden,    ///< Black where alpha is zero, so that no later stage can bring what was hidden to light.
  Premultiply,    ///< colour * alpha / 255, rounded.
  Unpremultiply,  ///< colour * 255 / alpha, rounded and at most 255.
  Attach,         ///< As ClearHidden, with alpha as the fourth byte.
};

HALOTONE_PORTABLE std::uint32_t alpha_op(AlphaOp step, Color color, int alpha) {
  if (alpha == 0) return 0;
  if (step == AlphaOp::Attach) return color | static_cast<std::uint32_t>(alpha) << 24;
  if (step == AlphaOp::ClearHidden || alpha == 255) return color;
  if (step == AlphaOp::Premultiply) return multiplied(color, gray_color(alpha));
  const Rgb scaled = channels_of(color) * 255 + alpha / 2;
  return pack_clamped({scaled.r / alpha, scaled.g / alpha, scaled.b / alpha});
}

HALOTONE_PORTABLE void apply_alpha_op(AlphaOp step, ConstImageView color, ConstImageView alpha, ImageView out,
                                      int x, int y) {
  const std::uint32_t pixel = alpha_op(step, color.get(x, y), alpha.row(y)[x]);
  if (step == AlphaOp::Attach) {
    reinterpret_cast<std::uint32_t*>(out.row(y))[x] = pixel;
  } else {
    out.set(x, y, pixel);
  }
}

/// A Bgra pixel over an opaque colour, rounded.
HALOTONE_PORTABLE Color on_matte(std::uint32_t pixel, Color matte) {
  const int alpha = static_cast<int>(pixel >> 24);
  if (alpha == 255) return pixel & kWhite;
  const Rgb sum = channels_of(pixel) * alpha + channels_of(matte) * (255 - alpha) + 127;
  return pack({sum.r / 255, sum.g / 255, sum.b / 255});
}

/// Makes a Bgra picture on the host opaque.
void lay_on_matte(ImageView picture, Color matte);

}  // namespace halotone
