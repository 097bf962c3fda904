// Pixel art in one trip through the picture. A team of threads takes a strip of cells: it sums their columns,
// finishes one cell a thread with the per-pixel stages that follow, and then writes each cell at its full
// size. The small picture never reaches global memory, and one team's arithmetic hides behind the others'
// loads and stores.
//
// A team is a block, or for small cells a warp. Those are many and quickly loaded, so waiting for a whole
// block and counting through loops would be most of their cost.

#include "kernels/device/launch.cuh"
#include "kernels/filters/per_pixel/program.cuh"
#include "kernels/filters/pixelate/pixelate.hpp"

namespace halotone::cuda {
namespace {

/// Calls `visit(i)` for each i below `count`, which is at least 1 and at most a cell's side.
template <bool kSmall, class Visit>
__device__ void for_each_below(int count, const Visit& visit) {
  if constexpr (kSmall) {
#pragma unroll
    for (int i = 0; i < kSmallCell; ++i) {
      if (i == 0 || i < count) visit(i);
    }
  } else {
#pragma unroll 4
    for (int i = 0; i < count; ++i) visit(i);
  }
}

/// Each byte of a column of quads, summed. A word's even and odd bytes each add up in the halves of another.
template <int kChannels>
struct ColumnSums {
  Word even[kChannels] = {};
  Word odd[kChannels] = {};

  __device__ void add(int place, Word word) {
    even[place] += word & 0x00FF00FF;
    odd[place] += __byte_perm(word, 0, 0x4341);
  }

  __device__ void add(const Quad& quad) {
    const RawQuad raw = kChannels == 1 ? RawQuad{plane_of(quad, 0)} : pack_bgr(quad);
    const Word words[3] = {raw.a, raw.b, raw.c};
#pragma unroll
    for (int i = 0; i < kChannels; ++i) add(i, words[i]);
  }

  __device__ void store(uint2* sums) const {
#pragma unroll
    for (int i = 0; i < kChannels; ++i)
      sums[i] = {__byte_perm(even[i], odd[i], 0x5410), __byte_perm(even[i], odd[i], 0x7632)};
  }
};

/// Where at most curves come before the cells, the words need not be taken apart into pixels.
template <int kChannels, bool kSmall, bool kLit>
__device__ void sum_words(const std::uint8_t* from, Word pitch, int rows, const std::uint8_t* levels,
                          uint2* to) {
  ColumnSums<kChannels> sums;
  // A small cell's loads all start together, since one that is skipped only leaves a zero.
  for_each_below<kSmall>(kSmall ? kSmallCell : rows, [&](int row) {
    const auto* words = reinterpret_cast<const Word*>(from + row * pitch);
#pragma unroll
    for (int i = 0; i < kChannels; ++i) {
      const Word word = row == 0 || row < rows ? __ldg(words + i) : 0;
      if (!kLit) {
        sums.add(i, word);
      } else if (row == 0 || row < rows) {
        sums.even[i] += levels[byte_of(word, 0)] + 65536 * levels[byte_of(word, 2)];
        sums.odd[i] += levels[byte_of(word, 1)] + 65536 * levels[byte_of(word, 3)];
      }
    }
  });
  sums.store(to);
}

template <int kChannels>
__device__ void sum_filtered(const ConstImageView& in, int x, int top, int end, bool lit,
                             const std::uint8_t* levels, const Program& program, uint2* to) {
  ColumnSums<kChannels> sums;
#pragma unroll 1
  for (int y = top; y < end; y += 2) {
    Quad quads[2];
    ReadQuads<2>(in, program, x, y, end).finish(in.format, lit, levels, program, quads);
    sums.add(quads[0]);
    if (y + 1 < end) sums.add(quads[1]);
  }
  sums.store(to);
}

struct Strips {
  int cell;
  int cells;          ///< Across a strip.
  int inverse;        ///< x * inverse >> 20 is x / cell, for any x in a strip.
  Word area_inverse;  ///< The same with 24 bits for a whole cell's area, or 0 where that would not be exact.
};

template <int kChannels, bool kSmall>
__device__ Color mean_of_columns(const std::uint16_t* sums, int columns, int rows, const Strips& strips) {
  const Word count = columns * rows;
  Word totals[3] = {count / 2, count / 2, count / 2};
  for_each_below<kSmall>(columns, [&](int column) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel)
      totals[channel] += sums[column * kChannels + channel];
  });
  const auto total = [&](int channel) { return totals[channel % kChannels]; };
  if (const Word inverse = strips.area_inverse; inverse != 0 && count == strips.cell * strips.cell)
    return gather_bytes(total(0) * inverse, total(1) * inverse, total(2) * inverse, 0, 3);
  return total(0) / count + 256 * (total(1) / count) + 65536 * (total(2) / count);
}

/// `out` has a pixel a cell, or else the source's size. `Before` is a Reading, or only its curves.
template <int kChannels, bool kSmall, class Before>
__global__ void __launch_bounds__(kStripThreads,
                                  resident_blocks(std::is_same_v<Before, Reading> ? 4 : 6, kStripThreads))
    pixelate_strips(ConstImageView in, const __grid_constant__ Before before, ImageView out, Strips strips,
                    const __grid_constant__ Program program) {
  constexpr int kTeam = kSmall ? kWarp : kStripThreads;
  constexpr int kTeams = kStripThreads / kTeam;
  struct Strip {
    uint2 sums[kTeam * kChannels];
    Color colors[4 * kTeam];
  };
  __shared__ Strip all[kTeams];
  __shared__ std::uint8_t table[kLevels];
  await_kernel_before();
  const bool lit = before.load(table);
  const auto meet = [] { kSmall ? __syncwarp() : __syncthreads(); };
  const int team = static_cast<Word>(thread_rank()) / kTeam;
  const int member = thread_rank() & (kTeam - 1);
  Strip& strip = all[team];
  const int cell = strips.cell;
  const int first_cell = static_cast<int>(blockIdx.x) * strips.cells;
  const int cell_row[1] = {static_cast<int>(blockIdx.y) * kTeams + team};
  const int left = first_cell * cell;
  const int top = cell_row[0] * cell;
  const int width = min(strips.cells * cell, in.width - left);
  const int height = min(cell, in.height - top);
  if (kSmall && height <= 0) return;
  const int x = 4 * member;
  if (x < width) {
    program.prefetch(first_cell + (x * strips.inverse >> 20), cell_row[0]);
    uint2* sums = strip.sums + member * kChannels;
    if constexpr (std::is_same_v<Before, Reading>) {
      sum_filtered<kChannels>(in, left + x, top, top + height, lit, table, before.rest, sums);
    } else {
      const std::uint8_t* from = in.data + static_cast<Word>(top * in.pitch + (left + x) * kChannels);
      lit ? sum_words<kChannels, kSmall, true>(from, in.pitch, height, table, sums)
          : sum_words<kChannels, kSmall, false>(from, in.pitch, height, table, sums);
    }
  }
  meet();

  const bool enlarges = out.width == in.width && out.height == in.height;
#pragma unroll 1
  for (int own = member; own * cell < width; own += kTeam) {
    Quad mean[1] = {{{mean_of_columns<kChannels, kSmall>(
        reinterpret_cast<const std::uint16_t*>(strip.sums) + own * cell * kChannels,
        min(cell, width - own * cell), height, strips)}}};
    run_program<1>(program, mean, first_cell + own, cell_row);
    strip.colors[own] = mean[0].pixel[0];
    if (!enlarges) out.set(first_cell + own, cell_row[0], mean[0].pixel[0]);
  }
  if (!enlarges) return;
  meet();

  if (x >= width) return;
  Quad quad;
#pragma unroll
  for (int pixel = 0; pixel < 4; ++pixel)
    quad.pixel[pixel] = strip.colors[min(x + pixel, width - 1) * strips.inverse >> 20];
  const auto store_as = [&](Format format) {
    const Word first = top * out.pitch + (left + x) * bytes_per_pixel(format);
    for_each_below<kSmall>(height,
                           [&](int row) { write_quad(out.data + (first + row * out.pitch), format, quad); });
  };
  out.format == Format::Bgra ? store_as(Format::Bgra) : store_as(out.format);
}

template <class Before>
PassFunction strips_after(Before before, const Pass& pass, Workspace& workspace) {
  const int cell = pass.stage().integer("cell");
  const Size size = pass.input.size;
  const Layout cells{{divide_up(size.width, cell), divide_up(size.height, cell)}, pass.core_input().format};
  const bool gray = cells.format == Format::Gray;
  const auto kernel = cell <= kSmallCell
                          ? (gray ? pixelate_strips<1, true, Before> : pixelate_strips<3, true, Before>)
                          : (gray ? pixelate_strips<1, false, Before> : pixelate_strips<3, false, Before>);
  const Strips strips{cell, cells_in_strip(cell), (1 << 20) / cell + 1,
                      static_cast<Word>(cell <= 16 ? divide_up(1 << 24, cell * cell) : 0)};
  return
      [=, &workspace, shape = tiled(size, pass.block, pass.footprint(workspace.gpu)),
       program = compile_program(pass.after, cells, workspace)](const PassInputs& in, ImageView out) mutable {
        before.bind(in);
        program.bind(in);
        launch_early(workspace, kernel, shape, in.first, before, out, strips, program);
      };
}

}  // namespace

PassFunction pixelate_strips_launcher(const Pass& pass, Workspace& workspace) {
  // A thread filters a whole column of a cell, so large cells would leave too few threads for it.
  constexpr int kLargestFiltered = 16;
  const Reading reading = compile_reading(pass.before, pass.input, workspace);
  if (reading.rest.length == 0) return strips_after<OpeningCurves>(reading, pass, workspace);
  if (pass.stage().integer("cell") <= kLargestFiltered) return strips_after(reading, pass, workspace);
  return in_sequence(program_launcher(reading, pass.input.size, kVectorized.block, workspace),
                     workspace.image(pass.core_input()), strips_after(OpeningCurves{}, pass, workspace));
}

}  // namespace halotone::cuda
