// The passes that scale, turn and enlarge a picture, and those that deal with its alpha.

#include <algorithm>
#include <cstring>

#include "kernels/backends/cpu/tasks.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/image/resample.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {
namespace {

HALOTONE_WIDE_VECTORS void resample_columns(ConstImageView in, const AxisTaps& down, int y,
                                            int* __restrict sums) {
  const int count = in.row_bytes();
  std::fill_n(sums, count, 0);
  for (int tap = 0; tap < down.stride; ++tap) {
    const std::int16_t weight = down.weights[y * down.stride + tap];
    const std::uint8_t* row = in.row(down.first[y] + tap);
    if (weight == 0) continue;
    for (int i = 0; i < count; ++i) sums[i] += weight * row[i];
  }
  for (int i = 0; i < count; ++i) sums[i] = after_columns(sums[i]);
}

/// A pixel's channels are the first lanes of one vector, so `levels` and `sums` must have three to spare.
HALOTONE_WIDE_VECTORS void resample_row(const int* levels, const AxisTaps& across, int channels,
                                        int* __restrict sums, std::uint8_t* __restrict out) {
  using Lanes = int __attribute__((vector_size(16)));
  const int width = static_cast<int>(across.first.size());
  const int stride = across.stride;
  const std::int16_t* weight = across.weights.data();
  for (int x = 0; x < width; ++x) {
    const int* level = levels + across.first[x] * channels;
    Lanes sum{};
    for (int tap = 0; tap < stride; ++tap, level += channels) {
      Lanes pixel;
      std::memcpy(&pixel, level, sizeof pixel);
      sum += pixel * int{*weight++};
    }
    std::memcpy(sums + x * channels, &sum, sizeof sum);
  }
  for (int i = 0; i < width * channels; ++i) out[i] = static_cast<std::uint8_t>(after_rows(sums[i]));
}

}  // namespace

PassFunction prepare_on_cpu(const task::Resample& resample) {
  return
      [across = taps_for(resample.across), down = taps_for(resample.down)](ConstImageView in, ImageView out) {
        for_each_band(out.height, [&](int top, int bottom) {
          std::vector<int> levels(in.row_bytes() + 3);
          std::vector<int> sums(out.row_bytes() + 3);
          for (int y = top; y < bottom; ++y) {
            resample_columns(in, down, y, levels.data());
            resample_row(levels.data(), across, bytes_per_pixel(in.format), sums.data(), out.row(y));
          }
        });
      };
}

PassFunction prepare_on_cpu(const task::Turn& turn) {
  return [orientation = turn.orientation](ConstImageView in, ImageView out) {
    for_each_band(out.height, [&](int top, int bottom) {
      const auto turn_pixels = [&]<int kBytes>(std::integral_constant<int, kBytes>) {
        for (int y = top; y < bottom; ++y) {
          const auto source_of = [&](int x) {
            const Place from = place_before_turn(orientation, x, y, out.width, out.height);
            return std::ptrdiff_t{from.y} * in.pitch + std::ptrdiff_t{from.x} * kBytes;
          };
          const std::ptrdiff_t step = source_of(1) - source_of(0);
          const std::uint8_t* from = in.data + source_of(0);
          std::uint8_t* to = out.row(y);
          for (std::ptrdiff_t x = 0, width = out.width; x < width; ++x)
            std::memcpy(to + kBytes * x, from + step * x, kBytes);
        }
      };
      in.format == Format::Gray ? turn_pixels(std::integral_constant<int, 1>())
                                : turn_pixels(std::integral_constant<int, 3>());
    });
  };
}

PassFunction prepare_on_cpu(const task::Enlarge& enlarge) {
  return [times = enlarge.times](ConstImageView in, ImageView out) {
    for_each_row(in.height, [&](int row) {
      const int top = row * times;
      for (int x = 0; x < out.width; ++x) out.set(x, top, in.get(x / times, row));
      for (int y = top + 1; y < std::min(top + times, out.height); ++y)
        std::memcpy(out.row(y), out.row(top), out.row_bytes());
    });
  };
}

PassFunction prepare_on_cpu(AlphaOp step) {
  return [step](const PassInputs& in, ImageView out) {
    for_each_row(out.height, [=](int y) {
      for (int x = 0; x < out.width; ++x) apply_alpha_op(step, in.first, in.second, out, x, y);
    });
  };
}

}  // namespace halotone
