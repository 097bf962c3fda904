#include "kernels/image/channel_rows.hpp"

#include <cstring>

#include "kernels/image/vectors.hpp"

namespace halotone {
namespace {

/// Four colours, or four pixels and four bytes of the next two.
using FourPixels = std::uint8_t __attribute__((vector_size(16)));
constexpr int kPixelsTouched = 6;

HALOTONE_WIDE_VECTORS void split_bgr(const std::uint8_t* bgr, std::size_t count,
                                     std::uint8_t* __restrict blue, std::uint8_t* __restrict green,
                                     std::uint8_t* __restrict red) {
  for (std::size_t x = 0; x < count; ++x) {
    blue[x] = bgr[3 * x];
    green[x] = bgr[3 * x + 1];
    red[x] = bgr[3 * x + 2];
  }
}

HALOTONE_WIDE_VECTORS void split_words(const Color* colors, int count, std::uint8_t* __restrict blue,
                                       std::uint8_t* __restrict green, std::uint8_t* __restrict red) {
  for (int x = 0; x < count; ++x) {
    blue[x] = static_cast<std::uint8_t>(colors[x]);
    green[x] = static_cast<std::uint8_t>(colors[x] >> 8);
    red[x] = static_cast<std::uint8_t>(colors[x] >> 16);
  }
}

HALOTONE_WIDE_VECTORS void merge_bgr(ChannelRows from, int count, std::uint8_t* __restrict bgr) {
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    bgr[3 * x] = from.blue[x];
    bgr[3 * x + 1] = from.green[x];
    bgr[3 * x + 2] = from.red[x];
  }
}

HALOTONE_WIDE_VECTORS void merge_words(ChannelRows from, int count, Color* __restrict colors) {
  for (int x = 0; x < count; ++x) colors[x] = pack({from.red[x], from.green[x], from.blue[x]});
}

HALOTONE_WIDE_VECTORS void widen_bgr(const std::uint8_t* bgr, int count, Color* colors) {
  std::ptrdiff_t x = 0;
  for (FourPixels four; x + kPixelsTouched <= count; x += 4) {
    std::memcpy(&four, bgr + 3 * x, sizeof four);
    four = __builtin_shufflevector(four, FourPixels{}, 0, 1, 2, 16, 3, 4, 5, 16, 6, 7, 8, 16, 9, 10, 11, 16);
    std::memcpy(colors + x, &four, sizeof four);
  }
  for (; x < count; ++x) colors[x] = pack({bgr[3 * x + 2], bgr[3 * x + 1], bgr[3 * x]});
}

HALOTONE_WIDE_VECTORS void narrow_words(const Color* colors, int count, std::uint8_t* bgr) {
  std::ptrdiff_t x = 0;
  for (FourPixels four; x + kPixelsTouched <= count; x += 4) {
    std::memcpy(&four, colors + x, sizeof four);
    four = __builtin_shufflevector(four, four, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    std::memcpy(bgr + 3 * x, &four, sizeof four);
  }
  for (; x < count; ++x) std::memcpy(bgr + 3 * x, colors + x, 3);
}

}  // namespace

// Clang lets a function have several forms only if its first declaration says so.

void split_pixels(const std::uint8_t* bgr, int count, ChannelRows to) {
  split_bgr(bgr, count, to.blue, to.green, to.red);
}

void merge_pixels(ChannelRows from, int count, std::uint8_t* bgr) { merge_bgr(from, count, bgr); }

void split_colors(const Color* colors, int count, ChannelRows to) {
  split_words(colors, count, to.blue, to.green, to.red);
}

void merge_colors(ChannelRows from, int count, Color* colors) { merge_words(from, count, colors); }

void pixels_to_colors(const std::uint8_t* bgr, int count, Color* colors) { widen_bgr(bgr, count, colors); }

void colors_to_pixels(const Color* colors, int count, std::uint8_t* bgr) { narrow_words(colors, count, bgr); }

}  // namespace halotone
