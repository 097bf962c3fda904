#include "kernels/palette/ordered_dither.hpp"

#include <array>
#include <cmath>

#include "kernels/palette/hash.hpp"
#include "kernels/palette/matcher.hpp"

namespace halotone {
namespace {

std::vector<int> bayer_ranks(int side) {
  std::vector<int> ranks(kDitherPlaces);
  for (int place = 0; place < kDitherPlaces; ++place) {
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
    for (int place = 0; place < kDitherPlaces; ++place)
      crowding_[place] = static_cast<int>(scramble(place) & 15);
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
    for (int place = 0; place < kDitherPlaces; ++place) {
      if ((dots_[place] != 0) == add) continue;
      if (best < 0 || (crowding_[place] < crowding_[best]) == add) best = place;
    }
    set(best, add);
    return best;
  }

 private:
  static constexpr int kReach = 8;
  std::vector<int> bump_;
  std::vector<int> crowding_ = std::vector<int>(kDitherPlaces);
  std::vector<std::uint8_t> dots_ = std::vector<std::uint8_t>(kDitherPlaces);
};

/// Ulichney's void-and-cluster method.
std::vector<int> blue_noise_ranks() {
  DotField field;
  int dots = 0;
  for (int place = 0; place < kDitherPlaces; ++place) {
    if (scramble(place) >> 28 != 0) continue;
    field.set(place, true);
    ++dots;
  }
  for (int move = 0; move < kDitherPlaces; ++move) {
    const int removed = field.change(false);
    if (field.change(true) == removed) break;
  }
  std::vector<int> ranks(kDitherPlaces);
  DotField thinning = field;
  for (int rank = dots - 1; rank >= 0; --rank) ranks[thinning.change(false)] = rank;
  for (int rank = dots; rank < kDitherPlaces; ++rank) ranks[field.change(true)] = rank;
  return ranks;
}

}  // namespace

OrderedDither bayer_dither(int side, double strength) {
  static const std::array kRanks{bayer_ranks(2), bayer_ranks(4), bayer_ranks(8)};
  return {kRanks[side / 4].data(), 1.0 / (side * side), strength};
}

GrayDither make_gray_dither(const Matcher& matcher) {
  GrayDither dither{};
  for (int level = 0; level < kLevels; ++level) {
    dither.set(level, matcher.tables, [&](Rule rule, Color color) { return matcher.search(rule, color); });
  }
  return dither;
}

OrderedDither blue_noise_dither(double strength) {
  static const std::vector<int> kRanks = blue_noise_ranks();
  return {kRanks.data(), 1.0 / kDitherPlaces, strength};
}

std::vector<std::uint16_t> thresholds_of(const OrderedDither& dither) {
  std::vector<std::uint16_t> thresholds(dither ? kDitherPlaces : 0);
  for (std::size_t place = 0; place < thresholds.size(); ++place)
    thresholds[place] = dither.threshold(dither.ranks[place]);
  return thresholds;
}

}  // namespace halotone
