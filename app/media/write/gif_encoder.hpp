#pragma once

#include <string>

#include "app/media/frame.hpp"

namespace halotone {

/// One frame of a GIF, in palette indices.
struct GifPicture {
  TargetPlane indices;
  TargetPlane shown;  ///< What is there already, in the same palette. With no data for nothing.
  Size size;
  int transparent = -1;  ///< The index that shows what is there, or -1.
  int tolerance = 0;     ///< How far a colour may be off where that compresses better. Zero is exact.
};

/// Bits an index, for that many colours and room for one more.
int gif_depth(const Palette& palette);

/// The picture's LZW data, in blocks. A pixel that is there already is coded as transparent or as itself,
/// whichever makes the longer string.
std::string gif_data(const GifPicture& picture, const Palette& palette);

/// Gives each pixel the index that is shown, where the two colours are within `tolerance`.
void keep_near_pixels(const GifPicture& picture, const Palette& palette);

}  // namespace halotone
