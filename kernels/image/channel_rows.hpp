#pragma once

// Moves a row between its three forms: packed BGR, a plane for each channel, and whole colours. OpenCV's
// split and merge store past the cache, which is slow for a row that is read again at once.

#include <cstdint>

#include "kernels/image/color.hpp"

namespace halotone {

struct ChannelRows {
  std::uint8_t *blue, *green, *red;
};

void split_pixels(const std::uint8_t* bgr, int count, ChannelRows to);
void merge_pixels(ChannelRows from, int count, std::uint8_t* bgr);

/// A colour's highest byte is ignored, so they may be BGRA.
void split_colors(const Color* colors, int count, ChannelRows to);
void merge_colors(ChannelRows from, int count, Color* colors);

void pixels_to_colors(const std::uint8_t* bgr, int count, Color* colors);
void colors_to_pixels(const Color* colors, int count, std::uint8_t* bgr);

}  // namespace halotone
