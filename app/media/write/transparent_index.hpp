#pragma once

#include "kernels/image/target.hpp"

namespace halotone {

/// GIF and indexed PNG have no alpha, but an index that stands for transparent.
struct TransparentIndex {
  int index = 0;
  bool took_a_color = false;  ///< All 256 were in use, so the rarest became its nearest neighbour.
  bool rounded = false;       ///< Some alpha was neither 0 nor 255.
};

/// In a picture of indices and alpha, gives the pixels with alpha under 128 an index of their own.
TransparentIndex mark_transparent(const Target& picture);

}  // namespace halotone
