#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/image/color.hpp"

namespace halotone {

/// Whether skin or lips of any shade can have that colour: red to orange, and neither vivid nor as
/// pale as a beige wall.
bool has_skin_color(Color color);

/// k-means: `count` centres for those samples.
using Clustering = std::function<Palette(std::span<const Color>, int count)>;

/// `count` colours, of which `share` are for the samples of `skin`, and the rest for `others`. Of four or
/// more for skin, one is for lips. With hardly any skin, it is the clustering of all the samples.
Palette cluster_with_skin(std::vector<Color> skin, std::vector<Color> others, int count, double share,
                          const Clustering& cluster);

}  // namespace halotone
