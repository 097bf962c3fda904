#pragma once

// Per-pixel operations as data. A kernel walks the list in its parameters while the pixels stay in
// registers. Every thread takes the same branch, so the walk costs a few instructions a step.

#include "kernels/device/launch.cuh"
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
      if (i >= prefetched) break;
      asm volatile(
          "prefetch.global.L2 [%0];" ::"l"(picture.data + (y * picture.pitch + x * picture.pixel_bytes)));
    }
  }
};

/// The curves that open a pass, as one table that each block makes in shared memory.
struct OpeningCurves {
  const std::uint8_t* live;   ///< The pass's second input, or null.
  const std::uint8_t* fixed;  ///< What follows that, or null.
  bool is_live;

  void bind(const PassInputs& inputs) { live = is_live ? inputs.second.data : nullptr; }

  /// The whole block calls it. False where they would change nothing, as in most light.
  __device__ bool load(std::uint8_t* levels) const {
    if (live == nullptr) return false;
    bool changes = false;
    for (int level = thread_rank(); level < kLevels; level += block_threads()) {
      levels[level] = fixed != nullptr ? __ldg(fixed + live[level]) : live[level];
      changes = changes || levels[level] != level;
    }
    return __syncthreads_or(changes) != 0;
  }
};

/// The operations with which a pass reads its picture.
struct Reading : OpeningCurves {
  Program rest;

  void bind(const PassInputs& inputs) {
    OpeningCurves::bind(inputs);
    rest.bind(inputs);
  }
};

Reading compile_reading(const PixelOps& ops, Layout input, Workspace& workspace);

/// Uploads the operations' tables and builds their indices. `input` is what the first of them receives.
Program compile_program(std::span<const PixelOp> ops, Layout input, Workspace& workspace);

/// The mask at that size, faded: Gray, or Bgr from a file.
ImageView draw_mask(const op::Mask& mask, Size size, Workspace& workspace);

/// A kernel of its own for the operations, in blocks of that shape.
PassFunction program_launcher(const Reading& reading, Size size, Block block, Workspace& workspace);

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

/// Quads that are on their way from memory, and then through a Reading.
template <int kQuads>
struct ReadQuads {
  int x;
  int rows[kQuads];
  RawQuad raw[kQuads];

  /// Rows from `end` on repeat the one before it, which is harmless, and saves a branch.
  __device__ ReadQuads(const ConstImageView& in, const Program& program, int column, int top, int end)
      : x(column) {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      rows[i] = min(top + i, end - 1);
      raw[i] = load_raw(in, x, rows[i]);
      program.prefetch(x, rows[i]);
    }
  }

  /// `lit` and `levels` are what its curves loaded.
  __device__ void finish(Format format, bool lit, const std::uint8_t* levels, const Program& program,
                         Quad (&quads)[kQuads]) const {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      quads[i] = unpack(raw[i], format);
    }
    if (lit) {
#pragma unroll
      for (Quad& quad : quads) Operations<4>::curve(levels, quad);
    }
    run_program<4>(program, quads, x, rows);
  }
};

}  // namespace halotone::cuda
