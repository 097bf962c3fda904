#pragma once

// The drawing filters study a picture's cells, of which there are about as many at any size, and touch each
// pixel only to paint it. Each is a Drawing: one list of steps, which either backend's Renderer runs.
//
//   Drawing(renderer, stage, size)          makes its fields and tables.
//   drawing.draw(renderer, inputs, out)     runs for each frame. The second input holds the cells.
//
//   renderer.field<T>(size, margin)         is memory for a Field.
//   renderer.table(vector)                  is a copy that steps can `fetch` from.
//   renderer.keep(inputs, make)         is what `make` gives, which runs again only for other inputs.
//   renderer.fill(field, step)              sets it to `step(x, y)`, margin and all.
//   renderer.paint(out, brush)              sets each pixel to `brush(x, y)`.
//   renderer.paint(out, field, zoom, brush) sets it to `brush(x, y, the field's value between its cells)`.

#include <cmath>

#include "kernels/image/sampling.hpp"

namespace halotone {

/// Four bytes that are mixed alike: a Color, and one more above it.
using Bytes4 = std::uint32_t;

inline constexpr Bytes4 kEvenBytes = 0x00FF00FF;
inline constexpr Bytes4 kHalves = 0x00800080;

/// Reads what no running kernel writes. Told so, a GPU keeps the value across its stores.
template <class T>
HALOTONE_PORTABLE T fetch(const T* place) {
#ifdef __CUDA_ARCH__
  return __ldg(place);
#else
  return *place;
#endif
}

HALOTONE_PORTABLE int magnitude(int value) { return value < 0 ? -value : value; }

/// Clamps from zero to `high`, in one instruction on the cards that have it.
HALOTONE_PORTABLE int capped(int value, int high) {
#ifdef __CUDA_ARCH__
  return __vimin_s32_relu(value, high);
#else
  return clamped(value, 0, high);
#endif
}

HALOTONE_PORTABLE Bytes4 with_top_byte(Color color, int top) {
  return color | static_cast<Bytes4>(top) << 24;
}

/// `value` in 1/`one`, to the nearest.
inline int fixed_point(double value, double one = 256) {
  // As lround, which is a call, and too slow for a table that changes with every frame.
  const double scaled = value * one;
  const int whole = static_cast<int>(scaled);
  return whole + static_cast<int>(2 * (scaled - whole));
}

/// Bytes 1 and 3, each in a half of the word.
HALOTONE_PORTABLE Bytes4 odd_bytes(Bytes4 bytes) {
#ifdef __CUDA_ARCH__
  return __byte_perm(bytes, 0, 0x4341);
#else
  return bytes >> 8 & kEvenBytes;
#endif
}

/// The high byte of each half of two words, in turn.
HALOTONE_PORTABLE Bytes4 high_bytes(Bytes4 even, Bytes4 odd) {
#ifdef __CUDA_ARCH__
  return __byte_perm(even, odd, 0x7351);
#else
  return odd_bytes(even) | (odd & ~kEvenBytes);
#endif
}

/// A weighted sum of Bytes4, two bytes a multiplication. The weights must come to 256 at most.
struct ByteSums {
  Bytes4 even = 0;
  Bytes4 odd = 0;

  HALOTONE_PORTABLE void add(Bytes4 bytes, int weight) {
    even += (bytes & kEvenBytes) * weight;
    odd += odd_bytes(bytes) * weight;
  }

  /// Each sum over 256, rounded half up.
  [[nodiscard]] HALOTONE_PORTABLE Bytes4 mean() const { return high_bytes(even + kHalves, odd + kHalves); }

  [[nodiscard]] HALOTONE_PORTABLE Rgb channels() const {
    return {static_cast<int>(even >> 16), static_cast<int>(odd & 0xFFFF), static_cast<int>(even & 0xFFFF)};
  }
};

/// From `a` at 0 to `b` at 256, rounded half up, at one multiplication for two bytes. A half that borrows
/// from its neighbour in the slope pays it back in the sum.
class Fade {
 public:
  Fade() = default;
  HALOTONE_PORTABLE Fade(Bytes4 a, Bytes4 b)
      : even_((a & kEvenBytes) * 256 + kHalves),
        odd_(odd_bytes(a) * 256 + kHalves),
        even_slope_((b & kEvenBytes) - (a & kEvenBytes)),
        odd_slope_(odd_bytes(b) - odd_bytes(a)) {}

  HALOTONE_PORTABLE Bytes4 operator()(int share) const {
    return high_bytes(even_ + even_slope_ * share, odd_ + odd_slope_ * share);
  }

 private:
  Bytes4 even_, odd_, even_slope_, odd_slope_;
};

HALOTONE_PORTABLE Bytes4 between(Bytes4 a, Bytes4 b, int share) {
#ifdef __CUDA_ARCH__
  // Here a multiplication costs no more than an addition, and brings one along.
  ByteSums sums{kHalves, kHalves};
  sums.add(a, 256 - share);
  sums.add(b, share);
  return high_bytes(sums.even, sums.odd);
#else
  return Fade(a, b)(share);
#endif
}

/// A value for each cell, and for `margin` more on every side, so that steps need no tests for borders.
template <class T>
struct Field {
  T* origin = nullptr;
  int width = 0;
  int height = 0;
  int margin = 0;
  int pitch = 0;

  static std::size_t count(Size size, int margin) {
    return Size{size.width + 2 * margin, size.height + 2 * margin}.area();
  }

  /// In memory of `count` values.
  static Field in(T* memory, Size size, int margin) {
    const int pitch = size.width + 2 * margin;
    return {memory + margin * pitch + margin, size.width, size.height, margin, pitch};
  }

  HALOTONE_PORTABLE T operator()(int x, int y) const { return fetch(origin + (y * pitch + x)); }

  /// Between two cells of row `y`. `across` is in 1/256 of a cell.
  [[nodiscard]] HALOTONE_PORTABLE T along(int across, int y) const {
    const int left = y * pitch + (across >> 8);
    return between(fetch(origin + left), fetch(origin + left + 1), across & 255);
  }

  /// Between four cells.
  [[nodiscard]] HALOTONE_PORTABLE T among(int across, int down) const {
    return between(along(across, down >> 8), along(across, (down >> 8) + 1), down & 255);
  }
};

/// Where a pixel's middle lies among the middles of cells, in 1/256 of one. It takes a margin of 1.
class Zoom {
 public:
  explicit Zoom(int cell) : half_pixel_((65536 + cell / 2) / cell) {}

  HALOTONE_PORTABLE int operator()(int pixel) const { return ((2 * pixel + 1) * half_pixel_ >> 9) - 128; }

 private:
  int half_pixel_;
};

inline Size cells_in(Size size, int cell) {
  return {divide_up(size.width, cell), divide_up(size.height, cell)};
}

/// The cells' colours, with those at the border repeated for ever.
struct RepeatedCells {
  ConstImageView cells;

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    return cells.get(clamped(x, 0, cells.width - 1), clamped(y, 0, cells.height - 1));
  }
};

}  // namespace halotone
