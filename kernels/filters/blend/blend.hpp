#pragma once

#include "kernels/chain/filter.hpp"
#include "kernels/image/sampling.hpp"

namespace halotone {

/// In the order of the parameter's choices.
enum class BlendMode : std::uint8_t { Normal, Add, Screen, Multiply, Overlay, Lighten, Darken, Difference };

struct Blend {
  BlendMode mode;
  int amount;  ///< In 1/256.
  int flip;    ///< 255 to turn the mask inside out, or 0.

  /// How much of the upper picture shows where the mask has that level, in 1/256.
  [[nodiscard]] HALOTONE_PORTABLE int share(int mask) const {
    return (amount * share_of(mask ^ flip) + 128) >> 8;
  }
};

Blend blend_of(const Stage& stage);

/// One channel, at full strength.
HALOTONE_PORTABLE int blended(BlendMode mode, int under, int over) {
  switch (mode) {
    case BlendMode::Add:
      return clamped(under + over, 0, 255);
    case BlendMode::Screen:
      return under + over - byte_product(under, over);
    case BlendMode::Multiply:
      return byte_product(under, over);
    case BlendMode::Overlay:
      return under < 128 ? byte_product(2 * under, over) : 255 - byte_product(2 * (255 - under), 255 - over);
    case BlendMode::Lighten:
      return under > over ? under : over;
    case BlendMode::Darken:
      return under < over ? under : over;
    case BlendMode::Difference:
      return under > over ? under - over : over - under;
    default:
      return over;
  }
}

namespace cuda {
Launcher blend_launcher;
}  // namespace cuda

}  // namespace halotone
