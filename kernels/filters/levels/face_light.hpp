// Exposure from a face's own highlights, which tell dim light from dark skin as its mean cannot.

#pragma once

#include "kernels/faces/tracks.hpp"
#include "kernels/filters/levels/levels.hpp"
#include "kernels/network/steps.hpp"

namespace halotone {

inline constexpr int kMeteredFaces = 8;
inline constexpr int kFaceSamples = 16;  ///< A side.

/// Highlights, in 1/256 of a level.
struct FaceLight {
  int wanted;  ///< As last read. Zero with no face.
  int shown;   ///< What the curve is made for.
};

/// For each face that has just been found, how many samples of its middle half have a channel that is at
/// least each level.
struct CountHighlights {
  ConstImageView picture;
  Size source;
  const Faces* all;
  int* counts;

  HALOTONE_PORTABLE void operator()(int level, int place) const {
    int count = 0;
    if (place < all->count && all->is_fresh(all->faces[place])) {
      const Face face = all->faces[place];
      const auto pixel = [&](int middle, int sample, int length, int whole) {
        const int at = middle + face.side * (2 * sample + 1 - kFaceSamples) / (4 * kFaceSamples);
        return clamped(static_cast<int>(1LL * at * length / (16 * whole)), 0, length - 1);
      };
      int columns[kFaceSamples];
      for (int x = 0; x < kFaceSamples; ++x) columns[x] = pixel(face.x, x, picture.width, source.width);
      for (int y = 0; y < kFaceSamples; ++y) {
        const int row = pixel(face.y, y, picture.height, source.height);
        HALOTONE_UNROLLED
        for (const int column : columns) {
          count += brightest(channels_of(picture.get(column, row))) >= level ? 1 : 0;
        }
      }
    }
    counts[place * kLevels + level] = count;
  }
};

/// A straight line from black through the face's highlights, and then a shoulder that meets the picture's own
/// levels just under white, so that nothing is burnt that was not.
HALOTONE_PORTABLE int exposed(int byte, int highlights, int goal) {
  constexpr int kTop = 244 * 256;
  const long long past = 256 * byte - highlights;
  if (256 * byte >= kTop || highlights >= goal) return byte;
  if (past <= 0) return (byte * goal + highlights / 2) / highlights;
  const long long room = kTop - goal;
  const long long span = kTop - highlights;
  const long long rise = past * goal / highlights;
  return most(byte,
              static_cast<int>(goal + rise * room * span / (room * (span - past) + rise * span) + 128) >> 8);
}

struct MakeExposure {
  const Faces* all;
  const int* counts;  ///< Null on a frame with no search.
  const FaceLight* last;
  FaceLight* next;
  std::uint8_t* curve;
  LevelsSettings settings;
  int steps;

  /// The 90th percentile of the brightest face, so that no lit face is changed for a dim one's sake. Zero for
  /// none.
  [[nodiscard]] HALOTONE_PORTABLE int reading() const {
    int highest = 0;
    for (int place = 0; counts != nullptr && place < least(all->count, kMeteredFaces); ++place) {
      const int* at_least = counts + place * kLevels;
      int level = 0;
      for (int step = kLevels / 2; step > 0; step /= 2)
        level += 10 * at_least[level + step] >= at_least[0] ? step : 0;
      if (at_least[0] > 0) highest = most(highest, 256 * most(level, 1));
    }
    return highest;
  }

  HALOTONE_PORTABLE void operator()(int byte, int /*y*/) const {
    const int goal = least(settings.target * 180 / 132, 236 * 256);
    FaceLight light = last != nullptr ? *last : FaceLight{};
    const int read = reading();
    // It holds through a turned head, and while the reading only wavers.
    if (all->count == 0 || (read > 0 && 20 * abs(read - light.wanted) > light.wanted)) light.wanted = read;
    const int wanted =
        light.wanted == 0 ? goal : clamped(light.wanted, goal * 256 / settings.most_gain, goal);
    if (last == nullptr || (counts != nullptr && all->after_cut != 0)) light.shown = wanted;
    for (int step = 0; step < steps && light.shown != wanted; ++step) {
      const int change = wanted - light.shown;
      light.shown += abs(change) < 64 ? change
                     : change > 0     ? most(least(change, light.shown) / 8, 64)
                                      : least(change / 10, -64);
    }
    if (byte == 0) *next = light;
    curve[byte] = static_cast<std::uint8_t>(mixed(byte, exposed(byte, light.shown, goal), settings.amount));
  }
};

/// Reads the picture, Faces and the source, and writes the curve.
template <class Steps>
class FaceMeterPass {
 public:
  FaceMeterPass(const Pass& pass, Steps steps)
      : steps_(steps),
        settings_(levels_settings(pass)),
        counts_(steps.store->template allocate<int>(kMeteredFaces * kLevels)),
        past_(&Remembered::of(pass.owner, layout_for_values<FaceLight>(), *steps.store)),
        pulse_(&Pulse::of(pass.owner, *steps.store)) {}

  void operator()(const PassInputs& in, ImageView out) const {
    past_->turn(in.history);
    const FaceLight* last = settings_.glides ? values_in<const FaceLight>(past_->last) : nullptr;
    const auto* all = values_in<const Faces>(in.second);
    const bool due = pulse_->due(in, kMeterSearchesASecond, last != nullptr);
    if (due) steps_.each({kLevels, kMeteredFaces}, CountHighlights{in.first, in.third.size(), all, counts_});
    steps_.each({kLevels, 1},
                MakeExposure{all, due ? counts_ : nullptr, last, values_in<FaceLight>(past_->next), out.data,
                             settings_, glide_steps(*in.frame)});
  }

 private:
  Steps steps_;
  LevelsSettings settings_;
  int* counts_;
  Remembered* past_;
  Pulse* pulse_;
};

}  // namespace halotone
