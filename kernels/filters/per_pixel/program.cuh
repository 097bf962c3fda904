#pragma once

// Per-pixel operations as data. A kernel walks the list in its parameters while the pixels stay in
// registers. Every thread takes the same branch, so the walk costs a few instructions a step.

#include "kernels/filters/per_pixel/operations.cuh"

namespace halotone::cuda {

/// A picture that a program reads at each pixel's own place.
struct ProgramPicture {
  const std::uint8_t* data;
  int pitch;
  int pixel_bytes;
};

struct Program {
  static constexpr int kMostPrefetched = 3;

  int length;
  bool ends_packed;
  int prefetched;
  ProgramPicture pictures[kMostPrefetched];
  Instruction steps[kMaxPixelOps];

  /// Sets what differs from launch to launch. Call it once for each.
  void bind(const PassInputs& inputs);

  /// Starts the masks and the remembered pixels of that place on their way. A step would otherwise wait for
  /// memory only once the step before it had finished.
  __device__ void prefetch(int x, int y) const {
#pragma unroll
    for (int i = 0; i < kMostPrefetched; ++i) {
      const ProgramPicture& picture = pictures[i];
      if (i < prefetched)
        asm volatile(
            "prefetch.global.L2 [%0];" ::"l"(picture.data + (y * picture.pitch + x * picture.pixel_bytes)));
    }
  }
};

/// Uploads the operations' tables and builds their indices. `input` is what the first of them receives.
Program compile_program(const PixelOps& ops, Layout input, Workspace& workspace);

/// The mask at that size, faded: Gray, or Bgr from a file.
ImageView draw_mask(const op::Mask& mask, Size size, Workspace& workspace);

/// A kernel of its own for the operations, in blocks of that shape.
PassFunction program_launcher(const PixelOps& ops, Layout input, Block block, Workspace& workspace);

PassFunction in_sequence(PassFunction first, ImageView between, PassFunction second);

/// For a pass whose own kernel, `core`, cannot take on the operations before it.
PassFunction after_operations_before(const Pass& pass, PassFunction core, Workspace& workspace);

/// Runs one step on the first `kWidth` pixels, four or one, of quads at column `x` of the given rows. All of
/// them lie in the picture. Where `code` is a constant, only that step is compiled.
template <int kWidth, int kQuads>
__device__ __forceinline__ void run_step(Instruction::Code code, const Instruction& step,
                                         const std::uint8_t* curve, Quad (&quads)[kQuads], int x,
                                         const int (&rows)[kQuads]) {
  using Code = Instruction::Code;
  using Do = Operations<kWidth>;
  const auto each_quad = [&](const auto& apply) {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) apply(quads[i], rows[i]);
  };
  switch (code) {
    case Code::Luma:
      each_quad([](Quad& quad, int /*y*/) { Do::luma(quad); });
      break;
    case Code::Curve:
      each_quad([&](Quad& quad, int /*y*/) { Do::curve(curve, quad); });
      break;
    case Code::Saturate:
      each_quad([&](Quad& quad, int /*y*/) { Do::saturate(step, quad); });
      break;
    case Code::Mask:
      each_quad([&](Quad& quad, int y) { Do::mask(step, quad, x, y); });
      break;
    case Code::Shade:
      each_quad([&](Quad& quad, int y) { Do::shade(Do::load_grays(step, x, y), quad); });
      break;
    case Code::Hold:
      Do::hold(step, quads, x, rows);
      break;
    case Code::Ease:
      each_quad([&](Quad& quad, int y) { Do::ease(step, quad, x, y); });
      break;
    case Code::Grade:
      each_quad([&](Quad& quad, int /*y*/) { Do::grade(step, quad); });
      break;
    case Code::Nearest:
      step.search.replace<kWidth>(quads, static_cast<const MatchTables*>(step.table)->colors);
      break;
    case Code::Dither:
      each_quad([&](Quad& quad, int y) { Do::dither(step, quad, x, y); });
      break;
    case Code::GrayCurve:
      each_quad([&](Quad& quad, int /*y*/) { Do::gray_curve(step, quad); });
      break;
    case Code::GrayShade:
      each_quad([&](Quad& quad, int y) { Do::gray_shade(step, quad, x, y); });
      break;
    case Code::GrayHold:
      Do::gray_hold(step, quads, x, rows);
      break;
    case Code::Ramp:
      each_quad([&](Quad& quad, int /*y*/) { Do::ramp(step, quad); });
      break;
    case Code::GrayDither:
      each_quad([&](Quad& quad, int y) { Do::gray_dither(step, quad, x, y); });
      break;
  }
}

/// The same for a whole program. Gray arrives and leaves as three equal channels.
template <int kWidth, int kQuads>
__device__ void run_program(const Program& program, Quad (&quads)[kQuads], int x, const int (&rows)[kQuads]) {
  const auto unpack_grays = [&] {
#pragma unroll
    for (Quad& quad : quads) quad = unpack({quad.pixel[0]}, Format::Gray);
  };
#pragma unroll 1
  for (int place = 0; place < program.length; ++place) {
    const Instruction& step = program.steps[place];
    if (step.packs) {
#pragma unroll
      for (Quad& quad : quads) quad.pixel[0] = Operations<kWidth>::gathered(quad, 0);
    }
    if (step.unpacks) unpack_grays();
    run_step<kWidth>(step.code, step, static_cast<const std::uint8_t*>(step.table), quads, x, rows);
  }
  if (program.ends_packed) unpack_grays();
}

}  // namespace halotone::cuda
