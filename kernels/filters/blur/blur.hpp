#pragma once

#include <array>
#include <cstdlib>

#include "kernels/chain/filter.hpp"

namespace halotone {

inline constexpr int kMaxBlurRadius = 64;

/// Shares by distance, as cv::getGaussianKernel gives them. With both sides they sum to 1.
using Gaussian = std::array<double, kMaxBlurRadius + 1>;
Gaussian gaussian(int radius, double sigma);

/// OpenCV's 8-bit Gaussian: weights that sum to 256. The result is (sum of wy * wx * pixel + 32768) >> 16.
struct BlurWeights {
  /// The furthest tap that is not zero. Rounding empties a wide kernel's tails, so this may be less than k.
  /// At zero the blur changes nothing. Above zero every weight is a byte.
  int reach = 0;
  std::array<int, kMaxBlurRadius + 1> by_distance{};

  [[nodiscard]] int at(int offset) const {
    return std::abs(offset) <= reach ? by_distance[std::abs(offset)] : 0;
  }

  /// The weights at four offsets, as the bytes of a word.
  [[nodiscard]] std::uint32_t word(int a, int b, int c, int d) const {
    return at(a) | at(b) << 8 | at(c) << 16 | static_cast<std::uint32_t>(at(d)) << 24;
  }
};

BlurWeights blur_weights(const Stage& stage);

/// For a filter that needs a blurred picture.
Stage blur_stage(int k);

/// The `packed` variant's tile in shared memory. A thread finishes 4x4 pixels of it.
struct PackedTileShape {
  int columns;  ///< In quads.
  int rows;     ///< In groups of four.
  int halo;     ///< In quads, and in groups of four rows.
  int planes;   ///< How many channels are held at once. One, if that is all that fits.

  [[nodiscard]] HALOTONE_PORTABLE int pitch() const { return columns + 2 * halo; }
  [[nodiscard]] HALOTONE_PORTABLE int height() const { return 4 * (rows + 2 * halo); }
  [[nodiscard]] HALOTONE_PORTABLE int sum_words() const { return 2 * columns * height(); }
  [[nodiscard]] HALOTONE_PORTABLE int plane_words() const { return pitch() * height(); }
  [[nodiscard]] int bytes() const { return 4 * (sum_words() + planes * plane_words()); }
};

PackedTileShape packed_tile_shape(const Launch& launch);

/// The `tensor` variant's shape. A block walks down a strip, 16 rows a step, and each warp takes 16 columns.
struct TensorShape {
  static constexpr int kWarps = 8;
  static constexpr int kStripWidth = 16 * kWarps;
  static constexpr int kStepRows = 16;

  int window;  ///< The 16-pixel pieces that one output piece depends on, across and down.

  /// Steps of source rows in flight from global memory. A wide window has fewer blocks to hide the wait.
  [[nodiscard]] HALOTONE_PORTABLE constexpr int raw_steps() const { return window < 5 ? 2 : 3; }

  [[nodiscard]] HALOTONE_PORTABLE constexpr int halo() const { return 8 * (window - 1); }
  [[nodiscard]] HALOTONE_PORTABLE constexpr int quads() const { return (kStripWidth + 2 * halo()) / 4; }

  /// Words. An odd number of 16-byte groups, so that eight rows fall in different banks.
  [[nodiscard]] HALOTONE_PORTABLE constexpr int plane_pitch() const { return quads() | 4; }
  [[nodiscard]] HALOTONE_PORTABLE constexpr int plane_words() const { return kStepRows * plane_pitch(); }

  /// Bytes of source before the strip: the halo, rounded up to whole sectors. A copy that starts in the
  /// middle of one makes the card fetch it twice.
  [[nodiscard]] HALOTONE_PORTABLE constexpr int raw_margin(int pixel_bytes) const {
    return (halo() * pixel_bytes + 31) & ~31;
  }

  /// Bytes. An odd multiple of 16 banks, so that a warp's two rows do not collide.
  [[nodiscard]] HALOTONE_PORTABLE constexpr int raw_pitch() const {
    return (3 * kStripWidth + 2 * raw_margin(3) + 63) / 128 * 128 + 64;
  }

  [[nodiscard]] HALOTONE_PORTABLE constexpr int bytes(int channels) const {
    return raw_steps() * kStepRows * raw_pitch() + 4 * (2 * channels * plane_words() + kMaxColors);
  }
};

/// Each window is a kernel to compile, so there are few.
inline constexpr std::array kTensorWindows{2, 3, 5, 9};

TensorShape tensor_shape(int reach);

/// How many blocks each kernel is compiled to fit on a multiprocessor. The rolling window sets its registers.
HALOTONE_PORTABLE constexpr int tensor_blocks_per_multiprocessor(int window, int channels, bool lean = true) {
  const int registers = 4 * window * (channels + 1) + (lean ? 40 : 64);
  const int blocks = 256 / registers;
  return blocks < 1 ? 1 : blocks;
}

namespace cuda {
Launcher blur_global_launcher, blur_partial_tile_launcher, blur_halo_tile_launcher, blur_packed_launcher,
    blur_tensor_launcher;
}  // namespace cuda

}  // namespace halotone
