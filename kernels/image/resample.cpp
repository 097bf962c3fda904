#include "kernels/image/resample.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/base/parallel.hpp"
#include "kernels/image/sampling.hpp"

namespace halotone {
namespace {

double cubic_weight(double distance) {
  constexpr double kA = -0.75;
  if (distance <= 1) return ((kA + 2) * distance - (kA + 3)) * distance * distance + 1;
  return distance < 2 ? ((kA * distance - 5 * kA) * distance + 8 * kA) * distance - 4 * kA : 0;
}

}  // namespace

void stretch(ConstImageView from, ImageView to) {
  const auto place_of = [](int part, int parts, int length) {
    const double place = std::clamp(1 / (1.0 * parts / length) * (part + 0.5) - 0.5, 0.0, length - 1.0);
    const int first = static_cast<int>(place);
    return Between{first, std::min(first + 1, length - 1), nearest_int(256 * (place - first))};
  };
  const int channels = bytes_per_pixel(from.format);
  std::vector<Between> columns(to.width);
  for (int x = 0; x < to.width; ++x) columns[x] = place_of(x, to.width, from.width);
  for_each_row(to.height, [&](int y) {
    const Between rows = place_of(y, to.height, from.height);
    std::uint8_t* out = to.row(y);
    for (const Between column : columns) {
      for (int channel = 0; channel < channels; ++channel) {
        const auto across = [&](int row) {
          const std::uint8_t* bytes = from.row(row) + channel;
          return bytes[channels * column.first] * (256 - column.share) +
                 bytes[channels * column.second] * column.share;
        };
        *out++ = static_cast<std::uint8_t>(
            (across(rows.first) * (256 - rows.share) + across(rows.second) * rows.share + 32768) >> 16);
      }
    }
  });
}

void shrink_by_area(ConstImageView from, ImageView to) {
  // In units in which a source pixel is `parts` long, and a result's is `length`.
  const auto each_under = [](int part, int parts, int length, const auto& add) {
    for (int place = part * length / parts; place * parts < (part + 1) * length; ++place)
      add(place, std::min((place + 1) * parts, (part + 1) * length) - std::max(place * parts, part * length));
  };
  const int channels = bytes_per_pixel(from.format);
  for_each_row(to.height, [&](int y) {
    std::vector<int> sums(from.row_bytes());
    each_under(y, to.height, from.height, [&](int row, int weight) {
      for (int i = 0; i < from.row_bytes(); ++i) sums[i] += weight * from.row(row)[i];
    });
    for (int i = 0; i < to.row_bytes(); ++i) {
      double sum = 0;
      each_under(i / channels, to.width, from.width,
                 [&](int x, int weight) { sum += 1.0 * weight * sums[channels * x + i % channels]; });
      to.row(y)[i] = static_cast<std::uint8_t>(nearest_int(sum / static_cast<double>(from.size().area())));
    }
  });
}

AxisTaps taps_for(const AxisScale& axis) {
  const double step = (axis.end - axis.begin) / axis.count;
  const bool by_area = step > 1 || axis.changes_nothing();
  const bool aligned = step == std::floor(step) && axis.begin == std::floor(axis.begin);
  const int reach = by_area ? static_cast<int>(std::ceil(step)) + (aligned ? 0 : 1) : 4;
  AxisTaps taps{std::min(reach, axis.length), std::vector<int>(axis.count)};
  taps.weights.resize(static_cast<std::size_t>(axis.count) * taps.stride);
  for (int i = 0; i < axis.count; ++i) {
    const double from = axis.begin + i * step;
    const double centre = from + step / 2;
    if (centre < 0 || centre > axis.length) continue;
    const int start = static_cast<int>(std::floor(by_area ? from : centre - 1.5));
    taps.first[i] = std::clamp(start, 0, axis.length - taps.stride);
    // The running sum is what is rounded, so the weights add up exactly.
    double sum = 0;
    int given = 0;
    for (int place = start; place < start + reach; ++place) {
      sum += by_area ? std::max(0.0, std::min(place + 1.0, from + step) - std::max(1.0 * place, from)) / step
                     : cubic_weight(std::abs(place + 0.5 - centre));
      const int weight = static_cast<int>(std::lround(sum * (1 << kTapBits))) - given;
      given += weight;
      taps.weights[i * taps.stride + std::clamp(place, 0, axis.length - 1) - taps.first[i]] += weight;
    }
  }
  return taps;
}

}  // namespace halotone
