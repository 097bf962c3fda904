#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/person/edge.hpp"
#include "kernels/run/remembered.hpp"

namespace halotone::cuda {
namespace {

using person::kEdgeRadius;
using person::kShrunkHeight;
using person::kShrunkWidth;
using person::Line;

constexpr int kWindowTile = 16;  ///< The side of a block and of its tile. It divides the small copy's.
constexpr int kWindowSide = kWindowTile + 2 * kEdgeRadius;

/// The sum over this thread's window of the small copy: the tile and its halo are loaded once, then summed
/// along rows, and then down columns.
template <class Load>
__device__ int4 window_sum(const Load& load) {
  __shared__ int4 values[kWindowSide][kWindowSide];
  __shared__ int4 rows[kWindowSide][kWindowTile];
  const auto add = [](int4& sum, const int4& more) {
    sum = {sum.x + more.x, sum.y + more.y, sum.z + more.z, sum.w + more.w};
  };
  const int2 own = thread_place();
  for (int place = thread_rank(); place < kWindowSide * kWindowSide; place += block_threads()) {
    const int x = place % kWindowSide;
    const int y = place / kWindowSide;
    values[y][x] = load(clamped(grid_x() - own.x + x - kEdgeRadius, 0, kShrunkWidth - 1),
                        clamped(grid_y() - own.y + y - kEdgeRadius, 0, kShrunkHeight - 1));
  }
  __syncthreads();
  for (int y = own.y; y < kWindowSide; y += kWindowTile) {
    int4 sum{};
    for (int tap = 0; tap <= 2 * kEdgeRadius; ++tap) add(sum, values[y][own.x + tap]);
    rows[y][own.x] = sum;
  }
  __syncthreads();
  int4 sum{};
  for (int tap = 0; tap <= 2 * kEdgeRadius; ++tap) add(sum, rows[own.y + tap][own.x]);
  return sum;
}

__global__ void fit_lines_kernel(ConstImageView shrunk, ConstImageView mask, Line* fitted) {
  const int4 sums = window_sum([&](int x, int y) {
    const int gray = luma(shrunk.get(x, y));
    const int level = person::rough_level(mask, x, y);
    return int4{gray, level, gray * gray, gray * level};
  });
  fitted[grid_y() * kShrunkWidth + grid_x()] = person::fitted_line({sums.x, sums.y, sums.z, sums.w});
}

__global__ void mean_lines_kernel(const Line* fitted, Line* lines) {
  const int4 sums = window_sum([&](int x, int y) {
    const Line line = fitted[y * kShrunkWidth + x];
    return int4{line.slope, line.offset, 0, 0};
  });
  lines[grid_y() * kShrunkWidth + grid_x()] = person::mean_line({sums.x, sums.y});
}

/// Four pixels a thread. `last` has no data for no past.
__global__ void apply_lines_kernel(ConstImageView source, ImageView out, ConstImageView last, ImageView next,
                                   const Line* __restrict__ lines, const Between* __restrict__ columns) {
  const int x = 4 * grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  const Between rows = place_between(y, out.height, kShrunkHeight);
  const auto line_at = [&](int column) {
    return line_between(lines[rows.first * kShrunkWidth + column], lines[rows.second * kShrunkWidth + column],
                        rows.share);
  };
  Quad quad = unpack(load_raw(source, x, y), source.format);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const Between column = columns[min(x + i, out.width - 1)];
    quad.pixel[i] = edge_level(line_between(line_at(column.first), line_at(column.second), column.share),
                               luma(quad.pixel[i]));
  }
  if (last.data != nullptr) {
    const Word levels = load_raw(last, x, y).a;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      quad.pixel[i] =
          person::calmed(static_cast<int>(quad.pixel[i]), static_cast<int>(levels >> 8 * i & 255));
  }
  store_quad(out, x, y, quad);
  store_quad(next, x, y, quad);
}

}  // namespace

PassFunction edge_launcher(const Pass& pass, Workspace& workspace) {
  const Size small{kShrunkWidth, kShrunkHeight};
  const LaunchShape windows = covering(small, {kWindowTile, kWindowTile});
  const LaunchShape quads = covering(pass.output.size, pass.block, {4, 1});
  Line* fitted = workspace.allocate<Line>(small.area());
  Line* lines = workspace.allocate<Line>(small.area());
  const std::vector<Between> places = places_between(pass.output.size.width, kShrunkWidth);
  const Between* columns = workspace.upload(places.data(), places.size());
  Remembered& past = Remembered::of(pass.owner, pass.output, workspace);
  return [=, &past, &workspace](const PassInputs& in, ImageView out) {
    launch(workspace, fit_lines_kernel, windows, in.second, in.third, fitted);
    launch(workspace, mean_lines_kernel, windows, fitted, lines);
    past.turn(in.history);
    launch(workspace, apply_lines_kernel, quads, in.first, out, past.last, past.next, lines, columns);
  };
}

}  // namespace halotone::cuda
