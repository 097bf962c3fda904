#pragma once

#include "app/base/files.hpp"
#include "app/media/libav.hpp"
#include "kernels/image/frame_format.hpp"

namespace halotone {

/// The part of a track's pictures that its container says to show: an MP4's clean aperture, or Matroska's
/// pixel crop. Empty for all of them. libav passes neither on before release 7.1.
Rect container_crop(const AVFormatContext& input, const AVStream& track, const Path& file);

}  // namespace halotone
