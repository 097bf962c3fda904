#pragma once

#include <functional>

#include "app/media/libav.hpp"

namespace halotone {

/// Opens a ProRes encoder on one thread, for that many rows, with that quantizer, or with zero to search for
/// one in each slice.
using OpenProRes = std::function<av::Codec(int rows, int quantizer)>;

/// One opaque frame, no larger than libav's own search would make it. Where a picture is too busy for its
/// profile, as dither is, that search takes ten times as long as the coding, and one quantizer for all slices
/// is nearer the picture. So only every eighth row of blocks is searched, to learn the size.
av::Packet prores_frame(const AVFrame& picture, const OpenProRes& open);

}  // namespace halotone
