#pragma once

// From HLG, PQ or a wide gamut to ordinary video: to light, into BT.709's primaries, and back to levels
// through a curve that leaves mid-tones alone and rolls highlights off.
//
// HLG is taken for a screen of 1,000 cd/m², with a system gamma of 1.2 on each channel. PQ's peak is the
// file's MaxCLL, or its mastering screen's, or 1,000. Light is scaled so that white is 203 cd/m², and
// converted to BT.709's primaries. Each channel is kept up to 0.65 of white. Above that, Reinhard's extended
// curve takes the peak to 1, so that white becomes 235. Then comes a gamma of 1/2.4. Wide-gamut SDR takes the
// same path with no roll-off, and comes back through its own curve. Linear light and gamma 2.8 come back
// through sRGB's.

#include <cstring>

#include "kernels/image/frame_format.hpp"

namespace halotone {

inline constexpr int kToneBits = 11;   ///< Of the levels that go in.
inline constexpr int kLightBits = 20;  ///< The brightest light is 2 to this power.

inline constexpr int kOctaveBits =
    8;  ///< The table of levels has 2 to this power entries for each doubling of light.

/// Where light is in the table of levels. A float holds such a number exactly, so this is only a quick way to
/// its leading bits.
HALOTONE_PORTABLE int octave_place(int light) {
  const auto real = static_cast<float>(clamped(light, 1, 1 << kLightBits));
  int bits = 0;
  std::memcpy(&bits, &real, sizeof bits);
  return (bits >> (23 - kOctaveBits)) - (127 << kOctaveBits);
}

/// A change of primaries, in 1/2048: how far each channel moves towards the next, and towards the one after
/// that.
struct GamutChange {
  Rgb next, last;
};

/// Small enough for a block's shared memory.
struct alignas(16) ToneMap {
  int light[1 << kToneBits];
  std::uint8_t level[(kLightBits << kOctaveBits) + 1];
  GamutChange gamut;

  /// `change` is `gamut`, which a kernel keeps in registers.
  [[nodiscard]] HALOTONE_PORTABLE Color map(Rgb levels, const GamutChange& change) const {
    const Rgb in{light[levels.r], light[levels.g], light[levels.b]};
    return pack(
        {level[octave_place(in.r + ((change.next.r * (in.g - in.r) + change.last.r * (in.b - in.r)) >> 11))],
         level[octave_place(in.g + ((change.next.g * (in.b - in.g) + change.last.g * (in.r - in.g)) >> 11))],
         level[octave_place(in.b +
                            ((change.next.b * (in.r - in.b) + change.last.b * (in.g - in.b)) >> 11))]});
  }
};

/// Null for ordinary colours, which need none.
std::shared_ptr<const ToneMap> tone_map_for(const ColorDescription& color);

}  // namespace halotone
