#include "kernels/palette/palette_follower.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/palette/auto_palette.hpp"
#include "kernels/palette/kmeans.hpp"

namespace halotone {
namespace {

// A new palette's gain is the old one's error over its own. A person who moves, or k-means' own luck, gains
// less than the first of these.
constexpr double kGainOnceSettled = 1.15;
constexpr double kGainIfItLasts = 1.5;
constexpr double kGainAtOnce = 3;
constexpr double kLastingSeconds = 1;

/// Levels by which the picture's histogram must move before a palette is worth trying.
constexpr double kNoticedShift = 4;

/// The root mean square distance from the picture to the palette, with a floor for noise.
double misfit(ConstImageView picture, const Palette& palette) {
  constexpr int kSamples = 4096;
  constexpr double kNoise = 2;
  double sum = 0;
  int count = 0;
  for (std::uint32_t i = 0; i < kSamples; ++i) {
    const int x = static_cast<int>(scramble(2 * i) % picture.width);
    const int y = static_cast<int>(scramble(2 * i + 1) % picture.height);
    if (picture.row(y)[4 * x + 3] == 0) continue;
    const Rgb pixel = channels_of(picture.get(x, y));
    std::uint32_t nearest = kNoMatch;
    for (const Color color : palette) nearest = std::min(nearest, match_key(pixel, channels_of(color), 0));
    sum += nearest >> 8;
    ++count;
  }
  return kNoise + std::sqrt(sum / std::max(count, 1));
}

double mean_shift(const std::vector<std::uint8_t>& before, const std::vector<std::uint8_t>& after) {
  if (before.size() != after.size()) return kLevels;
  const int sum = std::transform_reduce(before.begin(), before.end(), after.begin(), 0, std::plus(),
                                        [](int a, int b) { return std::abs(a - b); });
  return sum / static_cast<double>(before.size());
}

bool shows_a_clip(const Stage& stage) {
  return stage.enabled && std::ranges::any_of(stage.values, [](const Value& value) {
           const auto* picture = std::get_if<NamedPicture>(&value);
           return picture != nullptr && picture->clip;
         });
}

}  // namespace

const Param* follow_param(const Stage& stage) {
  const bool automatic = stage.palette() != nullptr && stage.palette()->automatic();
  return automatic ? stage.filter->param_with(Param::Role::PaletteFollow) : nullptr;
}

bool follows_picture(const Stage& stage, bool real_time) {
  const Param* param = follow_param(stage);
  if (param == nullptr || !stage.enabled) return false;
  return stage.choice(param->key) == "on" || (real_time && stage.choice(param->key) == "auto");
}

Image PaletteFollower::result_of(const Chain& chain, const Frame& frame) {
  pipeline_.configure_for(without_tuning(chain), frame, {.fuse = true, .native = true});
  Image result(pipeline_.bgra_layout());
  pipeline_.run(frame, {.pictures = {result.view()}}, Continuity::Restart);
  return result;
}

/// Each channel of a tiny copy, in order of level. It changes with the light and the scene, and hardly with
/// movement.
std::vector<std::uint8_t> PaletteFollower::sorted_levels(Frame frame) {
  constexpr Size kTiny{32, 24};
  frame.format.framing.size = kTiny;
  const Image tiny = result_of({}, frame);
  std::vector<std::uint8_t> levels;
  for (int channel = 0; channel < 3; ++channel) {
    for (int y = 0; y < kTiny.height; ++y) {
      for (int x = 0; x < kTiny.width; ++x) levels.push_back(tiny.view().row(y)[4 * x + channel]);
    }
    std::sort(levels.end() - static_cast<long>(kTiny.area()), levels.end());
  }
  return levels;
}

bool PaletteFollower::try_stage(Chain& chain, std::size_t place, const Frame& frame, double time) {
  Stage& stage = chain[place];
  const Image picture = result_of(sampled_chain(chain, place), frame);
  Chain fresh{stage};
  Palette& colors = fresh.front().palette()->colors;
  colors.clear();
  resolve_auto_palettes(fresh, single_picture(picture.view()), pipeline_);
  const double gain = misfit(picture.view(), stage.palette()->colors) / misfit(picture.view(), colors);

  double needed = kGainAtOnce;
  if (const auto due = retrials_.find(stage.id); due != retrials_.end() && time >= due->second.time) {
    needed = due->second.gain;
    retrials_.erase(due);
  }
  if (gain < needed) {
    if (gain >= kGainIfItLasts)
      retrials_.try_emplace(stage.id, Retrial{time + kLastingSeconds, kGainIfItLasts});
    return false;
  }
  // A camera's exposure, or a fade, may still be on its way.
  if (gain >= kGainIfItLasts) retrials_[stage.id] = {time + kLastingSeconds, kGainOnceSettled};
  stage.palette()->colors = std::move(colors);
  return true;
}

bool PaletteFollower::update(Chain& chain, const Frame& frame, double time) {
  constexpr double kClipSeconds = 2;  // A clip in the chain changes with no sign in the source.
  std::erase_if(retrials_, [&](const auto& retrial) {
    const Stage* stage = find_stage(chain, retrial.first);
    return stage == nullptr || !follows_picture(*stage, real_time_);
  });
  std::vector<std::uint8_t> levels = sorted_levels(frame);
  const bool due =
      std::ranges::any_of(retrials_, [&](const auto& entry) { return time >= entry.second.time; }) ||
      (time > tried_at_ + kClipSeconds && std::ranges::any_of(chain, shows_a_clip));
  if (!due && chain == tried_chain_ && mean_shift(tried_levels_, levels) < kNoticedShift) return false;
  bool changed = false;
  for (std::size_t place = 0; place < chain.size(); ++place) {
    if (follows_picture(chain[place], real_time_) && try_stage(chain, place, frame, time)) changed = true;
  }
  tried_chain_ = chain;
  tried_levels_ = std::move(levels);
  tried_at_ = time;
  return changed;
}

}  // namespace halotone
