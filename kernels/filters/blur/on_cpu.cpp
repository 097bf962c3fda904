// The CPU's Gaussian, all in 16-bit lanes. The sums down the columns are cut into a row of high bytes and one
// of low bytes, and each of those is summed across, so no sum passes 255 * 256.

#include "kernels/filters/blur/on_cpu.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "kernels/base/parallel.hpp"
#include "kernels/filters/blur/blur.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

/// Each lane holds two neighbouring bytes, or the sum for one of them.
using BytePairs = std::uint16_t __attribute__((vector_size(32)));
constexpr int kBlurStep = sizeof(BytePairs);

/// The weights by distance, each already in every lane.
struct WideWeights {
  int reach;
  std::vector<std::uint16_t> lanes;

  explicit WideWeights(const BlurWeights& weights) : reach(weights.reach) {
    for (int distance = 0; distance <= reach; ++distance)
      lanes.insert(lanes.end(), kBlurStep / 2, static_cast<std::uint16_t>(weights.at(distance)));
  }
};

/// The weighted sums for the even and the odd bytes of one vector.
struct TapSums {
  BytePairs even, odd;
};

/// Sums for two vectors at once, which share the loop and its weights. `bytes_at(offset, 0 or 1)` gives a
/// tap. Whole lanes are summed, overflow and all, and the odd bytes' part is taken out afterwards.
template <class BytesAt>
[[gnu::always_inline]] inline void sum_blur_taps(const std::uint16_t* weights, int reach,
                                                 const BytesAt& bytes_at, std::array<TapSums, 2>& sums) {
  BytePairs weight, before, after;
  std::memcpy(&weight, weights, kBlurStep);
  for (const int i : {0, 1}) {
    std::memcpy(&before, bytes_at(0, i), kBlurStep);
    sums[i] = {before * weight, (before >> 8) * weight};
  }
  for (int distance = 1; distance <= reach; ++distance) {
    std::memcpy(&weight, weights + distance * (kBlurStep / 2), kBlurStep);
    for (const int i : {0, 1}) {
      std::memcpy(&before, bytes_at(-distance, i), kBlurStep);
      std::memcpy(&after, bytes_at(distance, i), kBlurStep);
      sums[i].even += (before + after) * weight;
      sums[i].odd += ((before >> 8) + (after >> 8)) * weight;
    }
  }
  for (TapSums& sum : sums) sum.even -= sum.odd << 8;
}

// In both passes, a row's last step overlaps the one before.

/// `rows` points at the middle one.
HALOTONE_WIDE_VECTORS void blur_down(const std::uint16_t* weights, int reach, const std::uint8_t* const* rows,
                                     int count, std::uint8_t* highs, std::uint8_t* lows) {
  for (int next = 0; next < count; next += 2 * kBlurStep) {
    const std::array<std::ptrdiff_t, 2> at{std::min(next, count - kBlurStep),
                                           std::min(next + kBlurStep, count - kBlurStep)};
    std::array<TapSums, 2> sums;
    sum_blur_taps(weights, reach, [=](int offset, int i) { return rows[offset] + at[i]; }, sums);
    for (const int i : {0, 1}) {
      const BytePairs high = sums[i].even >> 8 | (sums[i].odd & 0xFF00);
      const BytePairs low = (sums[i].even & 0xFF) | sums[i].odd << 8;
      std::memcpy(highs + at[i], &high, kBlurStep);
      std::memcpy(lows + at[i], &low, kBlurStep);
    }
  }
}

HALOTONE_WIDE_VECTORS void blur_across(const std::uint16_t* weights, int reach, const std::uint8_t* highs,
                                       const std::uint8_t* lows, int count, std::ptrdiff_t channels,
                                       std::uint8_t* out) {
  for (int next = 0; next < count; next += kBlurStep) {
    const int at = std::min(next, count - kBlurStep);
    std::array<TapSums, 2> sums;
    sum_blur_taps(
        weights, reach, [=](int offset, int i) { return (i == 0 ? highs : lows) + at + offset * channels; },
        sums);
    const auto& [high, low] = sums;
    const BytePairs bytes =
        (high.even + (low.even >> 8) + 128) >> 8 | ((high.odd + (low.odd >> 8) + 128) & 0xFF00);
    std::memcpy(out + at, &bytes, kBlurStep);
  }
}

void blur_band(const WideWeights& weights, ConstImageView in, ImageView out, int top, int bottom) {
  const int reach = weights.reach;
  const int channels = bytes_per_pixel(in.format);
  const int padded = (in.width + 2 * reach) * channels;
  std::vector<std::uint8_t> sums(2 * static_cast<std::size_t>(padded));
  std::uint8_t* highs = sums.data() + reach * channels;
  std::uint8_t* lows = highs + padded;
  std::vector<const std::uint8_t*> rows;
  for (int y = top - reach; y < bottom + reach; ++y) rows.push_back(in.row(reflect(y, in.height)));
  for (int y = top; y < bottom; ++y) {
    blur_down(weights.lanes.data(), reach, &rows[y - top + reach], in.row_bytes(), highs, lows);
    for (int distance = 1; distance <= reach; ++distance) {
      for (const int x : {-distance, in.width - 1 + distance}) {
        for (std::uint8_t* row : {highs, lows})
          std::copy_n(row + reflect(x, in.width) * channels, channels, row + x * channels);
      }
    }
    blur_across(weights.lanes.data(), reach, highs, lows, in.row_bytes(), channels, out.row(y));
  }
}

/// For a row that is shorter than a vector.
void blur_narrow_row(const BlurWeights& weights, ConstImageView in, ImageView out, int y) {
  std::array<Rgb, kBlurStep> columns{};
  for (int x = 0; x < in.width; ++x) {
    for (int tap = -weights.reach; tap <= weights.reach; ++tap)
      columns[x] = columns[x] + channels_of(in.get(x, reflect(y + tap, in.height))) * weights.at(tap);
  }
  for (int x = 0; x < in.width; ++x) {
    Rgb sum{};
    for (int tap = -weights.reach; tap <= weights.reach; ++tap)
      sum = sum + columns[reflect(x + tap, in.width)] * weights.at(tap);
    out.set(x, y, pack(shift_rounded(sum, 16)));
  }
}

}  // namespace

PassFunction blur_on_cpu(const Pass& pass, Store& /*store*/) {
  const Stage& stage = pass.stage();
  return [weights = blur_weights(stage), wide = WideWeights(blur_weights(stage))](ConstImageView in,
                                                                                  ImageView out) {
    if (in.row_bytes() >= kBlurStep) {
      for_each_band(in.height, [&](int top, int bottom) { blur_band(wide, in, out, top, bottom); });
    } else {
      for_each_row(in.height, [&](int y) { blur_narrow_row(weights, in, out, y); });
    }
  };
}

}  // namespace halotone
