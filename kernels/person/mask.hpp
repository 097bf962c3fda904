#pragma once

// From the source to the network's input, and from its output to a mask that holds still.

#include "kernels/image/sampling.hpp"
#include "kernels/person/network.hpp"
#include "kernels/plan/plan.hpp"

namespace halotone {
namespace person {

inline constexpr int kMaskWidth = 256;
inline constexpr int kMaskHeight = 144;
inline constexpr int kShrunkWidth = 2 * kMaskWidth;
inline constexpr int kShrunkHeight = 2 * kMaskHeight;

/// Reads the source, and writes the small copy.
extern const Helper kShrink;

/// Reads the small copy, and writes the mask.
extern const Helper kMask;

/// The mean of four pixels spread over the cell, at the same cost for any source.
HALOTONE_PORTABLE Color shrunk_pixel(const ConstImageView& source, const int (&columns)[2],
                                     const int (&rows)[2]) {
  Rgb sum{};
  for (const int y : rows) {
    for (const int x : columns) sum = sum + channels_of(source.get(x, y));
  }
  return pack(shift_rounded(sum, 2));
}

HALOTONE_PORTABLE void set_input(const ConstImageView& shrunk, const Tensor& input, int* memory, int x,
                                 int y) {
  Rgb sum{};
  for (int corner = 0; corner < 4; ++corner)
    sum = sum + channels_of(shrunk.get(2 * x + corner % 2, 2 * y + corner / 2));
  const Rgb scaled = shift_rounded(sum * 257, 9);  // 4 * 255 becomes kOne.
  const int place = y * kMaskWidth + x;
  memory[input.at(0, place)] = scaled.r;
  memory[input.at(1, place)] = scaled.g;
  memory[input.at(2, place)] = scaled.b;
}

/// How much of the network's answer counts, in 1/256: none where it covers under 0.4% of the picture, and all
/// from 1.2%. Such specks are never a person.
HALOTONE_PORTABLE int presence(const Tensor& coverage, const int* memory) {
  const int* means = memory + coverage.start;
  return clamped(16 * (means[0] + means[1] + means[2] + means[3] - 8), 0, 256);
}

/// The mask as it is remembered: 1 to 4097, and 0 for no past.
using Settled = std::uint16_t;

/// A small change is noise, and is followed slowly. A large one is motion, and is followed in the same frame.
HALOTONE_PORTABLE Settled settled(const Tensor& output, const int* memory, int counted, Settled last, int x,
                                  int y) {
  const int chance = memory[output.at(2 * (y & 1) + (x & 1), y / 2 * output.width + x / 2)];
  const int now = 1 + (chance * counted >> 5);
  if (last == 0) return static_cast<Settled>(now);
  const int change = now > last ? now - last : last - now;
  return static_cast<Settled>(mixed(last, now, clamped(38 + (change * change >> 13), 0, 256)));
}

HALOTONE_PORTABLE std::uint8_t level_of(Settled mask) {
  return static_cast<std::uint8_t>(((mask - 1) * 255 + 2048) >> 12);
}

}  // namespace person

namespace cuda {
Launcher shrink_launcher, person_launcher;
}  // namespace cuda

}  // namespace halotone
