#pragma once

#include <functional>

#include "kernels/run/pipeline.hpp"

namespace halotone {

/// Pictures to take a palette from: `count` of them, fetched one at a time. A fetch may return no picture.
struct PictureSeries {
  int count = 1;
  std::function<std::optional<Frame>(int)> fetch;
};

inline PictureSeries single_picture(const Frame& picture) {
  return {1, [picture](int) { return picture; }};
}

/// Up to `colors` colours, dark to light, for the pictures as `chain` leaves them. Reconfigures `pipeline`,
/// and so makes its stages forget. `skin` is the share of them that is kept for a face.
Palette extract_palette(const Chain& chain, const PictureSeries& pictures, int colors, Pipeline& pipeline,
                        double skin = 0);

/// What makes the picture that the stage's palette must fit: the stages before it. Where the chain applies
/// only to the person or the background, the other is hidden.
Chain sampled_chain(const Chain& chain, std::size_t place);

/// Whether a stage that is on has `palette=auto` and no colours yet.
bool lacks_auto_palette(const Chain& chain);

/// Gives each such stage its colours, from the pictures as they reach it. Reconfigures `pipeline`, and so
/// makes its stages forget.
void resolve_auto_palettes(Chain& chain, const PictureSeries& pictures, Pipeline& pipeline);

}  // namespace halotone
