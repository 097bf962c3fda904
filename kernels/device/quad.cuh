#pragma once

// Four adjacent pixels are a whole number of words in every format: one of gray, three of BGR, four of BGRA.
// The tuned kernels move nothing smaller. `x` is always a multiple of 4, and row padding covers the overhang.

#include "kernels/image/image.hpp"

namespace halotone::cuda {

using Word = std::uint32_t;

/// The pixels as memory holds them. Gray uses `a` alone.
struct RawQuad {
  Word a, b, c;
};

/// The pixels one by one.
struct Quad {
  Color pixel[4];
};

/// The pixels as a word of blue, one of green and one of red. Gray uses the first alone.
struct PlanarQuad {
  Word plane[3];
};

/// `pixels` points at a Gray or Bgr quad, in any memory.
__device__ inline RawQuad read_raw(const std::uint8_t* pixels, Format format) {
  const auto* words = reinterpret_cast<const Word*>(pixels);
  if (format == Format::Gray) return {words[0], 0, 0};
  return {words[0], words[1], words[2]};
}

__device__ inline RawQuad load_raw(const ConstImageView& image, int x, int y) {
  const auto* row = reinterpret_cast<const Word*>(image.row(y));
  if (image.format == Format::Gray) return {__ldg(row + (x >> 2)), 0, 0};
  const Word* words = row + 3 * (x >> 2);
  return {__ldg(words), __ldg(words + 1), __ldg(words + 2)};
}

__device__ inline Quad unpack(RawQuad raw, Format format) {
  if (format == Format::Gray) {
    return {{__byte_perm(raw.a, 0, 0x4000), __byte_perm(raw.a, 0, 0x4111), __byte_perm(raw.a, 0, 0x4222),
             __byte_perm(raw.a, 0, 0x4333)}};
  }
  return {{raw.a & kWhite, __byte_perm(raw.a, raw.b, 0x0543) & kWhite,
           __byte_perm(raw.b, raw.c, 0x0432) & kWhite, raw.c >> 8}};
}

/// Byte `which` of each of four words.
__device__ inline Word gather_bytes(Word a, Word b, Word c, Word d, int which) {
  const Word pair = 0x40 + 0x11 * which;
  return __byte_perm(__byte_perm(a, b, pair), __byte_perm(c, d, pair), 0x5410);
}

__device__ inline Word plane_of(const Quad& quad, int channel) {
  return gather_bytes(quad.pixel[0], quad.pixel[1], quad.pixel[2], quad.pixel[3], channel);
}

__device__ inline PlanarQuad deinterleave(RawQuad bgr) {
  return {{__byte_perm(__byte_perm(bgr.a, bgr.b, 0x0630), bgr.c, 0x5210),
           __byte_perm(__byte_perm(bgr.a, bgr.b, 0x0741), bgr.c, 0x6210),
           __byte_perm(__byte_perm(bgr.a, bgr.b, 0x0052), bgr.c, 0x7410)}};
}

// The luma weights doubled, which leaves the result in byte 2 of the sum with no shift.
inline constexpr Word kBlue2 = 2 * kLumaBlue;
inline constexpr Word kGreen2 = 2 * kLumaGreen;
inline constexpr Word kRed2 = 2 * kLumaRed;

/// A word whose byte 2 is the luma of the first three bytes of `pixel`.
__device__ inline Word luma_sum(Word pixel) {
  return __dp2a_hi(kRed2, pixel, __dp2a_lo(kBlue2 | kGreen2 << 16, pixel, 32768U));
}

/// Four lumas straight from packed BGR: the weights are shifted rather than the pixels.
__device__ inline Word luma_plane(RawQuad bgr) {
  const Word second = __dp2a_lo(kGreen2 | kRed2 << 16, bgr.b, __dp2a_hi(kBlue2 << 16, bgr.a, 32768U));
  const Word third = __dp2a_lo(kRed2, bgr.c, __dp2a_hi(kBlue2 | kGreen2 << 16, bgr.b, 32768U));
  const Word fourth = __dp2a_hi(kGreen2 | kRed2 << 16, bgr.c, __dp2a_lo(kBlue2 << 16, bgr.c, 32768U));
  return gather_bytes(luma_sum(bgr.a), second, third, fourth, 2);
}

__device__ inline RawQuad pack_bgr(const Quad& quad) {
  const Color* pixel = quad.pixel;
  return {__byte_perm(pixel[0], pixel[1], 0x4210), __byte_perm(pixel[1], pixel[2], 0x5421),
          __byte_perm(pixel[2], pixel[3], 0x6542)};
}

/// Ignores each pixel's fourth byte.
__device__ inline void write_quad(std::uint8_t* to, Format format, const Quad& quad) {
  const Color* pixel = quad.pixel;
  auto* words = reinterpret_cast<Word*>(to);
  if (format == Format::Bgra) {
    *reinterpret_cast<uint4*>(to) =
        make_uint4(pixel[0] | kOpaque, pixel[1] | kOpaque, pixel[2] | kOpaque, pixel[3] | kOpaque);
  } else if (format == Format::Gray) {
    words[0] = plane_of(quad, 0);
  } else {
    *reinterpret_cast<RawQuad*>(to) = pack_bgr(quad);
  }
}

__device__ inline void store_quad(const ImageView& image, int x, int y, const Quad& quad) {
  write_quad(image.row(y) + x * bytes_per_pixel(image.format), image.format, quad);
}

}  // namespace halotone::cuda
