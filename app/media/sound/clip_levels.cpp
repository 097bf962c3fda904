#include "app/media/sound/clip_levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/base/log.hpp"
#include "app/media/sound/sound_meter.hpp"
#include "app/media/sound/unbroken_sound.hpp"

namespace halotone {
namespace {

std::size_t step_at(double time) {
  return static_cast<std::size_t>(std::clamp(time * SoundMeter::kStepsASecond + 1e-3, 0.0, 1e12));
}

}  // namespace

std::unique_ptr<ClipLevels> ClipLevels::open(const Path& clip) {
  std::unique_ptr<SoundDecoder> decoder = open_sound(clip, SoundMeter::kRate, 1);
  return decoder ? std::make_unique<ClipLevels>(std::move(decoder)) : nullptr;
}

ClipLevels::ClipLevels(std::unique_ptr<SoundDecoder> decoder)
    : thread_([this, own = std::move(decoder)](const std::stop_token& stop) {
        try {
          measure(*own, stop);
        } catch (const std::exception& error) {
          log::warning(fmt::format("the rest of the sound counts as silence: {}", error.what()));
        }
        const std::scoped_lock lock(mutex_);
        ended_ = true;
        changed_.notify_all();
      }) {}

void ClipLevels::measure(SoundDecoder& decoder, const std::stop_token& stop) {
  constexpr double kFloor = 3e-4;  // -70 dB
  SoundMeter meter(kFloor);
  const auto push = [&](std::span<const float> samples) {
    std::vector<Step> steps;
    meter.push(samples,
               [&](const SoundLevels& levels, float amplitude) { steps.push_back({levels, amplitude}); });
    std::unique_lock lock(mutex_);
    steps_.insert(steps_.end(), steps.begin(), steps.end());
    changed_.notify_all();
    changed_.wait(lock, stop, [&] { return steps_.size() < wanted_; });
  };
  UnbrokenSound sound(decoder, SoundMeter::kRate, 1);
  for (std::optional<std::vector<float>> samples; !stop.stop_requested() && (samples = sound.read());)
    push(*samples);
  push(std::vector<float>(SoundMeter::kRate));
}

void ClipLevels::want(std::size_t steps) {
  if (steps <= wanted_) return;
  wanted_ = steps + SoundMeter::kStepsASecond;
  changed_.notify_all();
}

std::optional<SoundLevels> ClipLevels::at(double time, double patience) {
  constexpr double kMeterDelay = 0.015;  // By which the meter hears a beat late.
  const std::size_t step = step_at(time + kMeterDelay);
  std::unique_lock lock(mutex_);
  want(step + SoundMeter::kStepsASecond);
  if (!changed_.wait_for(lock, std::chrono::duration<double>(patience),
                         [&] { return ended_ || step < steps_.size(); }))
    return std::nullopt;
  return step < steps_.size() ? steps_[step].levels : SoundLevels();
}

std::vector<float> ClipLevels::waveform(double start, double end, int count) {
  const std::scoped_lock lock(mutex_);
  want(step_at(end));
  std::vector<float> amplitudes(count);
  for (int part = 0; part < count; ++part) {
    const std::size_t last = step_at(std::lerp(start, end, (part + 1.0) / count));
    for (std::size_t step = step_at(std::lerp(start, end, 1.0 * part / count));
         step <= last && step < steps_.size(); ++step)
      amplitudes[part] = std::max(amplitudes[part], steps_[step].amplitude);
  }
  return amplitudes;
}

}  // namespace halotone
