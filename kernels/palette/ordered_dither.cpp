#include "kernels/palette/ordered_dither.hpp"

#include <cmath>

#include "kernels/palette/hash.hpp"
#include "kernels/palette/matcher.hpp"

namespace halotone {
namespace {

constexpr int kPlaces = kDitherTile * kDitherTile;

template <class RankAt>
std::vector<std::uint16_t> thresholds_from(const RankAt& rank_at, int ranks, double strength) {
  std::vector<std::uint16_t> thresholds(kPlaces);
  for (int place = 0; place < kPlaces; ++place) {
    const double centred = (rank_at(place) + 0.5) / ranks - 0.5;
    thresholds[place] = static_cast<std::uint16_t>((0.5 + centred * strength) * kThresholds);
  }
  return thresholds;
}

/// Dots on a tile that wraps around, and how crowded each place is by them.
class DotField {
 public:
  DotField() {
    constexpr double kSigma = 1.5;
    for (int y = -kReach; y <= kReach; ++y) {
      for (int x = -kReach; x <= kReach; ++x) {
        bump_.push_back(static_cast<int>(std::exp(-(x * x + y * y) / (2 * kSigma * kSigma)) * (1 << 24)));
      }
    }
    // A trace of noise breaks the ties that would otherwise grow a lattice.
    for (int place = 0; place < kPlaces; ++place) crowding_[place] = static_cast<int>(scramble(place) & 15);
  }

  void set(int place, bool dot) {
    if ((dots_[place] != 0) == dot) return;
    dots_[place] = dot ? 1 : 0;
    auto weight = bump_.begin();
    for (int y = -kReach; y <= kReach; ++y) {
      for (int x = -kReach; x <= kReach; ++x, ++weight) {
        const int near =
            ((place / kDitherTile + y) & (kDitherTile - 1)) * kDitherTile + ((place + x) & (kDitherTile - 1));
        crowding_[near] += dot ? *weight : -*weight;
      }
    }
  }

  /// Adds a dot in the largest void, or removes one from the tightest cluster. Returns its place.
  int change(bool add) {
    int best = -1;
    for (int place = 0; place < kPlaces; ++place) {
      if ((dots_[place] != 0) == add) continue;
      if (best < 0 || (crowding_[place] < crowding_[best]) == add) best = place;
    }
    set(best, add);
    return best;
  }

 private:
  static constexpr int kReach = 8;
  std::vector<int> bump_;
  std::vector<int> crowding_ = std::vector<int>(kPlaces);
  std::vector<std::uint8_t> dots_ = std::vector<std::uint8_t>(kPlaces);
};

/// Ulichney's void-and-cluster method.
std::vector<int> blue_noise_ranks() {
  DotField field;
  int dots = 0;
  for (int place = 0; place < kPlaces; ++place) {
    if (scramble(place) >> 28 != 0) continue;
    field.set(place, true);
    ++dots;
  }
  for (int move = 0; move < kPlaces; ++move) {
    const int removed = field.change(false);
    if (field.change(true) == removed) break;
  }
  std::vector<int> ranks(kPlaces);
  DotField thinning = field;
  for (int rank = dots - 1; rank >= 0; --rank) ranks[thinning.change(false)] = rank;
  for (int rank = dots; rank < kPlaces; ++rank) ranks[field.change(true)] = rank;
  return ranks;
}

}  // namespace

std::vector<std::uint16_t> bayer_thresholds(int side, double strength) {
  const auto rank_at = [side](int place) {
    const int x = place % kDitherTile;
    const int y = place / kDitherTile;
    int rank = 0;
    for (int bit = 1; bit < side; bit *= 2)
      rank = 4 * rank + (((x ^ y) & bit) != 0 ? 2 : 0) + ((y & bit) != 0 ? 1 : 0);
    return rank;
  };
  return thresholds_from(rank_at, side * side, strength);
}

GrayDither make_gray_dither(const Matcher& matcher) {
  GrayDither dither{};
  for (int level = 0; level < kLevels; ++level) {
    const DitherMix mix = dither_mix(gray_color(level), matcher.tables,
                                     [&](Rule rule, Color color) { return matcher.search(rule, color); });
    // A gray that the palette does not reach has cuts far outside the thresholds, and in any order.
    const int middle = clamped(mix.cuts[1], 0, kThresholds);
    const int cuts[4] = {clamped(mix.cuts[0], 0, middle), middle, clamped(mix.cuts[2], middle, kThresholds),
                         kThresholds};
    for (int part = 0; part < 4; ++part) {
      dither.cuts[level].at[part] = static_cast<std::uint16_t>(cuts[part]);
      dither.colors[level][part] = matcher.tables.colors[mix.indices[part]];
    }
  }
  return dither;
}

std::vector<std::uint16_t> blue_noise_thresholds(double strength) {
  static const std::vector<int> kRanks = blue_noise_ranks();
  return thresholds_from([](int place) { return kRanks[place]; }, kPlaces, strength);
}

}  // namespace halotone
