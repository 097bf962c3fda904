#include "kernels/chain/motion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

using Driver = Motion::Driver;

constexpr std::array<std::string_view, 4> kSoundDrivers{"sound", "bass", "treble", "beat"};

[[noreturn]] void refuse_motion(const Param& param, std::string_view text, std::string_view mend) {
  throw UsageError(fmt::format("{} cannot be '{}'. {}", param.key, excerpt(text), mend));
}

/// NaN for text that is no time.
double seconds_in(std::string_view text) {
  constexpr double kLatest = 1e9;
  if (text.ends_with('s')) text.remove_suffix(1);
  const double seconds = parse_number<double>(trim(text)).value_or(NAN);
  return seconds >= 0 && seconds <= kLatest ? seconds + 0.0 : NAN;
}

double between_keys(const std::vector<Motion::Key>& keys, double time) {
  constexpr double kEarly = 1e-6;  // A frame's time is a fraction, and a key's is in decimals.
  const auto next = std::ranges::upper_bound(keys, time + kEarly, {}, &Motion::Key::time);
  if (next == keys.begin()) return next->value;
  const Motion::Key& last = *(next - 1);
  if (next == keys.end() || time < last.time + kEarly) return last.value;
  return std::lerp(last.value, next->value, (time - last.time) / (next->time - last.time));
}

template <class Test>
bool any_motion(const Stage& stage, const Test& test) {
  return stage.enabled && std::ranges::any_of(stage.values, [&](const Value& value) {
           const auto* motion = std::get_if<Motion>(&value);
           return motion != nullptr && test(*motion);
         });
}

/// The nearest two colours become their mean, until there are no more than `count`.
void merge_colors(Palette& palette, std::size_t count) {
  std::vector<int> weights(palette.size(), 1);
  while (palette.size() > count) {
    std::tuple<double, std::size_t, std::size_t> best{INFINITY, 0, 0};
    for (std::size_t one = 0; one < palette.size(); ++one) {
      for (std::size_t other = one + 1; other < palette.size(); ++other) {
        const Rgb apart = channels_of(palette[one]) - channels_of(palette[other]);
        const double loss =
            1.0 * dot(apart, apart) * weights[one] * weights[other] / (weights[one] + weights[other]);
        if (loss < std::get<0>(best)) best = {loss, one, other};
      }
    }
    const auto [loss, one, other] = best;
    const Rgb sum = channels_of(palette[one]) * weights[one] + channels_of(palette[other]) * weights[other];
    const int weight = weights[one] += weights[other];
    palette[one] = pack({sum.r / weight, sum.g / weight, sum.b / weight});
    palette.erase(palette.begin() + static_cast<long>(other));
    weights.erase(weights.begin() + static_cast<long>(other));
  }
}

bool is_blend(const Stage& stage) { return stage.enabled && stage.filter->name == "blend"; }

/// From the last stage back, by what each blend needs.
void switch_off_hidden_stages(Chain& chain) {
  const Stage* hider = room_hider(chain);
  std::set<std::string> layers;
  bool shows = true;
  for (auto stage = chain.rbegin(); stage != chain.rend(); ++stage) {
    if (layers.erase(stage->name) > 0) shows = true;
    if (!shows) stage->enabled = stage->enabled && (&*stage == hider || stage->filter->reframes);
    if (!is_blend(*stage)) continue;
    const bool covers =
        stage->real("amount") == 1 && stage->choice("mode") == "normal" && stage->choice("mask") == "none";
    if (!covers) layers.insert({stage->choice("with"), stage->choice("mask")});
    shows = stage->real("amount") > 0;
  }
}

}  // namespace

Motion parse_motion(const Param& param, std::string_view text) {
  constexpr const char* kForms =
      "A number moves by keys, as 0@0/1@2.5, by a swing, as 0..1@4s, or with the sound, as 0..1@sound, "
      "@bass, "
      "@treble or @beat.";
  if (!param.can_move())
    refuse_motion(param, text, "It cannot move, since a palette is taken with one share.");
  Motion motion;
  bool in_pixels = false;
  const auto add = [&](std::string_view number, double time) {
    if (std::isnan(time) || number.find("..") != std::string_view::npos) refuse_motion(param, text, kForms);
    const Value value = parse_value(param, trim(number), Resources());
    const auto* length = std::get_if<Relative>(&value);
    motion.keys.push_back({length != nullptr ? length->percent : std::get<double>(value), time});
    motion.relative = motion.relative || length != nullptr;
    in_pixels = in_pixels || (length == nullptr && motion.keys.back().value != 0);
  };
  const std::size_t dots = text.find("..");
  if (const std::size_t at = text.find('@'); dots < at && at != std::string_view::npos) {
    const std::string driver = lower_case(trim(text.substr(at + 1)));
    const auto band = std::ranges::find(kSoundDrivers, driver) - kSoundDrivers.begin();
    if (band < std::ssize(kSoundDrivers)) {
      motion.driver = static_cast<Driver>(static_cast<int>(Driver::Sound) + band);
    } else {
      motion.driver = Driver::Swing;
      motion.period = seconds_in(driver);
      if (std::isnan(motion.period) || motion.period < 1e-3) refuse_motion(param, text, kForms);
    }
    add(text.substr(0, dots), 0);
    add(text.substr(dots + 2, at - dots - 2), 0);
  } else {
    const std::vector<std::string_view> keys = split(text, "/");
    if (keys.size() > kMaxKeys)
      refuse_motion(param, text, fmt::format("A number has at most {} keys.", kMaxKeys));
    for (const std::string_view key : keys) {
      const std::size_t mark = key.find('@');
      add(key.substr(0, mark), mark == std::string_view::npos ? NAN : seconds_in(trim(key.substr(mark + 1))));
    }
    std::ranges::stable_sort(motion.keys, {}, &Motion::Key::time);
  }
  if (motion.relative && in_pixels)
    refuse_motion(param, text, "Give every value in pixels, or every one with %.");
  return motion;
}

std::string motion_text(const Motion& motion) {
  const auto number = [&](const Motion::Key& key) {
    return fmt::format("{}{}", key.value, motion.relative ? "%" : "");
  };
  if (motion.driver == Driver::Keys)
    return join(motion.keys, "/",
                [&](const Motion::Key& key) { return fmt::format("{}@{}", number(key), key.time); });
  const std::string range = join(motion.keys, "..", number);
  if (motion.driver == Driver::Swing) return fmt::format("{}@{}s", range, motion.period);
  return fmt::format("{}@{}", range,
                     kSoundDrivers.at(static_cast<int>(motion.driver) - static_cast<int>(Driver::Sound)));
}

Value value_at(const Param& param, const Motion& motion, double time, const SoundLevels& sound) {
  const double swing =
      motion.period > 0 ? 0.5 - 0.5 * std::cos(2 * std::numbers::pi * time / motion.period) : 0;
  const std::array<double, 6> shares{0, swing, sound.loudness, sound.bass, sound.treble, sound.beat};
  const double value = motion.driver == Driver::Keys ? between_keys(motion.keys, time)
                                                     : std::lerp(motion.keys[0].value, motion.keys[1].value,
                                                                 shares.at(static_cast<int>(motion.driver)));
  if (motion.relative) return Relative{value};
  return param.kind == Param::Kind::Integer ? std::round(value) : value;
}

double highest(const Value& value) {
  const auto* motion = std::get_if<Motion>(&value);
  return motion != nullptr ? std::ranges::max(motion->keys, {}, &Motion::Key::value).value
                           : std::get<double>(value);
}

void set_key(Motion& motion, Motion::Key key) {
  std::erase_if(motion.keys, [&](const Motion::Key& other) { return other.time == key.time; });
  if (motion.keys.size() < kMaxKeys)
    motion.keys.insert(std::ranges::upper_bound(motion.keys, key.time, {}, &Motion::Key::time), key);
}

bool moves(const Chain& chain) {
  return std::ranges::any_of(
      chain, [](const Stage& stage) { return any_motion(stage, [](const Motion&) { return true; }); });
}

bool listens(const Chain& chain) {
  return std::ranges::any_of(
      chain, [](const Stage& stage) { return any_motion(stage, std::mem_fn(&Motion::listens)); });
}

Chain chain_at(Chain chain, const Frame& frame) {
  // Only keys stay at an end. A stage that went off between two beats would forget its past each time.
  const bool fades = std::ranges::any_of(chain, [](const Stage& stage) {
    return is_blend(stage) &&
           any_motion(stage, [](const Motion& motion) { return motion.driver == Driver::Keys; });
  });
  for (Stage& stage : chain) {
    for (std::size_t place = 0; place < stage.values.size(); ++place) {
      const auto* motion = std::get_if<Motion>(&stage.values[place]);
      if (motion == nullptr) continue;
      const Param& param = stage.filter->params[place];
      stage.values[place] = value_at(param, *motion, frame.time, frame.sound);
      if (param.role == Param::Role::PaletteSize && stage.palette()->automatic())
        merge_colors(stage.palette()->colors, stage.integer(param.key));
    }
  }
  if (fades) switch_off_hidden_stages(chain);
  return chain;
}

}  // namespace halotone
