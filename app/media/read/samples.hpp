#pragma once

#include "app/media/source.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

/// Framed pictures spread evenly over a clip's range, or any other source's first. It moves the source.
PictureSeries sample_pictures(Source& source, const Framing& framing, TimeRange range = {});

}  // namespace halotone
