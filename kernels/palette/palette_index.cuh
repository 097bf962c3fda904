#pragma once

// A GPU's search: the answer for all 2^24 colours, a byte each, so that a pixel costs one load.
//
// Neighbouring pixels differ far more in brightness than in hue. So a cache line holds 32 brightnesses of
// four adjacent hues, and a warp's look-ups fall in half as many lines as they would in small cubes of
// colours.

#include "kernels/device/quad.cuh"
#include "kernels/device/workspace.hpp"
#include "kernels/palette/matcher.hpp"

namespace halotone::cuda {

struct PaletteIndex {
  static constexpr int kColors = 1 << 24;

  /// A colour's Nearest. For an ordered dither, its Darker and then its Lighter, which one load fetches.
  const std::uint8_t* answers;

  /// Ignores the colour's fourth byte.
  __device__ static Word place_of(Color color) {
    // Blue, green less blue, and red less green. The factor is odd, so no two colours give the same bytes.
    const Word skewed = color * -255U;
    // The differences' lowest bits go first, then blue, and then their upper seven.
    const Word upper = skewed & 0xFEFE00;
    const Word place = __dp4a(skewed, 4U | 1U << 8 | 2U << 16, 0U);
    return __dp2a_hi(65536U - 2, upper, __dp2a_lo((512U - 1) << 16, upper, place));
  }

  /// A search, by the rules that the index was built for.
  __device__ int operator()(Rule rule, Color color) const {
    if (rule == Rule::Nearest) return __ldg(answers + place_of(color));
    const int both = __ldg(reinterpret_cast<const std::uint16_t*>(answers) + place_of(color));
    return rule == Rule::Darker ? both & 255 : both >> 8;
  }

  /// Replaces the first `kWidth` colours of each quad with entries of `table`.
  template <int kWidth, int kQuads>
  __device__ void replace(Quad (&quads)[kQuads], const Color* table) const {
#pragma unroll
    for (int i = 0; i < kWidth * kQuads; ++i) {
      Color& pixel = quads[i / kWidth].pixel[i % kWidth];
      pixel = table[(*this)(Rule::Nearest, pixel)];
    }
  }
};

/// A Matcher on the GPU.
struct DeviceMatcher {
  const MatchTables* tables;
  const OklabTables* oklab;
  const std::uint16_t* thresholds;  ///< Null with no ordered dither.
};

DeviceMatcher upload_matcher(const Matcher& matcher, Workspace& workspace);

/// For Darker and Lighter if the matcher has an ordered dither, and otherwise for Nearest. It is built again
/// only if its answers change.
PaletteIndex palette_index(const Matcher& matcher, const DeviceMatcher& uploaded, Workspace& workspace);

}  // namespace halotone::cuda
