#pragma once

// How the tuned blurs take on the per-pixel stages around them.
//
// The general form runs any two programs. The lean form has no interpreter, and so
// needs far fewer registers: it covers at most a Luma before, and at most one palette look-up after.

#include <array>

#include "kernels/device/launch.cuh"
#include "kernels/filters/per_pixel/program.cuh"

namespace halotone::cuda {

struct GeneralFusion {
  static constexpr bool kLean = false;
  static constexpr bool kHasTable = false;

  Program before, after;

  void bind(const PassInputs& inputs) {
    before.bind(inputs);
    after.bind(inputs);
  }

  template <int kChannels>
  [[nodiscard]] __device__ PlanarQuad feed(RawQuad raw, Format format, int x, int y) const {
    Quad quads[1] = {unpack(raw, format)};
    const int rows[1] = {y};
    run_program(before, quads, x, rows);
    return {{plane_of(quads[0], 0), plane_of(quads[0], 1), plane_of(quads[0], 2)}};
  }

  /// All the quads lie in the picture. Gray arrives in the low byte alone.
  template <int kChannels, int kQuads>
  __device__ void finish(Quad (&quads)[kQuads], const Color* /*table*/, int x,
                         const int (&rows)[kQuads]) const {
    if (kChannels == 1) map_pixels(quads, gray_color);
    run_program(after, quads, x, rows);
  }

  [[nodiscard]] __device__ static const Color* table() { return nullptr; }
};

template <bool kLooksUp>
struct LeanFusion {
  static constexpr bool kLean = true;
  static constexpr bool kHasTable = kLooksUp;

  const Color* colors;  ///< For gray, a ramp. For colour, the palette.
  PaletteIndex index;

  static void bind(const PassInputs& /*inputs*/) {}

  template <int kChannels>
  [[nodiscard]] __device__ PlanarQuad feed(RawQuad raw, Format format, int /*x*/, int /*y*/) const {
    if (kChannels == 3) return deinterleave(raw);
    return {{format == Format::Gray ? raw.a : luma_plane(raw)}};
  }

  /// `table` is `colors`, or a copy in shared memory. This is safe on quads outside the picture too.
  template <int kChannels, int kQuads>
  __device__ void finish(Quad (&quads)[kQuads], const Color* table, int /*x*/,
                         const int (& /*rows*/)[kQuads]) const {
    if (kChannels == 1) {
      map_pixels(quads, [&](Color level) { return table[level]; });
    } else if (kLooksUp) {
      index.replace(quads, table);
    }
  }

  [[nodiscard]] __device__ const Color* table() const { return colors; }
};

/// Fills the border's part of one row in each of `kPlanes` planes. The row holds `length` pixels from column
/// `first_x`, and this thread does every `stride`th place from `start`. A reflection is never further inside
/// than its place is outside, so it is always in the row already.
template <int kPlanes>
__device__ void reflect_edges(Word* row, int plane_words, int first_x, int length, int width, int halo,
                              int start, int stride) {
  std::uint8_t* pixels = reinterpret_cast<std::uint8_t*>(row) - first_x;
  // The places on the left come first, and then those on the right.
  const int on_left = max(0, -first_x);
  const int places = on_left + clamped(first_x + length - width, 0, halo);
#pragma unroll 1
  for (int place = start; place < places; place += stride) {
    const int x = place < on_left ? -1 - place : width + place - on_left;
    const int once = x < 0 ? -x : 2 * width - 2 - x;
    const int source = width > halo ? once : reflect(x, width);
    std::uint8_t levels[kPlanes];
#pragma unroll
    for (int plane = 0; plane < kPlanes; ++plane) levels[plane] = pixels[4 * plane * plane_words + source];
#pragma unroll
    for (int plane = 0; plane < kPlanes; ++plane) pixels[4 * plane * plane_words + x] = levels[plane];
  }
}

/// Compiles the pass's programs, and returns `prepare(fusion, channels)` for the leanest form that can run
/// them. `channels` is a std::integral_constant.
template <class Prepare>
PassFunction with_fusion(const Pass& pass, Workspace& workspace, const Prepare& prepare) {
  using Code = Instruction::Code;
  const GeneralFusion general{compile_program(pass.before, pass.input, workspace),
                              compile_program(pass.after, pass.core_input(), workspace)};
  const std::integral_constant<int, 1> gray;
  const std::integral_constant<int, 3> color;
  const bool is_gray = pass.core_input().format == Format::Gray;
  const auto at_most = [](const Program& program, Code code) {
    return program.length == 0 || (program.length == 1 && program.steps[0].code == code);
  };
  if (!at_most(general.before, Code::Luma) || !at_most(general.after, is_gray ? Code::Ramp : Code::Nearest)) {
    if (is_gray) return prepare(general, gray);
    return prepare(general, color);
  }
  const Instruction& last = general.after.steps[0];
  if (is_gray) {
    std::array<Color, kLevels> grays{};
    for (int level = 0; level < kLevels; ++level) grays[level] = gray_color(level);
    return prepare(LeanFusion<true>{general.after.length > 0 ? static_cast<const Color*>(last.table)
                                                             : workspace.upload(grays.data(), kLevels)},
                   gray);
  }
  if (general.after.length == 0) return prepare(LeanFusion<false>{}, color);
  return prepare(
      LeanFusion<true>{static_cast<const MatchTables*>(last.table)->colors, last.match.search.first}, color);
}

}  // namespace halotone::cuda
