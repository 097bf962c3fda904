#pragma once

#include <vector>

#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/filters/cells/cells.hpp"

namespace halotone::cuda {

inline constexpr int kFilledRows = 4;

/// A thread takes a few cells of a column, which share most of their loads. A field is small enough to stay
/// in the second cache from step to step.
template <class T, class Formula>
__global__ void HALOTONE_ANY_BLOCK fill_kernel(Field<T> to, Formula step, int rows) {
  await_kernel_before();
  const int x = grid_x() - to.margin;
  const int top = rows * grid_y() - to.margin;
  const int end = min(top + rows, to.height + to.margin);
  if (x >= to.width + to.margin) return;
  if (top + kFilledRows <= end) {
    T values[kFilledRows];
#pragma unroll
    for (int i = 0; i < kFilledRows; ++i) values[i] = step(x, top + i);
#pragma unroll
    for (int i = 0; i < kFilledRows; ++i) to.origin[(top + i) * to.pitch + x] = values[i];
    return;
  }
#pragma unroll 1
  for (int y = top; y < end; ++y) to.origin[y * to.pitch + x] = step(x, y);
}

/// A thread walks down a column of quads, so what a brush works out from x alone is worked out once.
template <class Brush>
__global__ void HALOTONE_ANY_BLOCK paint_kernel(ImageView out, Brush brush) {
  await_kernel_before();
  const int x = 4 * grid_x();
  const int top = kPaintedRows * grid_y();
  if (!out.contains(x, top)) return;
#pragma unroll 1
  for (int y = top; y < min(top + kPaintedRows, out.height); ++y) {
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) quad.pixel[i] = brush(min(x + i, out.width - 1), y);
    store_quad(out, x, y, quad);
  }
}

/// The same, keeping the field's rows above and below in registers: a pixel then costs three instructions,
/// and no load.
template <class Brush>
__global__ void HALOTONE_ANY_BLOCK paint_zoomed_kernel(ImageView out, Field<Bytes4> from, Zoom zoom,
                                                       Brush brush) {
  await_kernel_before();
  const int x = 4 * grid_x();
  const int top = kPaintedRows * grid_y();
  if (!out.contains(x, top)) return;
  int columns[4];
  Fade fades[4] = {};
  Bytes4 lower[4];
  int stretched = zoom(top) >> 8;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    columns[i] = min(x + i, out.width - 1);
    lower[i] = from.along(zoom(columns[i]), stretched);
  }
#pragma unroll 1
  for (int y = top; y < min(top + kPaintedRows, out.height); ++y) {
    if (stretched == zoom(y) >> 8) {
      ++stretched;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const Bytes4 upper = lower[i];
        lower[i] = from.along(zoom(columns[i]), stretched);
        fades[i] = Fade(upper, lower[i]);
      }
    }
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) quad.pixel[i] = brush(columns[i], y, fades[i](zoom(y) & 255));
    store_quad(out, x, y, quad);
  }
}

/// Runs each of a Drawing's steps as a kernel.
class GpuRenderer : public DrawingMemory {
 public:
  GpuRenderer(Workspace& workspace, Block block)
      : DrawingMemory(workspace), workspace_(&workspace), block_(block) {}

  template <class T, class Formula>
  void fill(const Field<T>& to, const Formula& step) const {
    // A field that cannot fill the card takes as long as one thread does.
    constexpr std::size_t kThreadsEach = 2048;
    const Size size{to.pitch, to.height + 2 * to.margin};
    const int rows = size.area() < workspace_->gpu.multiprocessors * kThreadsEach ? 1 : kFilledRows;
    launch_early(*workspace_, fill_kernel<T, Formula>, covering(size, block_, {1, rows}), to, step, rows);
  }

  template <class Brush>
  void paint(ImageView out, const Brush& brush) const {
    launch_early(*workspace_, paint_kernel<Brush>, painting(out), out, brush);
  }

  template <class Brush>
  void paint(ImageView out, const Field<Bytes4>& from, Zoom zoom, const Brush& brush) const {
    launch_early(*workspace_, paint_zoomed_kernel<Brush>, painting(out), out, from, zoom, brush);
  }

 private:
  [[nodiscard]] LaunchShape painting(ImageView out) const {
    return covering(out.size(), block_, {4, kPaintedRows});
  }

  Workspace* workspace_;
  Block block_;
};

/// The launcher of the filter that `Drawing` draws.
template <class Drawing>
PassFunction draw_on_gpu(const Pass& pass, Workspace& workspace) {
  const GpuRenderer renderer(workspace, pass.block);
  const Drawing drawing(renderer, pass.stage(), pass.output.size);
  return [renderer, drawing](const PassInputs& in, ImageView out) { drawing.draw(renderer, in, out); };
}

}  // namespace halotone::cuda
