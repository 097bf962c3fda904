#pragma once

// What stands behind the person: a Bgr picture of any size, which `background` enlarges.

#include "kernels/image/sampling.hpp"
#include "kernels/plan/wiring.hpp"

namespace halotone {

inline const NamedPicture& fill_of(const Stage& stage) { return std::get<NamedPicture>(stage["fill"]); }

/// Writes the stage's colour, picture or clip.
PictureId given_backdrop(const Stage& stage, PictureId picture, Wiring& wiring);

/// Its pictures, for a result of that size.
PictureClip::Player backdrop_player(const Stage& stage, Size size);

/// Reads the picture, the person's mask and any alpha, and writes the picture blurred without the person. It
/// works on cells, so its cost does not grow with the radius.
PictureId blurred_backdrop(const Stage& stage, const std::vector<PictureId>& reads, Wiring& wiring);

inline constexpr int kBackdropReach = 8;    ///< The most cells that the blur reaches.
inline constexpr int kBackdropSamples = 2;  ///< A side of a cell.

/// A Gaussian's weights by distance. They sum to at most 256.
struct BackdropWeights {
  int by_distance[kBackdropReach + 1];
};

BackdropWeights backdrop_weights(const Stage& stage);

/// Colours times their weights, and the weights times 255. Each fits 16 bits.
struct alignas(8) Weighed {
  std::uint16_t r, g, b, weight;
};

/// Sums of those.
struct WeighedSum {
  int r, g, b, weight;

  HALOTONE_PORTABLE void add(Weighed more, int times) {
    r += more.r * times;
    g += more.g * times;
    b += more.b * times;
    weight += more.weight * times;
  }

  [[nodiscard]] HALOTONE_PORTABLE Weighed shifted(int bits) const {
    const auto part = [bits](int sum) { return static_cast<std::uint16_t>(sum >> bits); };
    return {part(r), part(g), part(b), part(weight)};
  }
};

/// A pixel counts by the square of how far it is from being the person, which keeps their colours out of the
/// blur. It never counts for nothing, so that there is a result everywhere.
HALOTONE_PORTABLE Weighed weighed_cell(const ConstImageView& picture, const ConstImageView& mask,
                                       const ConstImageView& alpha, const int (&columns)[kBackdropSamples],
                                       const int (&rows)[kBackdropSamples]) {
  WeighedSum sum{};
  for (const int y : rows) {
    for (const int x : columns) {
      const int behind = 255 - mask.row(y)[x];
      const int seen = alpha.data != nullptr ? alpha.row(y)[x] : 255;
      const Rgb rgb = channels_of(picture.get(x, y));
      const auto half_word = [](int level) { return static_cast<std::uint16_t>(level); };
      sum.add({half_word(rgb.r), half_word(rgb.g), half_word(rgb.b), 255},
              1 + byte_product(byte_product(behind, behind), seen));
    }
  }
  return sum.shifted(2);
}

/// Colour over weight, rounded. The sums are those of both blurs.
HALOTONE_PORTABLE Color mean_color(WeighedSum sum) {
  const auto level = [weight = static_cast<unsigned>(sum.weight)](int total) {
    return static_cast<int>((static_cast<unsigned>(total) * 255 + weight / 2) / weight);
  };
  return pack_clamped({level(sum.r), level(sum.g), level(sum.b)});
}

namespace cuda {
Launcher given_backdrop_launcher, blurred_backdrop_launcher;
}  // namespace cuda

}  // namespace halotone
