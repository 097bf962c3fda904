#pragma once

// Picture files. The size of each is checked against the limits before any pixel is decoded.

#include "app/base/files.hpp"
#include "kernels/image/image.hpp"

namespace halotone {

/// Whether a readable file's first bytes are those of an image format. GIFs and animated AVIFs count as
/// video.
bool is_still(const Path& path);

/// Such a file is a still too, for what needs only its first picture.
bool is_animated_webp(const Path& path);

enum class Alpha : std::uint8_t { Drop, Keep };

/// The values that the file stores, whatever its colour profile: for a palette or a mask. Bgr and upright.
/// With Alpha::Keep, Bgra if some pixel is transparent.
Image read_still(const Path& path, Alpha alpha = Alpha::Drop);

/// The picture as it should look: upright, in sRGB, and Bgr, or Bgra if some pixel is transparent.
Image read_photo(const Path& path);

/// Whether the header of a PNG or a WebP allows for transparency. It reads no pixels.
bool declares_alpha(const Path& path);

}  // namespace halotone
