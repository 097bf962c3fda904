#pragma once

// How the tuned blurs take on the per-pixel stages around them.
//
// Each is compiled twice. The general form runs any two programs. The lean form has no interpreter, and so
// needs far fewer registers: it covers at most a Luma before, and at most one palette look-up after.

#include <array>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/program.cuh"

namespace halotone::cuda {

struct GeneralFusion {
  Program before, after;

  void set_history(const History& history) { before.history = after.history = history; }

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

struct LeanFusion {
  const Color* colors;  ///< For gray, a ramp. For colour, the palette or null.
  PaletteIndex index;

  static void set_history(const History& /*history*/) {}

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
    } else if (colors != nullptr) {
      index.replace(quads, table);
    }
  }

  [[nodiscard]] __device__ const Color* table() const { return colors; }
};

/// Fills the border's part of one row of a plane, which holds `length` pixels from column `first_x`. This
/// thread does every `stride`th place from `start`. A reflection is never further inside than its place is
/// outside, so it is always in the row already.
__device__ inline void reflect_edges(Word* row, int first_x, int length, int width, int halo, int start,
                                     int stride) {
  std::uint8_t* pixels = reinterpret_cast<std::uint8_t*>(row) - first_x;
#pragma unroll 1
  for (int x = first_x + start; x < 0; x += stride) pixels[x] = pixels[reflect(x, width)];
#pragma unroll 1
  for (int x = width + start; x < min(first_x + length, width + halo); x += stride)
    pixels[x] = pixels[reflect(x, width)];
}

/// Compiles the pass's programs, and returns `prepare(fusion, channels)` for the leanest form that can run
/// them. `channels` is a std::integral_constant.
template <class Prepare>
ImageFunction with_fusion(const Pass& pass, Workspace& workspace, const Prepare& prepare) {
  using Code = Instruction::Code;
  const GeneralFusion general{compile_program(pass.before, pass.input, workspace),
                              compile_program(pass.after, pass.core_input(), workspace)};
  const bool gray = pass.core_input().format == Format::Gray;
  const auto for_channels = [&](const auto& fusion) -> ImageFunction {
    if (gray) return prepare(fusion, std::integral_constant<int, 1>());
    return prepare(fusion, std::integral_constant<int, 3>());
  };
  const auto at_most = [](const Program& program, Code code) {
    return program.length == 0 || (program.length == 1 && program.steps[0].code == code);
  };
  if (!at_most(general.before, Code::Luma) || !at_most(general.after, gray ? Code::Ramp : Code::Nearest)) {
    return for_channels(general);
  }
  const Instruction& last = general.after.steps[0];
  if (gray && general.after.length == 0) {
    std::array<Color, kLevels> grays{};
    for (int level = 0; level < kLevels; ++level) grays[level] = gray_color(level);
    return for_channels(LeanFusion{workspace.upload(grays.data(), grays.size())});
  }
  if (gray || general.after.length == 0)
    return for_channels(LeanFusion{static_cast<const Color*>(last.table)});
  return for_channels(
      LeanFusion{static_cast<const MatchTables*>(last.table)->colors, last.match.search.first});
}

}  // namespace halotone::cuda
