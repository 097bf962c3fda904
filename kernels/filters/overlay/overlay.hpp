#pragma once

#include "kernels/image/sampling.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {

/// A logo at its size and place, in the backend's memory.
struct PlacedLogo {
  const std::uint32_t* pixels;  ///< Bgra, times alpha, with no padding.
  int left, top, width, height;
  int amount;  ///< In 1/256.
  bool white;  ///< For the pass over the picture's alpha.

  [[nodiscard]] HALOTONE_PORTABLE Color over(Color color, int x, int y) const {
    if (x < left || x >= left + width || y < top || y >= top + height) return color;
    const std::uint32_t pixel = pixels[(y - top) * width + x - left];
    const int alpha = static_cast<int>(pixel >> 24);
    const Rgb ink = channels_of(white ? gray_color(alpha) : pixel & kWhite);
    const Rgb laid = channels_of(multiplied(color, gray_color(255 - alpha))) + ink;
    return pack_clamped(mixed(channels_of(color), laid, amount));
  }
};

PlacedLogo place_logo(const Pass& pass, Store& store);

namespace cuda {
Launcher overlay_launcher;
}

}  // namespace halotone
