// Pixel art in one trip through the picture. A block takes a strip of cells: it sums their columns, finishes
// one cell a thread with the per-pixel stages that follow, and then writes each cell at its full size. The
// small picture never reaches global memory, and one block's arithmetic hides behind the others' loads and
// stores.

#include "kernels/device/launch.cuh"
#include "kernels/filters/per_pixel/program.cuh"
#include "kernels/filters/pixelate/pixelate.hpp"

namespace halotone::cuda {
namespace {

/// Each byte of a quad's column, summed over `rows` rows. A word's even and odd bytes each add up in the
/// halves of another.
template <int kChannels>
__device__ void sum_columns(const std::uint8_t* from, int pitch, int rows, uint2* sums) {
  Word even[kChannels] = {};
  Word odd[kChannels] = {};
#pragma unroll 4
  for (int row = 0; row < rows; ++row, from += pitch) {
#pragma unroll
    for (int i = 0; i < kChannels; ++i) {
      const Word word = __ldg(reinterpret_cast<const Word*>(from) + i);
      even[i] += word & 0x00FF00FF;
      odd[i] += __byte_perm(word, 0, 0x4341);
    }
  }
#pragma unroll
  for (int i = 0; i < kChannels; ++i)
    sums[i] = {__byte_perm(even[i], odd[i], 0x5410), __byte_perm(even[i], odd[i], 0x7632)};
}

struct Strips {
  int cell;
  int cells;          ///< Across a strip.
  int inverse;        ///< x * inverse >> 20 is x / cell, for any x in a strip.
  Word area_inverse;  ///< The same with 24 bits for a whole cell's area, or 0 where that would not be exact.
};

template <int kChannels>
__device__ Color mean_of_columns(const std::uint16_t* sums, int columns, int rows, const Strips& strips) {
  const Word count = columns * rows;
  Word totals[3] = {count / 2, count / 2, count / 2};
#pragma unroll 4
  for (int column = 0; column < columns; ++column) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) totals[channel] += *sums++;
  }
  const auto total = [&](int channel) { return totals[channel % kChannels]; };
  if (const Word inverse = strips.area_inverse; inverse != 0 && count == strips.cell * strips.cell)
    return gather_bytes(total(0) * inverse, total(1) * inverse, total(2) * inverse, 0, 3);
  return total(0) / count + 256 * (total(1) / count) + 65536 * (total(2) / count);
}

/// `out` has a pixel a cell, or else the source's size.
template <int kChannels, int kRows>
__global__ void __launch_bounds__(kStripThreads, resident_blocks(kRows == 1 ? 8 : 6, kStripThreads))
    pixelate_strips(ConstImageView in, ImageView out, Strips strips,
                    const __grid_constant__ Program program) {
  __shared__ uint2 sums[kRows][kStripThreads * kChannels];
  __shared__ Color colors[kRows][4 * kStripThreads];
  const int cell = strips.cell;
  const int first_cell = static_cast<int>(blockIdx.x) * strips.cells;
  const int first_row = static_cast<int>(blockIdx.y) * kRows;
  const int left = first_cell * cell;
  const int width = min(strips.cells * cell, in.width - left);
  // With no second row, the first is finished twice, which is harmless.
  const int last = kRows > 1 && (first_row + 1) * cell < in.height ? 1 : 0;
  int cell_rows[kRows] = {first_row};
  cell_rows[kRows - 1] = first_row + last;
  const auto height_of = [&](int i) { return min(cell, in.height - cell_rows[i] * cell); };
  const int x = 4 * thread_rank();
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (i > last || x >= width) break;
    program.prefetch(first_cell + (x * strips.inverse >> 20), cell_rows[i]);
    sum_columns<kChannels>(in.row(cell_rows[i] * cell) + (left + x) * kChannels, in.pitch, height_of(i),
                           sums[i] + thread_rank() * kChannels);
  }
  __syncthreads();

  const bool enlarges = out.width == in.width && out.height == in.height;
  for (int own = thread_rank(); own * cell < width; own += kStripThreads) {
    Quad means[kRows];
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      means[i] = {{mean_of_columns<kChannels>(
          reinterpret_cast<const std::uint16_t*>(sums[i * last]) + own * cell * kChannels,
          min(cell, width - own * cell), height_of(i), strips)}};
    }
    run_program<1>(program, means, first_cell + own, cell_rows);
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      colors[i][own] = means[i].pixel[0];
      if (!enlarges) out.set(first_cell + own, cell_rows[i], means[i].pixel[0]);
    }
  }
  if (!enlarges) return;
  __syncthreads();

#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    if (i > last || x >= width) break;
    Quad quad;
#pragma unroll
    for (int pixel = 0; pixel < 4; ++pixel)
      quad.pixel[pixel] = colors[i][min(x + pixel, width - 1) * strips.inverse >> 20];
    const auto store_as = [&](Format format) {
      std::uint8_t* to = out.row(cell_rows[i] * cell) + (left + x) * bytes_per_pixel(format);
      for (int rows = height_of(i); rows > 0; --rows, to += out.pitch) write_quad(to, format, quad);
    };
    out.format == Format::Bgra ? store_as(Format::Bgra) : store_as(out.format);
  }
}

}  // namespace

PassFunction pixelate_strips_launcher(const Pass& pass, Workspace& workspace) {
  const int cell = pass.stage().integer("cell");
  const Size size = pass.input.size;
  const Layout cells{{divide_up(size.width, cell), divide_up(size.height, cell)}, pass.input.format};
  const bool gray = cells.format == Format::Gray;
  const auto kernel = rows_in_strip(cell) == 1 ? (gray ? pixelate_strips<1, 1> : pixelate_strips<3, 1>)
                                               : (gray ? pixelate_strips<1, 2> : pixelate_strips<3, 2>);
  const Strips strips{cell, cells_in_strip(cell), (1 << 20) / cell + 1,
                      static_cast<Word>(cell <= 16 ? divide_up(1 << 24, cell * cell) : 0)};
  return
      [=, &workspace, shape = tiled(size, pass.block, pass.footprint(workspace.gpu)),
       program = compile_program(pass.after, cells, workspace)](const PassInputs& in, ImageView out) mutable {
        program.bind(in);
        launch(workspace, kernel, shape, in.first, out, strips, program);
      };
}

}  // namespace halotone::cuda
