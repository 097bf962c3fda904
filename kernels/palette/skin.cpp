#include "kernels/palette/skin.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace halotone {
namespace {

/// In degrees from red towards yellow, for a colour whose red is its largest channel.
int red_hue(Color color) {
  const auto [r, g, b] = channels_of(color);
  return 60 * (g - b) / (r - std::min(g, b));
}

}  // namespace

bool has_skin_color(Color color) {
  const auto [r, g, b] = channels_of(color);
  const int chroma = r - std::min(g, b);
  return r >= 48 && r > std::max(g, b) && 100 * chroma >= 18 * r && 100 * chroma <= 68 * r &&
         red_hue(color) >= -15 && red_hue(color) <= 40;
}

Palette cluster_with_skin(std::vector<Color> skin, std::vector<Color> others, int count, double share,
                          const Clustering& cluster) {
  int kept = std::min(static_cast<int>(std::lround(share * count)), count - 1);
  if (others.empty()) kept = count;
  if (kept == 0 || 200 * skin.size() < others.size()) {
    others.insert(others.end(), skin.begin(), skin.end());
    return cluster(others, count);
  }
  Palette palette = kept < count ? cluster(others, count - kept) : Palette();
  const auto add = [&](std::span<const Color> samples, int colors) {
    for (const Color color : cluster(samples, colors)) palette.push_back(color);
  };
  // Lips are too small to win a centre, but they are the reddest part of a face, its shadows aside.
  const double total = std::transform_reduce(skin.begin(), skin.end(), 0.0, std::plus(),
                                             [](Color color) { return luma(color); });
  const double shadow = 0.85 * total / static_cast<double>(skin.size());
  const std::size_t lips = kept >= 4 ? skin.size() / 32 : 0;
  std::ranges::sort(skin, {},
                    [=](Color color) { return std::tuple(luma(color) < shadow, red_hue(color), color); });
  if (lips > 0) add(std::span(skin).first(lips), 1);
  add(std::span(skin).subspan(lips), lips > 0 ? kept - 1 : kept);
  return palette;
}

}  // namespace halotone
