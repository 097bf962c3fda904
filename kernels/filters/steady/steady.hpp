#pragma once

#include <cstdlib>

#include "kernels/image/color.hpp"

namespace halotone {

/// What `steady:mode=smooth` remembers of a pixel: its last colour, and in the fourth byte 128 plus its
/// drift, the recent mean of how far its gray lagged, in eighths of a level. Zero stands for no past.
using Eased = std::uint32_t;

HALOTONE_PORTABLE int ease_slope(int tolerance) { return 8192 / tolerance; }

/// Noise is small and does not last. So a pixel follows as far as its change is large, or has lasted, and
/// never jumps: neighbours that jump at different moments are what ripples.
HALOTONE_PORTABLE Eased eased(Color pixel, Eased last, int tolerance, int slope) {
  if (last == 0) return pixel | 0x80000000;
  const int drift = static_cast<int>(last >> 24) - 128;
  const Rgb change = channels_of(pixel) - channels_of(last);
  const int sudden = 4 * (most(abs(change.r), most(abs(change.g), abs(change.b))) - tolerance);
  const int lasting = abs(drift) - 2 * tolerance;
  const Rgb step = shift_rounded(change * clamped(most(sudden, lasting) * slope >> 8, 0, 256), 8);
  const int next_drift = clamped(drift - drift / 8 + luma(change - step), -127, 127);
  return pack(channels_of(last) + step) | static_cast<Eased>(next_drift + 128) << 24;
}

}  // namespace halotone
