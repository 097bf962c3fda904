// The tuned outline, for a width of one. A thread takes four pixels of two rows. With their grays as the
// bytes of a word, a row of the Sobel kernel is one dp4a, and the per-pixel stages that follow run before
// anything is stored.

#include "kernels/device/launch.cuh"
#include "kernels/filters/outline/outline.hpp"
#include "kernels/filters/per_pixel/program.cuh"

namespace halotone::cuda {
namespace {

/// The grays around a quad, less 128 so that they are signed bytes, which weights that sum to zero do not
/// mind. The first word starts one pixel before the quad, and the second ends one after it.
template <Format kFormat>
__device__ int2 grays_around(const ConstImageView& in, int x, int y, RawQuad& own) {
  constexpr int kWords = kFormat == Format::Gray ? 1 : 3;
  const Word* words = reinterpret_cast<const Word*>(in.row(y)) + x / 4 * kWords;
  own = load_raw({in.data, 0, 0, in.pitch, kFormat}, x, y);
  const Word before = x > 0 ? __ldg(words - 1) : 0;
  const Word after = x + 4 < in.width ? __ldg(words + kWords) : 0;
  Word grays = kFormat == Format::Gray ? own.a : luma_plane(own);
  Word left = kFormat == Format::Gray ? before >> 24 : luma_sum(before >> 8) >> 16;
  Word right = kFormat == Format::Gray ? after : luma_sum(after) >> 16;
  if (x == 0) left = grays;
  if (x + 4 >= in.width) {
    const int last = in.width - 1 - x;
    grays = __byte_perm(grays, 0, min(1, last) << 4 | min(2, last) << 8 | last << 12);
    right = grays >> 24;
  }
  return {static_cast<int>(__byte_perm(grays, left, 0x2104) ^ 0x80808080),
          static_cast<int>(__byte_perm(grays, right, 0x4321) ^ 0x80808080)};
}

/// Three weights for the first three bytes of a word, or the last three.
__device__ constexpr int sobel_weights(int a, int b, int c, int shift) {
  return static_cast<int>(static_cast<Word>((a & 255) | (b & 255) << 8 | (c & 255) << 16) << 8 * shift);
}

template <Format kFormat>
__global__ void HALOTONE_ANY_BLOCK outline_vectorized(ConstImageView in, ImageView out, Outline outline,
                                                      const __grid_constant__ Program program) {
  const int x = 4 * grid_x();
  const int top = 2 * grid_y();
  if (!in.contains(x, top)) return;
  RawQuad raw[4];
  int2 grays[4];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    grays[i] = grays_around<kFormat>(in, x, clamped(top + i - 1, 0, in.height - 1), raw[i]);
  const int rows[2] = {top, min(top + 1, in.height - 1)};
  Quad quads[2];
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    program.prefetch(x, rows[row]);
    Quad kept;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const auto weigh = [&](int line, int a, int b, int c, int sum) {
        return __dp4a(i < 2 ? grays[row + line].x : grays[row + line].y, sobel_weights(a, b, c, i % 2), sum);
      };
      const int across = weigh(0, -1, 0, 1, weigh(1, -2, 0, 2, weigh(2, -1, 0, 1, 0)));
      const int along = weigh(0, -1, -2, -1, weigh(2, 1, 2, 1, 0));
      kept.pixel[i] = outline.kept(across, along);
    }
    quads[row] = unpack(raw[row + 1], kFormat);
    Operations<4>::shade(plane_of(kept, 0), quads[row]);
  }
  // A second row that lies outside repeats the first, which is harmless.
  if (rows[1] == top) quads[1] = quads[0];
  run_program<4>(program, quads, x, rows);
#pragma unroll
  for (int row = 0; row < 2; ++row) store_quad(out, x, rows[row], quads[row]);
}

}  // namespace

PassFunction outline_vectorized_launcher(const Pass& pass, Workspace& workspace) {
  static_assert(kRowsPerThread == 2, "the variant's footprint is four_pixels_a_thread");
  const auto kernel = pass.core_input().format == Format::Gray ? outline_vectorized<Format::Gray>
                                                               : outline_vectorized<Format::Bgr>;
  const auto outline = [&workspace, kernel, shape = tiled(pass, workspace), settings = Outline(pass.stage()),
                        program = compile_program(pass.after, pass.core_input(), workspace)](
                           const PassInputs& in, ImageView out) mutable {
    program.bind(in);
    launch(workspace, kernel, shape, in.first, out, settings, program);
  };
  return after_operations_before(pass, outline, workspace);
}

}  // namespace halotone::cuda
