#include "app/media/sound/sound_meter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace halotone {
namespace {

constexpr int kStepSamples = SoundMeter::kRate / SoundMeter::kStepsASecond;

/// What is left, after one step, of something that halves in that many seconds.
double halving_in(double seconds) { return std::exp2(-1 / (seconds * SoundMeter::kStepsASecond)); }

template <std::size_t kCount>
void remember_latest(std::array<double, kCount>& values, double latest) {
  std::shift_right(values.begin(), values.end(), 1);
  values.front() = latest;
}

}  // namespace

SoundMeter::Biquad SoundMeter::Biquad::at(double hertz, bool passes_low) {
  const double warped = std::tan(std::numbers::pi * hertz / kRate);
  const double square = warped * warped;
  const double scale = 1 / (1 + std::numbers::sqrt2 * warped + square);
  const double gain = passes_low ? square * scale : scale;
  return {gain, passes_low ? 2 * gain : -2 * gain, gain, 2 * (square - 1) * scale,
          (1 - std::numbers::sqrt2 * warped + square) * scale};
}

double SoundMeter::Biquad::operator()(double sample) {
  const double out = in_gain * sample + first;
  first = in_sum * sample - out_sum * out + second;
  second = in_last * sample - out_last * out;
  return out;
}

SoundMeter::SoundMeter(double floor) : floor_(floor) {
  const Biquad no_offset = Biquad::at(20, false);
  bands_[0].filters = {no_offset, Biquad()};
  bands_[1].filters = {Biquad::at(150, true), Biquad::at(150, true)};
  bands_[2].filters = {Biquad::at(3000, false), Biquad::at(3000, false)};
}

void SoundMeter::push(std::span<const float> samples,
                      const std::function<void(const SoundLevels&, float)>& take) {
  constexpr double kTrace = 1e-12;  // Keeps the filters from subnormal numbers in silence, which are slow.
  for (const float given : samples) {
    const double sample = (std::isfinite(given) ? given : 0) + (filled_ % 4 == 0 ? kTrace : 0);
    const double heard = bands_[0].filters[0](sample);
    bands_[0].sum += heard * heard;
    for (Band& band : std::span(bands_).subspan(1)) {
      const double part = band.filters[1](band.filters[0](heard));
      band.sum += part * part;
    }
    if (++filled_ < kStepSamples) continue;
    filled_ = 0;
    const SoundLevels levels = end_step();
    take(levels, static_cast<float>(std::sqrt(bands_[0].powers.front())));
  }
}

SoundLevels SoundMeter::end_step() {
  // A band that the sound hardly has stays low, and is not raised to the others.
  constexpr double kFaintestBand = 0.05;
  constexpr double kSmallestBeat = 0.2;
  constexpr int kBetweenBeats = kStepsASecond * 15 / 100;
  static const double kPeakKept = halving_in(4), kLevelKept = halving_in(0.08);
  double rise = 0;
  for (Band& band : bands_) {
    remember_latest(band.powers, std::exchange(band.sum, 0) / kStepSamples);
    const double amplitude = std::sqrt(std::reduce(band.powers.begin(), band.powers.end()) / kWindow);
    band.peak = std::max({amplitude, band.peak * kPeakKept, floor_, kFaintestBand * bands_[0].peak});
    band.level = std::max(amplitude / band.peak, band.level * kLevelKept);
    // A beat is a sudden rise of the whole or of the bass. Cymbals alone make none beside a drum.
    const double before = std::ranges::max(std::span(band.past).subspan(2));
    if (&band != &bands_[2]) rise = std::max(rise, amplitude - before);
    remember_latest(band.past, amplitude);
  }
  strongest_rise_ = std::max(rise, strongest_rise_ * kPeakKept);
  const bool beats = rise > std::max(kSmallestBeat * bands_[0].peak, 0.4 * strongest_rise_);
  since_beat_ = beats && since_beat_ >= kBetweenBeats ? 0 : std::min(since_beat_ + 1, kStepsASecond);
  // It stays whole for a frame, so that no frame rate misses it, and is gone after 0.3 s.
  const double left = std::clamp((0.3 - 1.0 * since_beat_ / kStepsASecond) / 0.26, 0.0, 1.0);
  const auto shown = [](double level) { return level < 1e-3 ? 0.0F : static_cast<float>(level); };
  return {shown(bands_[0].level), shown(bands_[1].level), shown(bands_[2].level), shown(left * left)};
}

}  // namespace halotone
