#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/base/parallel.hpp"
#include "kernels/filters/cells/cells.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

/// Runs a Drawing's steps a row at a time, in loops that the compiler vectorizes.
class CpuRenderer : public DrawingMemory {
 public:
  explicit CpuRenderer(Store& store) : DrawingMemory(store) {}

  template <class T, class Formula>
  static void fill(const Field<T>& to, const Formula& step) {
    for_each_row(to.height + 2 * to.margin, [&](int row) {
      const int y = row - to.margin;
      set_span(to.origin + y * to.pitch, -to.margin, to.width + to.margin, [=](int x) { return step(x, y); });
    });
  }

  template <class Brush>
  static void paint(ImageView out, const Brush& brush) {
    for_each_band(out.height, [&](int top, int bottom) {
      std::vector<Color> row(out.width);
      for (int y = top; y < bottom; ++y) paint_row(out, y, row, [=](int x) { return brush(x, y); });
    });
  }

  /// The two rows of cells around a row of pixels are stretched once, and serve until it passes the lower.
  template <class Brush>
  static void paint(ImageView out, const Field<Bytes4>& from, Zoom zoom, const Brush& brush) {
    for_each_band(out.height, [&](int top, int bottom) {
      std::vector<Bytes4> upper(out.width), lower(out.width), under(out.width), row(out.width);
      int stretched = (zoom(top) >> 8) - 1;
      for (int y = top; y < bottom; ++y) {
        while (stretched <= zoom(y) >> 8) {
          upper.swap(lower);
          set_span(lower.data(), 0, out.width,
                   [=, at = ++stretched](int x) { return from.along(zoom(x), at); });
        }
        const auto value = [above = upper.data(), below = lower.data(), share = zoom(y) & 255](int x) {
          return between(above[x], below[x], share);
        };
        // A loop over packed pixels is not vectorized, so a picture that is painted over is widened first.
        if constexpr (requires { brush.picture; }) {
          convert(row_of(brush.picture, y), view_of_row(under));
          paint_row(out, y, row,
                    [=, pixels = under.data()](int x) { return brush.over(pixels[x], value(x)); });
        } else {
          paint_row(out, y, row, [=](int x) { return brush(x, y, value(x)); });
        }
      }
    });
  }

 private:
  template <class Byte>
  static BasicImageView<Byte> row_of(BasicImageView<Byte> picture, int y) {
    return {picture.row(y), picture.width, 1, picture.pitch, picture.format};
  }

  static ImageView view_of_row(std::vector<Color>& row) {
    return {reinterpret_cast<std::uint8_t*>(row.data()), static_cast<int>(row.size()), 1, 0, Format::Bgra};
  }

  template <class Formula>
  static void paint_row(ImageView out, int y, std::vector<Color>& row, const Formula& color_at) {
    set_span(row.data(), 0, out.width, color_at);
    convert(view_of_row(row), row_of(out, y));
  }

  // The formula is a copy, so that the compiler knows that no store changes it.
  template <class T, class Formula>
  [[gnu::flatten]] static void plain_span(T* __restrict to, int begin, int end, const Formula value_at) {
    for (int x = begin; x < end; ++x) to[x] = value_at(x);
  }

#ifdef __x86_64__
  // Clang cannot clone a template for several processors, so the choice is made by hand.
  template <class T, class Formula>
  [[gnu::target("avx2"), gnu::flatten]] static void wide_span(T* __restrict to, int begin, int end,
                                                              const Formula value_at) {
    for (int x = begin; x < end; ++x) to[x] = value_at(x);
  }
#endif

  template <class T, class Formula>
  static void set_span(T* to, int begin, int end, const Formula& value_at) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return wide_span(to, begin, end, value_at);
#endif
    plain_span(to, begin, end, value_at);
  }
};

/// The `prepare_cpu` of the filter that `Drawing` draws.
template <class Drawing>
PassFunction draw_on_cpu(const Pass& pass, Store& store) {
  CpuRenderer renderer(store);
  return [renderer, drawing = Drawing(renderer, pass.stage(), pass.output.size)](
             const PassInputs& in, ImageView out) { drawing.draw(renderer, in, out); };
}

}  // namespace halotone
