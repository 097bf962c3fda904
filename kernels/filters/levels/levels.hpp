#pragma once

// `levels` is a light meter and a curve. Levels here are in 1/256, unless they are bytes.

#include "kernels/chain/filter.hpp"
#include "kernels/image/sampling.hpp"

namespace halotone {

inline constexpr int kMeterColumns = 96;
inline constexpr int kMeterRows = 54;
inline constexpr int kWhiteLevel = 255 * 256;

struct LevelsSettings {
  int amount;  ///< In 1/256.
  int target;
  int most_gain;  ///< In 1/256.
  bool favours_person;
  bool glides;
};

/// One for each frame of the source. After this many, any glide has ended.
inline int glide_steps(const Frame& frame) { return least(1 + frame.passed_over, 256); }

LevelsSettings levels_settings(const Pass& pass);

/// One of the meter's samples.
struct MeterSample {
  int gray;    ///< A byte.
  int count;   ///< 1, or 0 where the picture is mostly transparent.
  int weight;  ///< How much it looks like the subject.
};

/// From a little orange to a little pink, and neither gray nor garish. It holds for light and dark skin
/// alike.
HALOTONE_PORTABLE bool could_be_skin(Rgb c) {
  return c.r > 12 && 16 * (c.r - c.g) > c.r && 2 * (c.r - c.g) < c.r && 8 * (c.g - c.b) > -c.r &&
         3 * (c.g - c.b) < c.r;
}

/// `mask` and `alpha` may have no data.
HALOTONE_PORTABLE MeterSample meter_sample(const ConstImageView& picture, const ConstImageView& mask,
                                           const ConstImageView& alpha, int x, int y) {
  const Size grid{kMeterColumns, kMeterRows};
  if (alpha.data != nullptr && (color_under(alpha, x, y, grid) & 255) < 128) return {};
  const Rgb color = channels_of(color_under(picture, x, y, grid));
  // An ellipse where a face usually is: in the middle, and a little high.
  const int central = clamped(256 - (73 * (x - 48) * (x - 48) + 114 * (y - 22) * (y - 22)) / 256, 0, 256);
  const int person = mask.data != nullptr ? static_cast<int>(color_under(mask, x, y, grid) & 255) : 0;
  return {luma(color), 1,
          (1 + (15 * central * central >> 16)) * (could_be_skin(color) ? 6 : 1) * (1 + person / 4)};
}

/// What the meter reads. All zero stands for no reading.
struct Light {
  int levels[3];  ///< The darkest 1/32, the subject's middle half, and the brightest 1/64, each as its mean
                  ///< plus one.
};

/// One of a Light's levels, from its histogram: of weights for the subject, and of counts for the others.
HALOTONE_PORTABLE int metered_level(const int* histogram, int which) {
  int total = 0;
  for (int gray = 0; gray < kLevels; ++gray) total += histogram[gray];
  const int low = which == 0 ? 0 : which == 1 ? total / 4 : total - (total + 63) / 64;
  const int high = which == 0 ? (total + 31) / 32 : total - (which == 1 ? total / 4 : 0);
  // The mean of the grays is the sum, over each gray above black, of the part that is at least that.
  long long sum = 0;
  for (int gray = 1, below = 0; gray < kLevels; ++gray) {
    below += histogram[gray - 1];
    sum += high - clamped(below, low, high);
  }
  return 1 + (high > low ? static_cast<int>(256 * sum / (high - low)) : 0);
}

/// Each level holds still while its reading stays near, and otherwise drifts after it. Only a large change on
/// the subject is a change of light, which all of them hurry after. A hand or a lamp that comes into view is
/// not.
HALOTONE_PORTABLE Light followed(const Light& last, const Light& now) {
  if (last.levels[1] == 0) return now;
  const auto distance = [&](int which) {
    const int change = now.levels[which] - last.levels[which];
    return change < 0 ? -change : change;
  };
  const int hurry = clamped(64 * (distance(1) - 512 - last.levels[1] / 8) / (1024 + last.levels[1]), 0, 40);
  Light next = last;
  for (int which = 0; which < 3; ++which) {
    const int level = last.levels[which];
    const int drift = clamped((distance(which) - 256 - level / 32) / 12, 0, 64 + level / 80);
    const int step = drift + (distance(which) * hurry >> 8);
    next.levels[which] += now.levels[which] > level ? step : -step;
  }
  return next;
}

/// A straight line from black through the subject, and then a shoulder that keeps the highlights apart.
HALOTONE_PORTABLE int levelled(int byte, const Light& light, const LevelsSettings& settings) {
  const int key = light.levels[1] - 1;
  const int black = clamped(light.levels[0] - 1, 0, clamped(key / 4, 0, 12 * 256));
  const auto gain_for = [black](int from, int to) {
    return to * 256 / clamped(from - black, 1, kWhiteLevel);
  };
  // Where nothing is near white, the subject may go a third of the way there, so that teeth and paper are
  // white.
  const int wanted = clamped(
      gain_for(light.levels[2] - 1, 240 * 256), gain_for(key, clamped(key, settings.target, kWhiteLevel)),
      gain_for(key, clamped(key, settings.target + (kWhiteLevel - settings.target) / 3, kWhiteLevel)));
  // The darker the subject, the more of it is noise, so the less it may be raised.
  const int gain = clamped(wanted, 256, clamped(key / 5, 256, settings.most_gain));
  const int middle = gain * (key - black) >> 8;
  const long long room = kWhiteLevel - middle;
  const long long span =
      clamped(light.levels[2] - 1, clamped(key + static_cast<int>(room) * 256 / gain, 0, kWhiteLevel),
              kWhiteLevel) -
      key;
  const int past = 256 * byte - key;
  long long level = middle + (gain * past >> 8);
  if (past >= span) {
    level = kWhiteLevel;
  } else if (past > 0) {
    level = middle + (gain * past >> 8) * room * span / (room * (span - past) + (gain * span >> 8) * past);
  }
  return mixed(byte, clamped(static_cast<int>((level + 128) >> 8), 0, 255), settings.amount);
}

namespace cuda {
Launcher meter_launcher, face_meter_launcher;
}  // namespace cuda

}  // namespace halotone
