#pragma once

// From a frame's samples to 8-bit colours. A chroma sample serves all the pixels that it covers. One matrix
// takes the samples to RGB, so nothing is rounded or clipped on the way. HDR and wide gamuts then go through
// a ToneMap.

#include <utility>

#include "kernels/image/frame.hpp"
#include "kernels/image/tone_map.hpp"

namespace halotone {

struct ColorMatrix {
  Rgb first, second, third;  ///< What each channel's sample adds to red, green and blue.
  Rgb offset;                ///< It holds the half that rounds.

  /// The part that pixels with the same chroma share.
  [[nodiscard]] HALOTONE_PORTABLE Rgb chroma(int u, int v) const { return second * u + third * v + offset; }

  /// The sums have 28 bits for white, of which `kBits` are kept.
  template <int kBits>
  [[nodiscard]] HALOTONE_PORTABLE Rgb unclamped(int y, Rgb shared) const {
    const Rgb sum = first * y + shared;
    return {sum.r >> (28 - kBits), sum.g >> (28 - kBits), sum.b >> (28 - kBits)};
  }

  template <int kBits>
  [[nodiscard]] HALOTONE_PORTABLE Rgb rgb(int y, Rgb shared) const {
    return clamped(unclamped<kBits>(y, shared), 0, (1 << kBits) - 1);
  }
};

/// Red's and blue's shares of luma.
std::pair<double, double> luma_shares(ColorDescription::Matrix matrix);

/// One channel of a frame.
struct ChannelSamples {
  const std::uint8_t* first;
  int pitch, step;
  int shift_x, shift_y;  ///< From a pixel's place to its sample's.
  int depth, shift;

  [[nodiscard]] HALOTONE_PORTABLE const std::uint8_t* row(int y) const {
    return first + static_cast<std::ptrdiff_t>(y >> shift_y) * pitch;
  }
  [[nodiscard]] HALOTONE_PORTABLE int of_word(int word) const { return word >> shift & ((1 << depth) - 1); }
  [[nodiscard]] HALOTONE_PORTABLE int at(int x, int y) const {
    const std::uint8_t* sample = row(y) + (x >> shift_x) * step;
    return depth > 8 ? of_word(*reinterpret_cast<const std::uint16_t*>(sample)) : *sample;
  }
};

/// The three that a ColorMatrix is given. For gray and for alpha they are one channel three times.
struct FrameSamples {
  ChannelSamples first, second, third;
};

FrameSamples samples_of(const Frame& frame, bool alpha);

struct Conversion {
  ColorMatrix matrix;                   ///< To 8 bits, or with a tone map to kToneBits.
  std::shared_ptr<const ToneMap> tone;  ///< Null if the matrix is all.
};

/// For the frame's colour, or its alpha.
Conversion conversion_for(const FrameFormat& format, bool alpha);

}  // namespace halotone
