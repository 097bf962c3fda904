#include "kernels/palette/kmeans.hpp"

#include <algorithm>

#include "kernels/base/parallel.hpp"
#include "kernels/image/image.hpp"

namespace halotone {
namespace {

Palette draw_seeds(std::span<const Color> samples, int count) {
  std::vector<std::uint32_t> distances(kSeedSamples, kFarthest);
  Palette seeds;
  for (int round = 0; round < count; ++round) {
    unsigned long long best = 0;
    for (int i = 0; i < kSeedSamples; ++i) {
      const Color color = samples[seed_sample_place(i, static_cast<int>(samples.size()))];
      if (round > 0)
        distances[i] =
            std::min(distances[i], match_key(channels_of(color), channels_of(seeds.back()), 0) >> 8);
      best = std::max(best, seed_key(distances[i], round, i, color));
    }
    seeds.push_back(static_cast<Color>(best) & kWhite);
  }
  return seeds;
}

/// Each sample's match_key for its nearest centre. Samples are the inner loop, which then vectorizes.
void assign(std::span<const Color> samples, const Palette& centres, std::span<std::uint32_t> keys) {
  std::ranges::fill(keys, kNoMatch >> 1);
  for (int index = 0; index < std::ssize(centres); ++index) {
    const Rgb centre = channels_of(centres[index]);
    for (std::size_t i = 0; i < samples.size(); ++i)
      keys[i] = std::min(keys[i], match_key(channels_of(samples[i]), centre, index));
  }
}

}  // namespace

Palette cluster_on_cpu(std::span<const Color> samples, int count) {
  constexpr int kBatch = 256;
  Palette centres = draw_seeds(samples, count);
  std::vector<std::uint32_t> keys(samples.size());
  for (int round = 0; round < kLloydRounds; ++round) {
    for_each_row(divide_up(static_cast<int>(samples.size()), kBatch), [&](int batch) {
      const std::size_t first = static_cast<std::size_t>(batch) * kBatch;
      const std::size_t size = std::min<std::size_t>(kBatch, samples.size() - first);
      assign(samples.subspan(first, size), centres, std::span(keys).subspan(first, size));
    });
    std::vector<ClusterSum> sums(count);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      ClusterSum& sum = sums[keys[i] & 255];
      const Rgb rgb = channels_of(samples[i]);
      sum = {sum.r + rgb.r, sum.g + rgb.g, sum.b + rgb.b, sum.count + 1};
    }
    const Palette before = centres;
    for (int index = 0; index < count; ++index) centres[index] = centre_of(sums[index], centres[index]);
    if (centres == before) break;
  }
  return centres;
}

}  // namespace halotone
