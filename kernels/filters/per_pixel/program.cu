#include "kernels/device/launch.cuh"
#include "kernels/filters/per_pixel/program.cuh"

namespace halotone::cuda {
namespace {

using Code = Instruction::Code;

Instruction with_table(Code code, const void* table, int pitch = 0) { return {code, 0, pitch, table}; }

struct Compiler {
  Layout input;
  Workspace& workspace;

  Instruction operator()(const op::Luma& /*luma*/) const { return {Code::Luma}; }

  Instruction operator()(const op::Curve& curve) const {
    return with_table(input.format == Format::Gray ? Code::GrayCurve : Code::Curve,
                      workspace.upload(&curve.levels));
  }

  Instruction operator()(const op::LiveCurve& /*curve*/) const {
    return {input.format == Format::Gray ? Code::GrayCurve : Code::Curve};
  }

  Instruction operator()(const op::Ramp& ramp) const {
    return with_table(Code::Ramp, workspace.upload(&ramp.colors));
  }

  Instruction operator()(const op::Saturate& saturate) const { return {Code::Saturate, saturate.scale}; }

  Instruction operator()(const op::Mask& mask) const {
    const ImageView image = workspace.keep(mask.image, [&] { return workspace.upload(mask.image->view()); });
    return with_table(image.format == Format::Gray ? Code::GrayMask : Code::Mask, image.data, image.pitch);
  }

  Instruction operator()(const op::Hold& hold) const {
    const Layout layout{input.size, Format::Bgra};
    Instruction step{Code::Hold, hold.tolerance, layout.pitch()};
    // A colour's fourth byte is zero, so no pixel is near these, and a stage that is new holds nothing.
    step.held[0] = workspace.keep(hold.identity, [&] {
      auto* pictures = workspace.allocate<std::uint8_t>(2 * layout.bytes());
      check(cudaMemsetAsync(pictures, 0xFF, 2 * layout.bytes(), workspace.stream.get()),
            "clearing GPU memory");
      return pictures;
    });
    step.held[1] = step.held[0] + layout.bytes();
    return step;
  }

  Instruction operator()(const op::Ease& ease) const {
    const Layout layout{input.size, Format::Bgra};
    Instruction step{Code::Ease, ease.tolerance, layout.pitch()};
    step.held[0] =
        workspace.keep(ease.identity, [&] { return workspace.allocate<std::uint8_t>(2 * layout.bytes()); });
    step.held[1] = step.held[0] + layout.bytes();
    return step;
  }

  Instruction operator()(const op::Match& match) const {
    return workspace.keep(match.matcher, [&] {
      const DeviceMatcher matcher = upload_matcher(*match.matcher, workspace);
      Instruction step =
          with_table(matcher.thresholds == nullptr ? Code::Nearest : Code::Dither, matcher.tables);
      step.match = {build_index_search(matcher, workspace), matcher.thresholds};
      return step;
    });
  }
};

/// The `vectorized` variant of every per-pixel filter, alone or fused. A warp reads and writes unbroken runs
/// of whole words, and each thread has several rows' loads in flight before it needs the first.
__global__ void HALOTONE_ANY_BLOCK pixel_kernel(ConstImageView in, ImageView out,
                                                const __grid_constant__ Program program) {
  const int x = 4 * grid_x();
  const int top = kRowsPerThread * grid_y();
  if (!in.contains(x, top)) return;
  int rows[kRowsPerThread];
  RawQuad raw[kRowsPerThread];
  Quad quads[kRowsPerThread];
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) {
    rows[i] = min(top + i, in.height - 1);  // Doing the last row twice is harmless, and saves a branch.
    raw[i] = load_raw(in, x, rows[i]);
  }
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) quads[i] = unpack(raw[i], in.format);
  run_program(program, quads, x, rows);
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) store_quad(out, x, rows[i], quads[i]);
}

}  // namespace

Program compile_program(const PixelOps& ops, Layout input, Workspace& workspace) {
  Program program{};
  for (const PixelOp& op : ops) {
    if (std::holds_alternative<op::LiveCurve>(op)) program.live_curve = program.length;
    program.steps[program.length++] = std::visit(Compiler{input, workspace}, op);
    input.format = format_after(op, input.format);
  }
  return program;
}

PassFunction pixel_ops_launcher(const Pass& pass, Workspace& workspace) {
  return [&workspace, shape = tiled(pass, workspace),
          program = compile_program(pass.before, pass.input, workspace)](const PassInputs& in,
                                                                         ImageView out) mutable {
    program.bind(in);
    launch(workspace, pixel_kernel, shape, in.first, out, program);
  };
}

}  // namespace halotone::cuda
