// The colour tags of ITU-T H.273, as libav gives them. Each function throws, by name, for one that is not
// known.
#pragma once

#include "app/media/libav.hpp"
#include "kernels/image/frame_format.hpp"

namespace halotone {

ColorDescription::Transfer transfer_of(int code);
ColorDescription::Primaries primaries_of(int code);

/// What a picture's tags say, or what is usual for one that has none.
ColorDescription color_of(const AVFrame& picture);

}  // namespace halotone
