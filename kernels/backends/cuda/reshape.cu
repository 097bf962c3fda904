// The kernels that scale and turn a frame's picture.

#include <algorithm>
#include <climits>

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/image/resample.hpp"

namespace halotone::cuda {
namespace {

struct DeviceTaps {
  int stride;
  const int* first;
  const std::int16_t* weights;

  [[nodiscard]] __device__ int weight(int output, int tap) const {
    return __ldg(weights + output * stride + tap);
  }
};

DeviceTaps upload_taps(const AxisTaps& taps, Workspace& workspace) {
  return {taps.stride, workspace.upload(taps.first.data(), taps.first.size()),
          workspace.upload(taps.weights.data(), taps.weights.size())};
}

constexpr Block kResampleBlock{32, 8};

struct ResampleJob {
  DeviceTaps across, down;
  int tile;        ///< Pixels across a block's part of the result. A multiple of 4.
  int words;       ///< The most words of an input row that those need.
  short4* levels;  ///< Room for every block's, where shared memory is too small. Else null.
};

/// A warp takes a part of a row. First it goes down the columns, where channels do not matter, a word a
/// thread. Then it goes along the result of that, which never leaves shared memory.
template <int kChannels>
__global__ void resample_kernel(ConstImageView in, ImageView out, ResampleJob job) {
  const int y = grid_y();
  const int left = static_cast<int>(blockIdx.x) * job.tile;
  const int last = min(left + job.tile, out.width) - 1;
  if (y >= out.height) return;
  short4* levels = job.levels != nullptr
                       ? job.levels + (static_cast<std::size_t>(y) * gridDim.x + blockIdx.x) * job.words
                       : shared_memory<short4>() + thread_place().y * job.words;
  const int first_word = job.across.first[left] * kChannels / 4;
  const int words = ((job.across.first[last] + job.across.stride) * kChannels + 3) / 4 - first_word;
  const int top = job.down.first[y];
#pragma unroll 4
  for (int word = thread_place().x; word < words; word += kWarp) {
    int sums[4] = {};
#pragma unroll 2
    for (int tap = 0; tap < job.down.stride; ++tap) {
      const Word bytes = __ldg(reinterpret_cast<const Word*>(in.row(top + tap)) + first_word + word);
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[i] += job.down.weight(y, tap) * byte_of(bytes, i);
    }
    levels[word] = make_short4(after_columns(sums[0]), after_columns(sums[1]), after_columns(sums[2]),
                               after_columns(sums[3]));
  }
  __syncwarp();
  const int x = left + 4 * thread_place().x;
  if (x > last) return;
  Quad quad{};
#pragma unroll
  for (int pixel = 0; pixel < 4; ++pixel) {
    const int column = min(x + pixel, last);
    const auto* level = reinterpret_cast<const std::int16_t*>(levels) +
                        (job.across.first[column] * kChannels - 4 * first_word);
    int sums[kChannels] = {};
#pragma unroll 2
    for (int tap = 0; tap < job.across.stride; ++tap, level += kChannels) {
#pragma unroll
      for (int i = 0; i < kChannels; ++i) sums[i] += job.across.weight(column, tap) * level[i];
    }
#pragma unroll
    for (int i = 0; i < kChannels; ++i) quad.pixel[pixel] |= after_rows(sums[i]) << 8 * i;
  }
  store_quad(out, x, y, quad);
}

constexpr int kTurnTile = 64;
constexpr Block kTurnBlock{kTurnTile / 4, 16};

/// Reads a tile along the input's rows and writes it along the output's, so that both are coalesced.
__global__ void turn_kernel(ConstImageView in, ImageView out, Orientation turn) {
  __shared__ Color tile[kTurnTile][kTurnTile + 1];
  const int left = static_cast<int>(blockIdx.x) * kTurnTile;
  const int top = static_cast<int>(blockIdx.y) * kTurnTile;
  // The tile's corners in the input, whose whole quads are read: one more than fit, where it starts inside
  // one.
  constexpr int kQuads = kTurnTile / 4 + 1;
  const Place near = place_before_turn(turn, left, top, out.width, out.height);
  const Place far = place_before_turn(turn, left + kTurnTile - 1, top + kTurnTile - 1, out.width, out.height);
#pragma unroll 5
  for (int item = thread_rank(); item < kQuads * kTurnTile; item += kTurnBlock.width * kTurnBlock.height) {
    const int from_x = (min(near.x, far.x) & ~3) + 4 * (item % kQuads),
              from_y = min(near.y, far.y) + item / kQuads;
    if (from_x < 0 || from_y < 0 || from_x > max(near.x, far.x) || !in.contains(from_x, from_y)) continue;
    const Quad quad = unpack(load_raw(in, from_x, from_y), in.format);
    const int down = abs(from_y - near.y);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int across = near.x < far.x ? from_x + i - near.x : near.x - from_x - i;
      if (across >= 0 && across < kTurnTile)
        (turn.transpose ? tile[across][down] : tile[down][across]) = quad.pixel[i];
    }
  }
  __syncthreads();
  const int x = 4 * thread_place().x;
  for (int y = thread_place().y; y < kTurnTile && out.contains(left + x, top + y); y += kTurnBlock.height)
    store_quad(out, left + x, top + y, {{tile[y][x], tile[y][x + 1], tile[y][x + 2], tile[y][x + 3]}});
}

}  // namespace

PassFunction prepare_task(const task::Resample& resample, const Pass& pass, Workspace& workspace) {
  constexpr int kMostWords = 640;
  AxisTaps across = taps_for(resample.across);
  // A bar's pixels have no weights, and may as well read where their neighbours do.
  for (std::size_t x = 1; x < across.first.size(); ++x)
    across.first[x] = std::max(across.first[x], across.first[x - 1]);
  const int channels = bytes_per_pixel(pass.input.format);
  const int width = pass.output.size.width;
  ResampleJob job{upload_taps(across, workspace), upload_taps(taps_for(resample.down), workspace), 8 * kWarp,
                  INT_MAX};
  while (job.words > kMostWords && job.tile > 4) {
    job.tile /= 2;
    job.words = 0;
    for (int left = 0; left < width; left += job.tile) {
      const int end = across.first[std::min(left + job.tile, width) - 1] + across.stride;
      job.words = std::max(job.words, divide_up(end * channels, 4) - across.first[left] * channels / 4);
    }
  }
  LaunchShape shape = tiled(pass.output.size, kResampleBlock, {{job.tile, kResampleBlock.height}});
  if (job.words <= kMostWords) {
    shape.shared_bytes = kResampleBlock.height * job.words * static_cast<int>(sizeof(short4));
  } else {
    job.levels = workspace.allocate<short4>(std::size_t{shape.grid.x} * job.words * pass.output.size.height);
  }
  return [=, &workspace](ConstImageView in, ImageView out) {
    launch(workspace, channels == 1 ? resample_kernel<1> : resample_kernel<3>, shape, in, out, job);
  };
}

PassFunction prepare_task(const task::Turn& turn, const Pass& pass, Workspace& workspace) {
  const LaunchShape shape = tiled(pass.output.size, kTurnBlock, {{kTurnTile, kTurnTile}});
  return [=, &workspace](ConstImageView in, ImageView out) {
    launch(workspace, turn_kernel, shape, in, out, turn.orientation);
  };
}

}  // namespace halotone::cuda
