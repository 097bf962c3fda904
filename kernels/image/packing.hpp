// From a result's colours to a target's samples, on both backends.

#pragma once

#include "kernels/image/alpha.hpp"
#include "kernels/image/target.hpp"

namespace halotone {

/// Weights are in 1/32768 of an 8-bit step. Each chroma row sums to zero, so gray has no colour at all.
struct YuvCoding {
  Rgb y, u, v;
  int black;     ///< 16 in video range, or 0.
  int fraction;  ///< The bits of a sum that lie below a sample's.
  int top;       ///< The largest sample.

  [[nodiscard]] HALOTONE_PORTABLE int luma(Rgb pixel) const {
    return (dot(pixel, y) + (black << 15) + (1 << (fraction - 1))) >> fraction;
  }

  /// From the sum of four pixels, with `u` or `v` as the weights. Full range can pass the top by a half.
  [[nodiscard]] HALOTONE_PORTABLE int chroma(Rgb sum, Rgb weights) const {
    const int sample = (dot(sum, weights) + (128 << 17) + (2 << fraction)) >> (fraction + 2);
    return sample < top ? sample : top;
  }
};

struct PackedChannel {
  TargetPlane plane;  ///< From its first sample. With no data for a channel that the target lacks.
  int step;
};

struct Packing {
  PackedChannel channels[4];
  PixelFormat::Model model;
  Size size;
  int depth, shift;
  int chroma_shift_x, chroma_shift_y;
  YuvCoding yuv;
  bool lies_on_matte;
  Color matte;

  /// A Bgra pixel as the target shows it.
  [[nodiscard]] HALOTONE_PORTABLE std::uint32_t shown(std::uint32_t pixel) const {
    return lies_on_matte ? on_matte(pixel, matte) | kOpaque : pixel;
  }

  /// A byte of gray, red, green, blue or alpha, at the target's depth.
  [[nodiscard]] HALOTONE_PORTABLE int deepened(int level) const { return level * 257 >> (16 - depth); }

  HALOTONE_PORTABLE void store(int channel, int x, int y, int sample) const {
    std::uint8_t* place = channels[channel].plane.row(y) + x * channels[channel].step;
    place[0] = static_cast<std::uint8_t>(sample << shift);
    if (depth > 8) place[1] = static_cast<std::uint8_t>(sample << shift >> 8);
  }
};

/// `transparent` is whether the result may be.
Packing packing_for(const Target& target, bool transparent);

/// Four times the mean colour of four Bgra pixels. They are weighed by alpha, so that hidden ones tint no
/// edge.
HALOTONE_PORTABLE Rgb weighed_sum(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
  if ((a & b & c & d) >= kOpaque) return channels_of(a) + channels_of(b) + channels_of(c) + channels_of(d);
  const auto weighed = [](std::uint32_t pixel) { return channels_of(pixel) * static_cast<int>(pixel >> 24); };
  const int weight = static_cast<int>((a >> 24) + (b >> 24) + (c >> 24) + (d >> 24));
  if (weight == 0) return {};
  const Rgb sum = (weighed(a) + weighed(b) + weighed(c) + weighed(d)) * 4 + weight / 2;
  return {sum.r / weight, sum.g / weight, sum.b / weight};
}

}  // namespace halotone
