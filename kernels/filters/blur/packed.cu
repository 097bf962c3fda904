// The tuned blur for any card and any block shape. After `halo-tile`, three bottlenecks are left, and this
// removes each: the row sums' trip through global memory, by doing both passes on one tile; one multiply a
// tap, by dp4a and dp2a on planes of bytes; and one shared load a tap, by giving a thread 4x4 pixels.

#include "kernels/filters/blur/blur.hpp"
#include "kernels/filters/blur/fusion.cuh"

namespace halotone::cuda {
namespace {

struct PackedBlur {
  PackedTileShape tile;

  /// weights[g][i] holds the four weights that output i of a group gives to input group g. Shifting the
  /// weights for each output keeps every load aligned. Both passes use the same table.
  Word weights[kMaxBlurRadius / 2 + 1][4];
};

/// Fills the border's part of one row, which holds `length` pixels from column `first_x`. This thread does
/// every `stride`th place from `start`. A reflection is never further inside than its place is outside, so it
/// is always in the row already.
__device__ inline void reflect_edges(Word* row, int first_x, int length, int width, int halo, int start,
                                     int stride) {
  std::uint8_t* pixels = reinterpret_cast<std::uint8_t*>(row) - first_x;
  // The places on the left come first, and then those on the right.
  const int on_left = max(0, -first_x);
  const int places = on_left + clamped(first_x + length - width, 0, halo);
#pragma unroll 1
  for (int place = start; place < places; place += stride) {
    const int x = place < on_left ? -1 - place : width + place - on_left;
    const int once = x < 0 ? -x : 2 * width - 2 - x;
    pixels[x] = pixels[width > halo ? once : reflect(x, width)];
  }
}

/// Fills the planes with the tile and its halo: all channels, or `channel` alone if there is one plane.
template <int kChannels>
__device__ void load_tile(const ConstImageView& in, const PackedTileShape& tile, int channel, Word* planes) {
  const int left = 4 * (static_cast<int>(blockIdx.x) * tile.columns - tile.halo);
  const int top = 4 * (static_cast<int>(blockIdx.y) * tile.rows - tile.halo);
  int row = thread_rank() / tile.pitch();
  int column = thread_rank() % tile.pitch();
  const int2 stride{block_threads() % tile.pitch(), block_threads() / tile.pitch()};
  while (row < tile.height()) {
    const int x = left + 4 * column;
    const int y = reflect(top + row, in.height);
    if (x >= 0 && x < in.width) {
      const PlanarQuad quad = planes_of<kChannels>(load_raw(in, x, y), in.format);
#pragma unroll
      for (int c = 0; c < kChannels; ++c) {
        if (tile.planes == kChannels || c == channel) {
          planes[(tile.planes == kChannels ? c : 0) * tile.plane_words() + row * tile.pitch() + column] =
              quad.plane[c];
        }
      }
    }
    column += stride.x;
    row += stride.y + (column >= tile.pitch() ? 1 : 0);
    if (column >= tile.pitch()) column -= tile.pitch();
  }
  if (left >= 0 && left + 4 * tile.pitch() <= in.width) return;
  __syncthreads();
  for (int line = thread_place().y; line < tile.planes * tile.height(); line += block_size().y) {
    reflect_edges(planes + line * tile.pitch(), left, 4 * tile.pitch(), in.width, 4 * tile.halo,
                  thread_place().x, block_size().x);
  }
}

/// Row sums fit 16 bits. Those of two rows share a word, which is the form that dp2a wants next.
__device__ inline void blur_rows(const PackedBlur& blur, const Word* plane, uint4* sums) {
  const PackedTileShape& tile = blur.tile;
  for (int item = thread_rank(); item < tile.columns * tile.height() / 2; item += block_threads()) {
    const Word* pixels = plane + item / tile.columns * 2 * tile.pitch() + item % tile.columns;
    Word upper[4] = {};
    Word lower[4] = {};
    for (int group = 0; group <= 2 * tile.halo; ++group) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        upper[i] = __dp4a(pixels[group], blur.weights[group][i], upper[i]);
        lower[i] = __dp4a(pixels[group + tile.pitch()], blur.weights[group][i], lower[i]);
      }
    }
    sums[item] = make_uint4(upper[0] | lower[0] << 16, upper[1] | lower[1] << 16, upper[2] | lower[2] << 16,
                            upper[3] | lower[3] << 16);
  }
}

/// Shifts one more channel into each pixel from the low end, so channels are taken from last to first. Gray
/// stays as its sum.
template <int kChannels>
__device__ void blur_columns(const PackedBlur& blur, const uint4* sums, Quad (&result)[4]) {
  Word totals[4][4];
#pragma unroll
  for (int i = 0; i < 16; ++i) totals[i / 4][i % 4] = 32768;
  for (int group = 0; group <= 2 * blur.tile.halo; ++group, sums += 2 * blur.tile.columns) {
    const uint4 first = sums[0];
    const uint4 second = sums[blur.tile.columns];
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      const Word weights = blur.weights[group][row];
      totals[row][0] = __dp2a_hi(second.x, weights, __dp2a_lo(first.x, weights, totals[row][0]));
      totals[row][1] = __dp2a_hi(second.y, weights, __dp2a_lo(first.y, weights, totals[row][1]));
      totals[row][2] = __dp2a_hi(second.z, weights, __dp2a_lo(first.z, weights, totals[row][2]));
      totals[row][3] = __dp2a_hi(second.w, weights, __dp2a_lo(first.w, weights, totals[row][3]));
    }
  }
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    Color& pixel = result[i / 4].pixel[i % 4];
    pixel = kChannels == 1 ? totals[i / 4][i % 4] : __byte_perm(pixel, totals[i / 4][i % 4], 0x2106);
  }
}

template <int kChannels, class Fusion>
__global__ void HALOTONE_ANY_BLOCK blur_packed(ConstImageView in, ImageView out,
                                               const __grid_constant__ PackedBlur blur,
                                               const __grid_constant__ Fusion fusion) {
  const PackedTileShape& tile = blur.tile;
  auto* sums = shared_memory<uint4>();
  Word* planes = shared_memory<Word>() + tile.sum_words();
  const int column = thread_rank() % tile.columns;
  const int group = thread_rank() / tile.columns;
  Quad result[4] = {};
#pragma unroll 1
  for (int channel = kChannels - 1; channel >= 0; --channel) {
    if (channel == kChannels - 1 || tile.planes == 1) load_tile<kChannels>(in, tile, channel, planes);
    __syncthreads();
    blur_rows(blur, planes + (tile.planes == 1 ? 0 : channel * tile.plane_words()), sums);
    __syncthreads();
    if (group < tile.rows) blur_columns<kChannels>(blur, sums + 2 * group * tile.columns + column, result);
  }
  const int x = 4 * (static_cast<int>(blockIdx.x) * tile.columns + column);
  const int top = 4 * (static_cast<int>(blockIdx.y) * tile.rows + group);
  if (group >= tile.rows) return;
  // The rows rotate through result[0], so that the fused stages are compiled once.
#pragma unroll 1
  for (int y = top; y < top + 4 && out.contains(x, y); ++y) {
    Quad quads[1] = {result[0]};
    const int rows[1] = {y};
    fusion.template finish<kChannels>(quads, fusion.table(), x, rows);
    store_quad(out, x, y, quads[0]);
#pragma unroll
    for (int row = 0; row < 3; ++row) result[row] = result[row + 1];
  }
}

}  // namespace

PassFunction blur_packed_launcher(const Pass& pass, Workspace& workspace) {
  const BlurWeights weights = blur_weights(pass.stage());
  PackedBlur blur{packed_tile_shape(pass.launch(workspace.gpu))};
  for (int group = 0; group <= 2 * blur.tile.halo; ++group) {
    for (int output = 0; output < 4; ++output) {
      const int first = 4 * (group - blur.tile.halo) - output;
      blur.weights[group][output] = weights.word(first, first + 1, first + 2, first + 3);
    }
  }
  const LaunchShape shape = tiled(pass, workspace);
  return with_fusion(pass, workspace, [&]<class Fusion, class Channels>(Fusion fusion, Channels) {
    const auto kernel = blur_packed<Channels::value, Fusion>;
    return [=, &workspace](const PassInputs& in, ImageView out) mutable {
      fusion.bind(in);
      launch(workspace, kernel, shape, in.first, out, blur, fusion);
    };
  });
}

}  // namespace halotone::cuda
