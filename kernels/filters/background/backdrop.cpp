#include "kernels/filters/background/backdrop.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/base/parallel.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

int backdrop_cell(const Stage& stage) { return divide_up(stage.integer("k"), kBackdropReach); }

constexpr int kBackdropTaps = 2 * kBackdropReach + 1;

/// Each of `count` sums, over the values that lie at the same place after each of the taps' starts.
HALOTONE_WIDE_VECTORS void sum_taps(const std::array<const Weighed*, kBackdropTaps>& starts,
                                    const BackdropWeights& weights, WeighedSum* __restrict sums, int count) {
  std::fill_n(sums, count, WeighedSum());
  for (int tap = 0; tap < kBackdropTaps; ++tap) {
    const Weighed* __restrict values = starts[tap];
    const int weight = weights.by_distance[std::abs(tap - kBackdropReach)];
    for (int x = 0; x < count; ++x) sums[x].add(values[x], weight);
  }
}

PassFunction blur_backdrop_on_cpu(const Pass& pass, Store& store) {
  const Stage& stage = pass.stage();
  return [weights = backdrop_weights(stage), across = store.allocate<Weighed>(pass.output.size.area())](
             const PassInputs& in, ImageView out) {
    const int width = out.width;
    const auto row_of = [&](int y) {
      return &across[static_cast<std::size_t>(clamped(y, 0, out.height - 1)) * width];
    };
    for_each_band(out.height, [&](int top, int bottom) {
      std::vector<Weighed> cells(width + 2 * kBackdropReach);
      std::vector<WeighedSum> sums(width);
      std::array<const Weighed*, kBackdropTaps> starts{};
      for (int tap = 0; tap < kBackdropTaps; ++tap) starts[tap] = &cells[tap];
      for (int y = top; y < bottom; ++y) {
        const int rows[] = {place_under(2 * y, 2 * out.height, in.first.height),
                            place_under(2 * y + 1, 2 * out.height, in.first.height)};
        for (int place = 0; place < std::ssize(cells); ++place) {
          const int x = clamped(place - kBackdropReach, 0, width - 1);
          const int columns[] = {place_under(2 * x, 2 * width, in.first.width),
                                 place_under(2 * x + 1, 2 * width, in.first.width)};
          cells[place] = weighed_cell(in.first, in.second, in.third, columns, rows);
        }
        sum_taps(starts, weights, sums.data(), width);
        std::ranges::transform(sums, row_of(y), [](const WeighedSum& sum) { return sum.shifted(8); });
      }
    });
    for_each_band(out.height, [&](int top, int bottom) {
      std::vector<WeighedSum> sums(width);
      std::array<const Weighed*, kBackdropTaps> starts{};
      for (int y = top; y < bottom; ++y) {
        for (int tap = 0; tap < kBackdropTaps; ++tap) starts[tap] = row_of(y + tap - kBackdropReach);
        sum_taps(starts, weights, sums.data(), width);
        for (int x = 0; x < width; ++x) out.set(x, y, mean_color(sums[x]));
      }
    });
  };
}

PassFunction give_backdrop_on_cpu(const Pass& pass, Store& store) {
  const Stage& stage = pass.stage();
  return [&player = store.keep(std::pair(fill_of(stage), pass.output), [&] {
    return backdrop_player(stage, pass.output.size);
  })](const PassInputs& in, ImageView out) { convert(player(in.frame->time)->view(), out); };
}

}  // namespace

BackdropWeights backdrop_weights(const Stage& stage) {
  const double sigma = 0.4 * stage.integer("k") / backdrop_cell(stage);
  const auto height = [sigma](int distance) {
    return std::exp(-0.5 * distance * distance / (sigma * sigma));
  };
  double total = 0;
  for (int distance = -kBackdropReach; distance <= kBackdropReach; ++distance) total += height(distance);
  BackdropWeights weights{};
  for (int distance = 0; distance <= kBackdropReach; ++distance)
    weights.by_distance[distance] = static_cast<int>(256 * height(distance) / total);
  return weights;
}

PictureClip::Player backdrop_player(const Stage& stage, Size size) {
  const NamedPicture& fill = fill_of(stage);
  if (fill.clip) return fill.clip->play(size);
  auto still = std::make_shared<Image>(Layout{size, Format::Bgr});
  if (fill.image) {
    convert(scaled_to(fill.image->view(), size).view(), still->view());
  } else {
    still->view().set(0, 0, parse_color(fill.name).value_or(0));
  }
  return [shown = std::shared_ptr<const Image>(std::move(still))](double) -> const auto& { return shown; };
}

PictureId given_backdrop(const Stage& stage, PictureId picture, Wiring& wiring) {
  static constexpr Helper kGiven{
      "backdrop",
      {"copy", "Uploaded when it changes.", HALOTONE_LAUNCHER(given_backdrop_launcher)},
      give_backdrop_on_cpu};
  const Size size = fill_of(stage).image || fill_of(stage).clip ? wiring.layout_of(picture).size : Size{1, 1};
  return wiring.run(kGiven, stage, {picture}, {size, Format::Bgr});
}

PictureId blurred_backdrop(const Stage& stage, const std::vector<PictureId>& reads, Wiring& wiring) {
  static constexpr Helper kBlurred{
      "backdrop",
      {"cells", "Cells, rows, then columns.", HALOTONE_LAUNCHER(blurred_backdrop_launcher)},
      blur_backdrop_on_cpu};
  const Size size = wiring.layout_of(reads.front()).size;
  const int cell = backdrop_cell(stage);
  return wiring.run(kBlurred, stage, reads,
                    {{divide_up(size.width, cell), divide_up(size.height, cell)}, Format::Bgr});
}

}  // namespace halotone
