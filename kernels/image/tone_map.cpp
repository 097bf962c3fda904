#include "kernels/image/tone_map.hpp"

#include <algorithm>
#include <cmath>

namespace halotone {
namespace {

using Transfer = ColorDescription::Transfer;

constexpr double kWhiteNits = 203;  // BT.2408's reference white.
constexpr double kUsualPeakNits = 1000;
constexpr double kDisplayGamma = 2.4;  // BT.1886's.
constexpr double kKnee = 0.65;         // As a share of white.
constexpr double kBrightest = 1 << kLightBits;

double peak_nits(const ColorDescription& color) {
  if (color.transfer != Transfer::Hlg && color.transfer != Transfer::Pq) return kWhiteNits;
  if (color.transfer == Transfer::Hlg || color.peak_nits <= 0) return kUsualPeakNits;
  return std::clamp<double>(color.peak_nits, kWhiteNits, 10000);
}

/// As a share of the peak. The two HDR curves are BT.2100's.
double light_of(double signal, const ColorDescription& color) {
  if (color.transfer == Transfer::Sdr) return std::pow(signal, kDisplayGamma);
  if (color.transfer == Transfer::Srgb)
    return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
  if (color.transfer == Transfer::Gamma22) return std::pow(signal, 2.2);
  if (color.transfer == Transfer::Gamma28) return std::pow(signal, 2.8);
  if (color.transfer == Transfer::Linear) return signal;
  if (color.transfer == Transfer::Hlg) {
    // The system gamma goes on each channel, not on luminance. That keeps the saturation of SDR video, and is
    // the inverse of what FFmpeg makes.
    constexpr double kSystemGamma = 1.2;
    const double scene = signal <= 0.5 ? signal * signal / 3
                                       : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return std::pow(scene, kSystemGamma);
  }
  const double root = std::pow(signal, 32.0 / 2523);
  const double ratio = std::max(root - 107.0 / 128, 0.0) / (2413.0 / 128 - 2392.0 / 128 * root);
  return 10000 * std::pow(ratio, 8192.0 / 1305) / peak_nits(color);
}

/// Video goes back through BT.1886's curve, and what has a computer's curve through sRGB's.
double signal_of(double light, Transfer from) {
  if (from == Transfer::Sdr || from == Transfer::Hlg || from == Transfer::Pq)
    return std::pow(light, 1 / kDisplayGamma);
  if (from == Transfer::Gamma22) return std::pow(light, 1 / 2.2);
  return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

/// The entries off the diagonal of each matrix into BT.709, with white adapted by Bradford's method.
GamutChange gamut_change(ColorDescription::Primaries from) {
  using enum ColorDescription::Primaries;
  switch (from) {
    case Bt2020:
      return {{-1203, -17, -37}, {-149, -255, -206}};
    case DisplayP3:
      return {{-461, 0, -40}, {0, -86, -161}};
    case DciP3:
      return {{-317, -8, -37}, {-5, -85, -161}};
    case Bt470M:
      return {{-826, 146, -56}, {-169, -51, -90}};
    case Film:
      return {{-695, -38, -44}, {-14, -97, -126}};
    default:
      return {};
  }
}

/// Reinhard's extended curve above the knee, which takes `peak` to 1. Both are as shares of white.
double rolled_off(double light, double peak) {
  if (light <= kKnee) return light;
  const double over = (light - kKnee) / (1 - kKnee);
  const double most = (peak - kKnee) / (1 - kKnee);
  return std::min(1.0, kKnee + (1 - kKnee) * over * (1 + over / (most * most)) / (1 + over));
}

/// The middle of the lights that have that `octave_place`, as a share of the peak.
double light_at(int place) {
  const double low = std::ldexp((1 << kOctaveBits) + (place & ((1 << kOctaveBits) - 1)),
                                (place >> kOctaveBits) - kOctaveBits);
  const double width = std::ldexp(1.0, (place >> kOctaveBits) - kOctaveBits);
  return place == 0 ? 0 : std::min(1.0, (low + std::max(width - 1, 0.0) / 2) / kBrightest);
}

}  // namespace

std::shared_ptr<const ToneMap> tone_map_for(const ColorDescription& color) {
  if (color.is_ordinary()) return nullptr;
  const auto tone = std::make_shared<ToneMap>();
  for (int level = 0; level < std::ssize(tone->light); ++level) {
    const double light = light_of(level / ((1 << kToneBits) - 1.0), color);
    tone->light[level] = static_cast<int>(std::lround(kBrightest * std::min(light, 1.0)));
  }
  const double peak = peak_nits(color) / kWhiteNits;
  for (int place = 0; place < std::ssize(tone->level); ++place) {
    const double light = rolled_off(light_at(place) * peak, peak);
    tone->level[place] = static_cast<std::uint8_t>(std::lround(255 * signal_of(light, color.transfer)));
  }
  tone->gamut = gamut_change(color.primaries);
  return tone;
}

}  // namespace halotone
