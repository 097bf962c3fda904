#pragma once

#include <array>
#include <functional>
#include <span>

#include "kernels/image/frame.hpp"

namespace halotone {

/// Turns sound into levels as it comes. Each is a share of the loudest of the last few seconds, so a quiet
/// song gives what a loud one does.
class SoundMeter {
 public:
  static constexpr int kRate = 48000;
  static constexpr int kStepsASecond = 200;

  /// Sound with an amplitude under `floor` never counts as loud.
  explicit SoundMeter(double floor);

  /// Takes one channel, from -1 to 1. Calls `take` at the end of each step, with the step's own amplitude
  /// too.
  void push(std::span<const float> samples, const std::function<void(const SoundLevels&, float)>& take);

 private:
  /// A Butterworth filter of the second order.
  struct Biquad {
    double in_gain = 1, in_sum = 0, in_last = 0, out_sum = 0, out_last = 0;
    double first = 0, second = 0;

    static Biquad at(double hertz, bool passes_low);
    double operator()(double sample);
  };

  /// Steps over which an amplitude is measured: a period of a low bass note.
  static constexpr int kWindow = 5;
  static constexpr int kRemembered = 8;

  struct Band {
    std::array<Biquad, 2> filters;
    double sum = 0;                          // Of the squares in this step.
    std::array<double, kWindow> powers{};    // Of the last steps, latest first.
    std::array<double, kRemembered> past{};  // Amplitudes, in the same way.
    double peak = 0;
    double level = 0;
  };

  SoundLevels end_step();

  double floor_;
  std::array<Band, 3> bands_;  // All of it, bass and treble.
  int filled_ = 0;
  double strongest_rise_ = 0;
  int since_beat_ = kStepsASecond;
};

}  // namespace halotone
