#pragma once

// Each per-pixel operation on a GPU. While pixels are gray they are packed, four to the first word of their
// quad, which makes most operations a quarter of the work.

#include <type_traits>

#include "kernels/device/quad.cuh"
#include "kernels/device/workspace.hpp"
#include "kernels/filters/steady/steady.hpp"
#include "kernels/image/color_cube.hpp"
#include "kernels/palette/ordered_dither.hpp"
#include "kernels/palette/palette_index.cuh"
#include "kernels/run/remembered.hpp"

namespace halotone::cuda {

struct DeviceCube {
  CubePlaces places;
  const CubeEntry* entries;
  int side;
};

struct Instruction {
  enum class Code : std::uint8_t {
    Luma,
    Curve,
    Saturate,
    Mask,
    Shade,  ///< A gray mask.
    Hold,
    Ease,
    Grade,
    Nearest,
    Dither,
    GrayCurve,  ///< This and those after it take packed grays.
    GrayShade,
    GrayHold,
    Ramp,
    GrayDither,
  };

  Code code;
  bool packs, unpacks;          ///< What must first be done to gray pixels.
  int number;                   ///< A scale, a tolerance or an amount.
  int slope;                    ///< Ease's.
  const void* table;            ///< A curve, a ramp, a DeviceCube, MatchTables or a GrayDither.
  int pitch;                    ///< Of both pictures.
  const std::uint8_t* picture;  ///< A mask, or what was remembered, which is null for no past.
  std::uint8_t* next;           ///< What will be remembered.
  Remembered* past;             ///< On the host: where those two come from.
  PaletteIndex search;
  const std::uint16_t* thresholds;
};

/// For the first `kWidth` pixels of a quad: four, or one.
template <int kWidth>
struct Operations {
  template <class Function>
  __device__ static void each_pixel(const Function& apply) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) apply(i);
  }

  __device__ static Word gathered(const Quad& quad, int byte) {
    return kWidth == 1 ? byte_of(quad.pixel[0], byte) : plane_of(quad, byte);
  }

  /// Pictures are at most 1 GiB, so an offset fits 32 bits.
  template <class Byte>
  __device__ static Byte* at(Byte* picture, const Instruction& step, int pixel_bytes, int x, int y) {
    return picture + static_cast<unsigned>(y * step.pitch + x * pixel_bytes);
  }

  __device__ static Word load_grays(const Instruction& step, int x, int y) {
    const std::uint8_t* from = at(step.picture, step, 1, x, y);
    return kWidth == 1 ? __ldg(from) : __ldg(reinterpret_cast<const Word*>(from));
  }

  __device__ static Quad load_colors(const Instruction& step, int x, int y) {
    const ConstImageView row{at(step.picture, step, 3, x, y), 0, 0, 0, Format::Bgr};
    return kWidth == 1 ? Quad{{row.get(0, 0)}} : unpack(load_raw(row, 0, 0), Format::Bgr);
  }

  __device__ static void luma(Quad& quad) {
    each_pixel([&](int i) { quad.pixel[i] = luma_sum(quad.pixel[i]); });
    quad.pixel[0] = gathered(quad, 2);
  }

  /// `levels` is the step's table, or a copy in shared memory.
  __device__ static void curve(const std::uint8_t* __restrict__ levels, Quad& quad) {
    each_pixel([&](int i) {
      Color& pixel = quad.pixel[i];
      pixel = levels[byte_of(pixel, 0)] + 256 * levels[byte_of(pixel, 1)] + 65536 * levels[byte_of(pixel, 2)];
    });
  }

  __device__ static void gray_curve(const Instruction& step, Quad& quad) {
    const auto* levels = static_cast<const std::uint8_t*>(step.table);
    Word result = 0;
    each_pixel(
        [&](int i) { result += static_cast<Word>(__ldg(levels + byte_of(quad.pixel[0], i))) << 8 * i; });
    quad.pixel[0] = result;
  }

  __device__ static void ramp(const Instruction& step, Quad& quad) {
    const Word grays = quad.pixel[0];
    each_pixel(
        [&](int i) { quad.pixel[i] = __ldg(static_cast<const Color*>(step.table) + byte_of(grays, i)); });
  }

  /// `saturated` is byte 1 of v * scale + gray * (256 - scale) + 128, once that is clamped.
  __device__ static void saturate(const Instruction& step, Quad& quad) {
    const Word scale = step.number;
    const auto fitted = [](Word sum) {
      return static_cast<Word>(__vimin_s32_relu(static_cast<int>(sum), 65535));
    };
    each_pixel([&](int i) {
      Color& pixel = quad.pixel[i];
      const Word rest = (luma_sum(pixel) >> 16) * (256 - scale) + 128;
      const Word blue_green = __byte_perm(fitted(__dp2a_lo(scale, pixel, rest)),
                                          fitted(__dp2a_lo(scale << 16, pixel, rest)), 0x3351);
      pixel = __byte_perm(blue_green, fitted(__dp2a_hi(scale, pixel, rest)), 0x3510);
    });
  }

  __device__ static void mask(const Instruction& step, Quad& quad, int x, int y) {
    const Quad colors = load_colors(step, x, y);
    each_pixel([&](int i) { quad.pixel[i] = multiplied(quad.pixel[i], colors.pixel[i]); });
  }

  /// byte_product(v, m) is byte 2 of v * (257 m) + 128 * 257, and 257 m is m in both bytes of a half word. So
  /// a channel costs one dp2a.
  static constexpr Word kHalf = 128 * 257;

  __device__ static void shade(Word levels, Quad& quad) {
    each_pixel([&](int i) {
      const Word low = __byte_perm(levels, 0, 0x4400 + 0x11 * i);
      Color& pixel = quad.pixel[i];
      const Word blue_green =
          __byte_perm(__dp2a_lo(low, pixel, kHalf), __dp2a_lo(low << 16, pixel, kHalf), 0x3362);
      pixel = __byte_perm(blue_green, __dp2a_hi(low, pixel, kHalf), 0x3610);
    });
  }

  __device__ static void gray_shade(const Instruction& step, Quad& quad, int x, int y) {
    const Word levels = load_grays(step, x, y);
    const Word grays = quad.pixel[0];
    each_pixel([&](int i) {
      const Word factor = __byte_perm(levels, 0, i % 2 == 0 ? 0x4400 + 0x11 * i : 0x0044 + 0x1100 * i);
      quad.pixel[i] = i < 2 ? __dp2a_lo(factor, grays, kHalf) : __dp2a_hi(factor, grays, kHalf);
    });
    quad.pixel[0] = gathered(quad, 2);
  }

  /// All ones in each byte that has moved further than the tolerance.
  __device__ static Word moved(const Instruction& step, Word now, Word last) {
    return __vcmpgtu4(__vabsdiffu4(now, last), step.number * 0x01010101);
  }

  /// Every row is loaded before the first is stored, which might alias it.
  template <int kQuads>
  __device__ static void hold(const Instruction& step, Quad (&quads)[kQuads], int x,
                              const int (&rows)[kQuads]) {
    if (step.picture != nullptr) {
#pragma unroll
      for (int row = 0; row < kQuads; ++row) {
        const Quad last = load_colors(step, x, rows[row]);
        each_pixel([&](int i) {
          if (moved(step, quads[row].pixel[i], last.pixel[i]) == 0) quads[row].pixel[i] = last.pixel[i];
        });
      }
    }
#pragma unroll
    for (int row = 0; row < kQuads; ++row) {
      const ImageView to{at(step.next, step, 3, x, rows[row]), 0, 0, 0, Format::Bgr};
      kWidth == 1 ? to.set(0, 0, quads[row].pixel[0]) : write_quad(to.data, Format::Bgr, quads[row]);
    }
  }

  template <int kQuads>
  __device__ static void gray_hold(const Instruction& step, Quad (&quads)[kQuads], int x,
                                   const int (&rows)[kQuads]) {
    if (step.picture != nullptr) {
#pragma unroll
      for (int row = 0; row < kQuads; ++row) {
        Word& grays = quads[row].pixel[0];
        const Word last = load_grays(step, x, rows[row]);
        const Word taken = moved(step, grays, last);
        grays = (grays & taken) | (last & ~taken);
      }
    }
    using Grays = std::conditional_t<kWidth == 1, std::uint8_t, Word>;
#pragma unroll
    for (int row = 0; row < kQuads; ++row)
      *reinterpret_cast<Grays*>(at(step.next, step, 1, x, rows[row])) =
          static_cast<Grays>(quads[row].pixel[0]);
  }

  /// Calls `apply` with each pixel's number and the pixel. They rotate through one register, so that a long
  /// body is compiled once rather than four times.
  template <class Function>
  __device__ static void in_turn(Quad& quad, const Function& apply) {
#pragma unroll 1
    for (int i = 0; i < kWidth; ++i) {
      apply(i, quad.pixel[0]);
      if (kWidth > 1) quad = {{quad.pixel[1], quad.pixel[2], quad.pixel[3], quad.pixel[0]}};
    }
  }

  /// `eased`, on whole words. A channel is mixed by one dp2a, and a difference's gray is that of two sums.
  __device__ static Eased ease(const Instruction& step, Color pixel, Eased last) {
    if (last == 0) last = pixel | 0x80000000;
    const int drift = static_cast<int>(last >> 24) - 128;
    const Word apart = __vabsdiffu4(pixel, last);
    const int sudden =
        4 * (most(byte_of(apart, 0), most(byte_of(apart, 1), byte_of(apart, 2))) - step.number);
    // Not most(drift, -drift): inside further maxima, nvcc 13.0 compiles that wrongly for sm_90.
    const int lasting = static_cast<int>(__sad(drift, 0, -2 * step.number));
    const Word shares = __vimin_s32_relu(most(sudden, lasting) * step.slope >> 8, 256) * 0xFFFF + 256;
    const Word blue_green = __byte_perm(last, pixel, 0x5140), red = __byte_perm(last, pixel, 0x0062);
    const Color mixed = __byte_perm(
        __byte_perm(__dp2a_lo(shares, blue_green, 128U), __dp2a_hi(shares, blue_green, 128U), 0x0051),
        __dp2a_lo(shares, red, 128U), 0x7510);
    const int lag = static_cast<int>(luma_sum(pixel) - luma_sum(mixed) + 32768) >> 16;
    return mixed + (static_cast<Word>(__vimin_s32_relu(drift - drift / 8 + lag + 127, 254) + 1) << 24);
  }

  __device__ static void ease(const Instruction& step, Quad& quad, int x, int y) {
    struct alignas(kWidth * sizeof(Eased)) Kept {
      Eased pixel[kWidth];
    };
    Kept kept{};
    if (step.picture != nullptr)
      kept = *reinterpret_cast<const Kept*>(at(step.picture, step, sizeof(Eased), x, y));
    each_pixel([&](int i) {
      kept.pixel[i] = ease(step, quad.pixel[i], kept.pixel[i]);
      quad.pixel[i] = kept.pixel[i] & kWhite;
    });
    *reinterpret_cast<Kept*>(at(step.next, step, sizeof(Eased), x, y)) = kept;
  }

  __device__ static void grade(const Instruction& step, Quad& quad) {
    const auto& cube = *static_cast<const DeviceCube*>(step.table);
    in_turn(quad, [&](int /*i*/, Color& pixel) {
      pixel = graded(pixel, cube.places, cube.entries, cube.side, step.number);
    });
  }

  __device__ static void dither(const Instruction& step, Quad& quad, int x, int y) {
    const auto& tables = *static_cast<const MatchTables*>(step.table);
    in_turn(quad, [&](int i, Color& pixel) {
      pixel =
          tables.colors[dither_ordered(pixel, threshold_at(step.thresholds, x + i, y), tables, step.search)];
    });
  }

  /// A threshold is compared with two cuts at a time, in the halves of a word. A half's top bit stays set
  /// where the threshold has reached the cut.
  __device__ static void gray_dither(const Instruction& step, Quad& quad, int x, int y) {
    constexpr Word kTops = 0x80008000;
    const auto& table = *static_cast<const GrayDither*>(step.table);
    const std::uint16_t* first =
        step.thresholds + (y & (kDitherTile - 1)) * kDitherTile + (x & (kDitherTile - 1));
    const uint2 thresholds =
        kWidth == 1 ? uint2{__ldg(first), 0} : __ldg(reinterpret_cast<const uint2*>(first));
    const Word grays = quad.pixel[0];
    each_pixel([&](int i) {
      const Word gray = byte_of(grays, i);
      const uint2 cuts = __ldg(reinterpret_cast<const uint2*>(table.cuts) + gray);
      const Word twice =
          __byte_perm((i < 2 ? thresholds.x : thresholds.y) | kTops, 0, i % 2 == 0 ? 0x1010 : 0x3232);
      const Word reached = __byte_perm(twice - cuts.x, twice - cuts.y, 0x7531) & 0x80808080;
      quad.pixel[i] = __ldg(table.colors[0] + __dp4a(reached >> 7, 0x01010101U, 4 * gray));
    });
  }
};

}  // namespace halotone::cuda
