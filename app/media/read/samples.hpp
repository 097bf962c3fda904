#pragma once

#include "app/media/source.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

/// Another reader of the same clip, which decodes in software on one thread.
using OpenAgain = std::function<std::unique_ptr<Source>()>;

/// Framed pictures spread evenly over a clip's range, or any other source's first. It moves the source.
PictureSeries sample_pictures(Source& source, const Framing& framing, TimeRange range = {},
                              const OpenAgain& open_again = nullptr);

}  // namespace halotone
