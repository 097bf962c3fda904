#pragma once

#include <cstdint>
#include <vector>

/// Marks arithmetic that both backends compile, which is what keeps their bytes equal.
#ifdef __CUDACC__
#define HALOTONE_PORTABLE __host__ __device__ __forceinline__
#else
#define HALOTONE_PORTABLE inline
#endif

namespace halotone {

/// Before a loop over taps. With that gone, the CPU's loop over a row is the innermost, and is vectorized.
#if defined(__CUDA_ARCH__)
#define HALOTONE_UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define HALOTONE_UNROLLED
#else
#define HALOTONE_UNROLLED _Pragma("GCC unroll 25")
#endif

/// 0x00RRGGBB. In memory that is B, G, R and a zero: OpenCV's order.
using Color = std::uint32_t;
using Palette = std::vector<Color>;

inline constexpr int kMaxColors = 256;
inline constexpr int kLevels = 256;
inline constexpr Color kWhite = 0xFFFFFF;
inline constexpr std::uint32_t kOpaque = 0xFF000000;

// cv::cvtColor's weights, in 1/32768.
inline constexpr int kLumaRed = 9798;
inline constexpr int kLumaGreen = 19235;
inline constexpr int kLumaBlue = 3735;

HALOTONE_PORTABLE int clamped(int value, int low, int high) {
  const int raised = value < low ? low : value;
  return raised > high ? high : raised;
}

HALOTONE_PORTABLE int least(int a, int b) { return a < b ? a : b; }
HALOTONE_PORTABLE int most(int a, int b) { return a > b ? a : b; }

/// Signed channels, for colours, differences between colours, and points of a colour space.
struct Rgb {
  int r, g, b;
};

HALOTONE_PORTABLE Rgb operator+(Rgb a, Rgb b) { return {a.r + b.r, a.g + b.g, a.b + b.b}; }
HALOTONE_PORTABLE Rgb operator-(Rgb a, Rgb b) { return {a.r - b.r, a.g - b.g, a.b - b.b}; }
HALOTONE_PORTABLE Rgb operator+(Rgb a, int n) { return {a.r + n, a.g + n, a.b + n}; }
HALOTONE_PORTABLE Rgb operator*(Rgb a, int n) { return {a.r * n, a.g * n, a.b * n}; }
HALOTONE_PORTABLE int dot(Rgb a, Rgb b) { return a.r * b.r + a.g * b.g + a.b * b.b; }

HALOTONE_PORTABLE int brightest(Rgb a) { return most(a.r, most(a.g, a.b)); }

/// Divides by 2^bits, rounding halves up.
HALOTONE_PORTABLE Rgb shift_rounded(Rgb a, int bits) {
  const Rgb raised = a + (1 << (bits - 1));
  return {raised.r >> bits, raised.g >> bits, raised.b >> bits};
}

HALOTONE_PORTABLE Rgb clamped(Rgb a, int low, int high) {
  return {clamped(a.r, low, high), clamped(a.g, low, high), clamped(a.b, low, high)};
}

HALOTONE_PORTABLE int byte_of(std::uint32_t word, int which) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(__byte_perm(word, 0, 0x4440 + which));
#else
  return static_cast<int>(word >> 8 * which & 255);
#endif
}

HALOTONE_PORTABLE Rgb channels_of(Color color) {
  return {static_cast<int>(color >> 16 & 255), static_cast<int>(color >> 8 & 255),
          static_cast<int>(color & 255)};
}

/// Each channel must already be a byte.
HALOTONE_PORTABLE Color pack(Rgb a) { return static_cast<Color>(a.r << 16 | a.g << 8 | a.b); }

HALOTONE_PORTABLE Color pack_clamped(Rgb a) {
#ifdef __CUDA_ARCH__
  // Each instruction clamps two values, and shifts them in below what was packed before.
  Color color = 0;
  asm("cvt.pack.sat.u8.s32.b32 %0, 0, %1, 0; cvt.pack.sat.u8.s32.b32 %0, %2, %3, %0;"
      : "+r"(color)
      : "r"(a.r), "r"(a.g), "r"(a.b));
  return color;
#else
  return pack(clamped(a, 0, 255));
#endif
}

HALOTONE_PORTABLE Color gray_color(std::uint32_t level) { return level * 0x010101; }

HALOTONE_PORTABLE int luma(Rgb a) { return (dot(a, {kLumaRed, kLumaGreen, kLumaBlue}) + 16384) >> 15; }

HALOTONE_PORTABLE int luma(Color color) {
#ifdef __CUDA_ARCH__
  constexpr unsigned kBlueGreen = kLumaBlue | kLumaGreen << 16, kRed = kLumaRed;
  return static_cast<int>(__dp2a_hi(kRed, color, __dp2a_lo(kBlueGreen, color, 16384U)) >> 15);
#else
  return luma(channels_of(color));
#endif
}

/// Moves a colour away from its own gray, or towards it. `scale` is in 1/256.
HALOTONE_PORTABLE Color saturated(Color color, int scale) {
  const int gray = luma(color);
  return pack_clamped(shift_rounded((channels_of(color) + -gray) * scale, 8) + gray);
}

/// a * b / 255, rounded, for bytes.
HALOTONE_PORTABLE int byte_product(int a, int b) { return ((a * b + 128) * 257) >> 16; }

HALOTONE_PORTABLE Color multiplied(Color color, Color mask) {
  const Rgb a = channels_of(color);
  const Rgb b = channels_of(mask);
  return pack({byte_product(a.r, b.r), byte_product(a.g, b.g), byte_product(a.b, b.b)});
}

}  // namespace halotone
