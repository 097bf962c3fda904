#include "kernels/palette/ordered_dither.hpp"

#include <array>
#include <cmath>

#include "kernels/palette/hash.hpp"
#include "kernels/palette/matcher.hpp"

namespace halotone {
namespace {

constexpr int kPlaces = kDitherTile * kDitherTile;

/// `ranks` has one of `count` for each place.
std::vector<std::uint16_t> thresholds_from(const std::vector<int>& ranks, int count, double strength) {
  std::array<std::uint16_t, kPlaces> of_rank;
  const double step = 1.0 / count;  // Exact, since it is a power of two.
  for (int rank = 0; rank < count; ++rank)
    of_rank[rank] = static_cast<std::uint16_t>(
        static_cast<int>((0.5 + ((rank + 0.5) * step - 0.5) * strength) * kThresholds));
  std::vector<std::uint16_t> thresholds(kPlaces);
  for (int place = 0; place < kPlaces; ++place) thresholds[place] = of_rank[ranks[place]];
  return thresholds;
}

std::vector<int> bayer_ranks(int side) {
  std::vector<int> ranks(kPlaces);
  for (int place = 0; place < kPlaces; ++place) {
    const int x = place % kDitherTile;
    const int y = place / kDitherTile;
    for (int bit = 1; bit < side; bit *= 2)
      ranks[place] = 4 * ranks[place] + (((x ^ y) & bit) != 0 ? 2 : 0) + ((y & bit) != 0 ? 1 : 0);
  }
  return ranks;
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
  static const std::array kRanks{bayer_ranks(2), bayer_ranks(4), bayer_ranks(8)};
  return thresholds_from(kRanks[side / 4], side * side, strength);
}

GrayDither make_gray_dither(const Matcher& matcher) {
  GrayDither dither{};
  for (int level = 0; level < kLevels; ++level) {
    dither.set(level, matcher.tables, [&](Rule rule, Color color) { return matcher.search(rule, color); });
  }
  return dither;
}

std::vector<std::uint16_t> blue_noise_thresholds(double strength) {
  static const std::vector<int> kRanks = blue_noise_ranks();
  return thresholds_from(kRanks, kPlaces, strength);
}

}  // namespace halotone
