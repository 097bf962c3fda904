#pragma once

// What a rival is written with. NVRTC compiles it before the user's file, once with HALOTONE_CHECKED and once
// without. docs/kernels.md describes it.

#include "kernels/custom/abi.hpp"
#include "kernels/image/color.hpp"

#ifdef HALOTONE_CHECKED
#include "kernels/custom/checked.cuh"
#define HALOTONE_AT ::halotone::SourceLine{__LINE__} =
#else
#define HALOTONE_AT
namespace halotone::access {

__device__ constexpr bool allowed(abi::Access, int, int, int, int, int) { return true; }
__device__ constexpr bool before_tile_read(int, int, int, int, int, int, int) { return true; }
__device__ constexpr bool before_tile_write(int, int, int, int, int, int, int) { return true; }
__device__ inline void after_pixel_write(int, int, int) {}

}  // namespace halotone::access
#endif

extern __shared__ __align__(16) unsigned char halotone_shared[];

namespace halotone {

// NVRTC 12.0 has no __builtin_LINE. So `program_text` puts HALOTONE_AT before the first argument of each get
// and set, and in the checked build that argument carries its line along. To the user's own methods it is as
// it was.
template <class T>
struct OnLine {
  T&& value;
  int line;

  __device__ operator T&&() const { return static_cast<T&&>(value); }
};

struct SourceLine {
  int line;

  template <class T>
  __device__ OnLine<T> operator=(T&& value) const {
    return {static_cast<T&&>(value), line};
  }
};

struct Index {
  int value;
  int line = 0;

  __device__ Index(int number) : value(number) {}
  template <class T>
  __device__ Index(OnLine<T> number) : value(number.value), line(number.line) {}
  __device__ operator int() const { return value; }
};

/// The border of a blur: ... 2 1 | 0 1 2 ...
__device__ inline int mirrored(int index, int length) {
  if (index >= 0 && index < length) return index;
  const int period = max(1, 2 * length - 2);
  const int place = abs(index % period);
  return place < length ? place : period - place;
}

struct Picture : abi::View {
  __device__ bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }

  /// A gray pixel reads as three equal channels.
  __device__ Color get(Index x, int y) const {
    if (!access::allowed(abi::Access::ReadPicture, x, y, width, height, x.line)) return 0;
    const unsigned char* pixel = data + y * pitch + x * channels;
    return channels == 1 ? gray_color(pixel[0]) : pack({pixel[2], pixel[1], pixel[0]});
  }
};

struct Output : abi::View {
  __device__ bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }

  __device__ void set(Index x, int y, Color color) const {
    if (!access::allowed(abi::Access::WritePicture, x, y, width, height, x.line)) return;
    access::after_pixel_write(x, y, width);
    unsigned char* pixel = data + y * pitch + x * channels;
    if (channels == 4) {
      *reinterpret_cast<Color*>(pixel) = color | kOpaque;
      return;
    }
    for (int channel = 0; channel < 3 && channel < channels; ++channel)
      pixel[channel] = static_cast<unsigned char>(color >> 8 * channel);
  }
};

/// Values in global memory, to be read.
template <class T>
struct Table : abi::List {
  __device__ T get(Index index) const {
    if (!access::allowed(abi::Access::ReadTable, index, 0, size, 1, index.line)) return T();
    return static_cast<const T*>(data)[index];
  }
};

/// Part of the block's shared memory, as rows of elements.
template <class T>
class Tile {
 public:
  /// It starts `start` bytes in: give a second tile the first one's `end()`.
  __device__ Tile(int columns, int rows, int start = 0)
      : width(columns), height(rows), start_((start + kAlignment - 1) & -kAlignment) {}

  __device__ T get(Index x, int y) const {
    if (access::before_tile_read(x, y, width, height, start_, sizeof(T), x.line)) return at(x, y);
    // What is read in its place is the same on every run, and stands out.
    T stand_in;
    memset(&stand_in, 0xA5, sizeof(T));
    return stand_in;
  }

  __device__ void set(Index x, int y, T value) const {
    if (access::before_tile_write(x, y, width, height, start_, sizeof(T), x.line)) at(x, y) = value;
  }

  __device__ int end() const { return start_ + width * height * static_cast<int>(sizeof(T)); }

  const int width, height;

 private:
  static constexpr int kAlignment = alignof(T);

  __device__ T& at(int x, int y) const {
    return reinterpret_cast<T*>(halotone_shared + start_)[y * width + x];
  }

  int start_;
};

template <class A, class B>
inline constexpr bool kSameType = false;
template <class A>
inline constexpr bool kSameType<A, A> = true;

}  // namespace halotone

using namespace halotone;
