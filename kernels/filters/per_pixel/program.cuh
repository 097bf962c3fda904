#pragma once

// Per-pixel operations as data. A kernel walks the list in its parameters while the pixels stay in
// registers. Every thread takes the same branch, so the walk costs a few instructions a step.

#include "kernels/device/quad.cuh"
#include "kernels/filters/steady/steady.hpp"
#include "kernels/palette/ordered_dither.hpp"
#include "kernels/palette/palette_index.cuh"

namespace halotone::cuda {

struct Instruction {
  enum class Code : std::uint8_t {
    Luma,
    Curve,
    GrayCurve,
    Ramp,
    Saturate,
    Mask,
    GrayMask,
    Hold,
    Ease,
    Nearest,
    Dither
  };

  Code code;

  int number;         ///< A scale or a tolerance.
  int pitch;          ///< Of a mask, or of the held pictures.
  const void* table;  ///< A curve, a ramp, a mask's pixels or MatchTables.
  union {
    struct {
      IndexSearch search;
      const std::uint16_t* thresholds;
    } match;
    std::uint8_t* held[2];
  };
};

struct Program {
  int length;
  int live_curve = -1;  ///< The step whose table is the second input, if any.
  History history;
  Instruction steps[kMaxPixelOps];

  /// Sets what differs from launch to launch.
  void bind(const PassInputs& inputs) {
    history = inputs.history;
    if (live_curve >= 0) steps[live_curve].table = inputs.second.data;
  }
};

/// Uploads the operations' tables and builds their indices. `input` is what the first of them receives.
Program compile_program(const PixelOps& ops, Layout input, Workspace& workspace);

template <int kQuads, class Function>
__device__ void map_pixels(Quad (&quads)[kQuads], const Function& color_for) {
#pragma unroll
  for (Quad& quad : quads) {
#pragma unroll
    for (Color& pixel : quad.pixel) pixel = color_for(pixel);
  }
}

__device__ inline RawQuad load_mask(const Instruction& step, Format format, int x, int y) {
  return load_raw({static_cast<const std::uint8_t*>(step.table), 0, 0, step.pitch, format}, x, y);
}

__device__ inline void apply_mask(const Instruction& step, Quad& quad, int x, int y) {
  const Quad mask = unpack(load_mask(step, Format::Bgr, x, y), Format::Bgr);
#pragma unroll
  for (int i = 0; i < 4; ++i) quad.pixel[i] = multiplied(quad.pixel[i], mask.pixel[i]);
}

/// byte_product(v, m) is byte 2 of v * (257 m) + 128 * 257, and 257 m is m in both bytes of a half word. So a
/// channel costs one dp2a.
__device__ inline void apply_gray_mask(const Instruction& step, Quad& quad, int x, int y) {
  constexpr Word kHalf = 128 * 257;
  const Word levels = load_mask(step, Format::Gray, x, y).a;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const Word low = __byte_perm(levels, 0, 0x4400 + 0x11 * i);
    Color& pixel = quad.pixel[i];
    const Word blue_green =
        __byte_perm(__dp2a_lo(low, pixel, kHalf), __dp2a_lo(low << 16, pixel, kHalf), 0x3362);
    pixel = __byte_perm(blue_green, __dp2a_hi(low, pixel, kHalf), 0x3610);
  }
}

/// Tiles that overlap may both run this on a pixel. They read one buffer and write the same value to the
/// other.
__device__ inline void apply_hold(const Instruction& step, const History& history, Quad& quad, int x, int y) {
  const std::size_t offset = static_cast<std::size_t>(y) * step.pitch + x * sizeof(Color);
  Color* pixel = quad.pixel;
  if (history.valid) {
    const uint4 last = *reinterpret_cast<const uint4*>(step.held[history.read] + offset);
    const Color held[4] = {last.x, last.y, last.z, last.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (__vcmpgtu4(__vabsdiffu4(pixel[i], held[i]), gray_color(step.number)) == 0) pixel[i] = held[i];
    }
  }
  *reinterpret_cast<uint4*>(step.held[history.read ^ 1] + offset) =
      make_uint4(pixel[0], pixel[1], pixel[2], pixel[3]);
}

/// The pixels rotate through one register, so that the long body is compiled once rather than four times.
__device__ inline void apply_ease(const Instruction& step, const History& history, Quad& quad, int x, int y) {
  const std::size_t offset = static_cast<std::size_t>(y) * step.pitch + x * sizeof(Eased);
  uint4 kept = history.valid ? *reinterpret_cast<const uint4*>(step.held[history.read] + offset) : uint4{};
  const int slope = ease_slope(step.number);
#pragma unroll 1
  for (int i = 0; i < 4; ++i) {
    const Eased next = eased(quad.pixel[0], kept.x, step.number, slope);
    kept = make_uint4(kept.y, kept.z, kept.w, next);
    quad = {{quad.pixel[1], quad.pixel[2], quad.pixel[3], next & kWhite}};
  }
  *reinterpret_cast<uint4*>(step.held[history.read ^ 1] + offset) = kept;
}

/// These rotate too.
__device__ inline void apply_dither(const Instruction& step, Quad& quad, int x, int y) {
  const auto& tables = *static_cast<const MatchTables*>(step.table);
#pragma unroll 1
  for (int i = 0; i < 4; ++i) {
    const int index = dither_ordered(quad.pixel[0], threshold_at(step.match.thresholds, x + i, y), tables,
                                     step.match.search);
    quad = {{quad.pixel[1], quad.pixel[2], quad.pixel[3], tables.colors[index]}};
  }
}

/// Runs the program on quads at column `x` of the given rows, all of which lie in the picture.
/// Gray pixels travel as three equal channels.
template <int kQuads>
__device__ void run_program(const Program& program, Quad (&quads)[kQuads], int x, const int (&rows)[kQuads]) {
  using Code = Instruction::Code;
  const auto each_quad = [&](const auto& apply) {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) apply(quads[i], rows[i]);
  };
#pragma unroll 1
  for (int place = 0; place < program.length; ++place) {
    const Instruction& step = program.steps[place];
    const auto* levels = static_cast<const std::uint8_t*>(step.table);
    switch (step.code) {
      case Code::Luma:
        map_pixels(quads, [](Color pixel) { return __byte_perm(luma_sum(pixel), 0, 0x4222); });
        break;
      case Code::Curve:
        map_pixels(quads, [&](Color pixel) {
          return pack({__ldg(levels + (pixel >> 16)), __ldg(levels + (pixel >> 8 & 255)),
                       __ldg(levels + (pixel & 255))});
        });
        break;
      case Code::GrayCurve:
        map_pixels(quads, [&](Color pixel) { return gray_color(__ldg(levels + (pixel & 255))); });
        break;
      case Code::Ramp:
        map_pixels(quads,
                   [&](Color pixel) { return __ldg(static_cast<const Color*>(step.table) + (pixel & 255)); });
        break;
      case Code::Saturate:
        map_pixels(quads, [&](Color pixel) { return saturated(pixel, step.number); });
        break;
      case Code::Nearest:
        step.match.search.first.replace(quads, static_cast<const MatchTables*>(step.table)->colors);
        break;
      case Code::Mask:
        each_quad([&](Quad& quad, int y) { apply_mask(step, quad, x, y); });
        break;
      case Code::GrayMask:
        each_quad([&](Quad& quad, int y) { apply_gray_mask(step, quad, x, y); });
        break;
      case Code::Hold:
        each_quad([&](Quad& quad, int y) { apply_hold(step, program.history, quad, x, y); });
        break;
      case Code::Ease:
        each_quad([&](Quad& quad, int y) { apply_ease(step, program.history, quad, x, y); });
        break;
      case Code::Dither:
        each_quad([&](Quad& quad, int y) { apply_dither(step, quad, x, y); });
        break;
    }
  }
}

}  // namespace halotone::cuda
