#include "kernels/device/launch.cuh"
#include "kernels/filters/per_pixel/program.cuh"
#include "kernels/image/resample.hpp"

namespace halotone::cuda {
namespace {

using Code = Instruction::Code;

/// Four bytes a thread. Either `file` has data, or the other two have.
__global__ void mask_kernel(ConstImageView file, const Word* across, const std::uint8_t* down,
                            const __grid_constant__ op::Curve fade, ImageView out) {
  __shared__ Word levels[kLevels / 4];
  if (thread_rank() < kLevels / 4)
    levels[thread_rank()] = reinterpret_cast<const Word*>(&fade)[thread_rank()];
  __syncthreads();
  const int y = grid_y();
  if (!out.contains(4 * grid_x() / bytes_per_pixel(out.format), y)) return;
  const Word bytes =
      file.data != nullptr ? reinterpret_cast<const Word*>(file.row(y))[grid_x()] : across[grid_x()];
  const int times = file.data != nullptr ? 255 : down[y];
  Word faded = 0;
  for (int i = 0; i < 4; ++i)
    faded |= reinterpret_cast<const std::uint8_t*>(levels)[byte_product(byte_of(bytes, i), times)] << 8 * i;
  reinterpret_cast<Word*>(out.row(y))[grid_x()] = faded;
}

__global__ void gray_dither_kernel(GrayDither* dither, DeviceMatcher matcher) {
  const MatchTables& tables = *matcher.tables;
  dither->set(grid_x(), tables, [&](Rule rule, Color color) {
    return search_all(rule, color, tables, tables.entries, matcher.oklab);
  });
}

struct Compiler {
  Layout input;
  Workspace& workspace;

  [[nodiscard]] bool gray() const { return input.format == Format::Gray; }

  static Instruction step_for(Code code, int number, const void* table = nullptr) {
    return {code, false, false, number, 0, table};
  }

  [[nodiscard]] Instruction remembering(Code code, int tolerance, const Owner& owner, Format format) const {
    Instruction step = step_for(code, tolerance);
    const Layout layout{input.size, format};
    step.pitch = layout.pitch();
    step.past = &Remembered::of(owner, layout, workspace);
    return step;
  }

  Instruction operator()(const op::Luma& /*luma*/) const { return {Code::Luma}; }

  Instruction operator()(const op::Curve& curve) const {
    return step_for(gray() ? Code::GrayCurve : Code::Curve, 0, workspace.upload(&curve.levels));
  }

  Instruction operator()(const op::LiveCurve& /*curve*/) const {
    throw std::logic_error("a live curve that does not open its pass");
  }

  Instruction operator()(const op::Ramp& ramp) const {
    return step_for(Code::Ramp, 0, workspace.upload(&ramp.colors));
  }

  Instruction operator()(const op::Saturate& saturate) const {
    return step_for(Code::Saturate, saturate.scale);
  }

  Instruction operator()(const op::Mask& mask) const {
    const ImageView image = draw_mask(mask, input.size, workspace);
    Instruction step{Code::Mask};
    if (image.format == Format::Gray) step.code = gray() ? Code::GrayShade : Code::Shade;
    step.pitch = image.pitch;
    step.picture = image.data;
    return step;
  }

  Instruction operator()(const op::Hold& hold) const {
    return remembering(gray() ? Code::GrayHold : Code::Hold, hold.tolerance, hold.owner, input.format);
  }

  Instruction operator()(const op::Ease& ease) const {
    Instruction step = remembering(Code::Ease, ease.tolerance, ease.owner, Format::Bgra);
    step.slope = ease_slope(ease.tolerance);
    return step;
  }

  Instruction operator()(const op::Grade& grade) const {
    return step_for(Code::Grade, grade.amount, workspace.keep(grade.owner, grade.cube, [&] {
      const ColorCube& cube = *grade.cube;
      const DeviceCube uploaded{cube.places, workspace.upload(cube.entries.data(), cube.entries.size()),
                                cube.side};
      return workspace.upload(&uploaded);
    }));
  }

  Instruction operator()(const op::Match& match) const {
    return workspace.keep(match.owner, std::pair(match.matcher, gray()), [&] {
      const DeviceMatcher matcher = upload_matcher(*match.matcher, workspace);
      Instruction step =
          step_for(matcher.thresholds == nullptr ? Code::Nearest : Code::Dither, 0, matcher.tables);
      step.thresholds = matcher.thresholds;
      if (step.code == Code::Dither && gray()) {
        auto* dither = workspace.allocate<GrayDither>(1);
        launch(workspace, gray_dither_kernel, {dim3(kLevels / kWarp), {kWarp, 1}}, dither, matcher);
        step.code = Code::GrayDither;
        step.table = dither;
      } else {
        step.search = palette_index(*match.matcher, matcher, workspace);
      }
      return step;
    });
  }
};

int bytes_a_pixel_in_picture_of(Code code) {
  if (code == Code::Ease) return sizeof(Eased);
  return code == Code::Mask || code == Code::Hold ? 3 : 1;
}

/// The `vectorized` variant of every per-pixel filter, alone or fused. A warp reads and writes unbroken runs
/// of whole words, and each thread has several rows' loads in flight before it needs the first.
__global__ void HALOTONE_ANY_BLOCK pixel_kernel(ConstImageView in, ImageView out,
                                                const __grid_constant__ Reading reading) {
  __shared__ std::uint8_t table[kLevels];
  await_kernel_before();
  const int x = 4 * grid_x();
  const int top = kRowsPerThread * grid_y();
  // Threads outside the picture help with the table, so they read at its edge.
  const ReadQuads<kRowsPerThread> read(in, reading.rest, min(x, (in.width - 1) & ~3), top, in.height);
  const bool lit = reading.load(table);
  if (!in.contains(x, top)) return;
  Quad quads[kRowsPerThread];
  read.finish(in.format, lit, table, reading.rest, quads);
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) store_quad(out, x, read.rows[i], quads[i]);
}

}  // namespace

void Program::bind(const PassInputs& inputs) {
  prefetched = 0;
  for (Instruction& step : std::span(steps, length)) {
    if (step.past != nullptr) {
      step.past->turn(inputs.history);
      step.picture = step.past->last.data;
      step.next = step.past->next.data;
    }
    if (step.picture != nullptr && prefetched < kMostPrefetched)
      pictures[prefetched++] = {step.picture, step.pitch, bytes_a_pixel_in_picture_of(step.code)};
  }
}

ImageView draw_mask(const op::Mask& mask, Size size, Workspace& workspace) {
  return workspace.keep(mask.owner, std::pair(mask, size), [&] {
    const ImageView out = workspace.image({size, mask.image ? Format::Bgr : Format::Gray});
    const ImageView file = !mask.image ? ImageView() : workspace.keep(std::pair(mask.image, size), [&] {
      const Image stretched(out.layout());
      stretch(mask.image->view(), stretched.view());
      const ImageView uploaded = workspace.image(out.layout());
      copy(uploaded, stretched.view(), workspace.stream);
      return uploaded;
    });
    const auto [across, down] = workspace.keep(std::pair(mask.pattern, size), [&] {
      const auto uploaded = [&](int length, bool is_row) {
        return workspace.upload(mask.pattern.levels(length, is_row).data(), length);
      };
      return std::array{uploaded(size.width, true), uploaded(size.height, false)};
    });
    launch(workspace, mask_kernel, covering({out.row_bytes(), size.height}, {64, 4}, {4, 1}), file,
           reinterpret_cast<const Word*>(across), down, mask.fade, out);
    return out;
  });
}

Program compile_program(std::span<const PixelOp> ops, Layout input, Workspace& workspace) {
  Program program{};
  for (const PixelOp& op : ops) {
    Instruction& step = program.steps[program.length++] = std::visit(Compiler{input, workspace}, op);
    const bool takes_packed = step.code >= Code::GrayCurve;
    step.packs = takes_packed && !program.ends_packed;
    step.unpacks = !takes_packed && program.ends_packed;
    input.format = format_after(op, input.format);
    program.ends_packed = input.format == Format::Gray && (takes_packed || step.code == Code::Luma);
  }
  return program;
}

Reading compile_reading(const PixelOps& ops, Layout input, Workspace& workspace) {
  std::span rest(ops);
  OpeningCurves curves{};
  curves.is_live = !rest.empty() && std::holds_alternative<op::LiveCurve>(rest.front());
  if (curves.is_live) rest = rest.subspan(1);
  if (const auto* curve = curves.is_live && !rest.empty() ? std::get_if<op::Curve>(rest.data()) : nullptr) {
    curves.fixed = workspace.upload(curve->levels.data(), kLevels);
    rest = rest.subspan(1);
  }
  return {curves, compile_program(rest, input, workspace)};
}

PassFunction program_launcher(const Reading& reading, Size size, Block block, Workspace& workspace) {
  return [&workspace, shape = covering(size, block, {4, kRowsPerThread}), reading = reading](
             const PassInputs& in, ImageView out) mutable {
    reading.bind(in);
    launch_early(workspace, pixel_kernel, shape, in.first, out, reading);
  };
}

PassFunction in_sequence(PassFunction first, ImageView between, PassFunction second) {
  return [first = std::move(first), between, second = std::move(second)](PassInputs in, ImageView out) {
    first(in, between);
    in.first = between;
    second(in, out);
  };
}

PassFunction after_operations_before(const Pass& pass, PassFunction core, Workspace& workspace) {
  if (pass.before.empty()) return core;
  return in_sequence(program_launcher(compile_reading(pass.before, pass.input, workspace), pass.input.size,
                                      kVectorized.block, workspace),
                     workspace.image(pass.core_input()), std::move(core));
}

PassFunction pixel_ops_launcher(const Pass& pass, Workspace& workspace) {
  return program_launcher(compile_reading(pass.before, pass.input, workspace), pass.input.size, pass.block,
                          workspace);
}

}  // namespace halotone::cuda
