#include "kernels/image/conversion.hpp"

#include <cmath>
#include <utility>

namespace halotone {
namespace {

ColorMatrix matrix_for(PixelFormat::Model model, int depth, const ColorDescription& color, int bits) {
  const int unit = 1 << (depth - 8);
  const int black = color.full_range ? 0 : 16 * unit;
  const double white = ((1 << bits) - 1) << (28 - bits);
  const double luma_scale = white / (color.full_range ? (1 << depth) - 1 : 219 * unit);
  const double chroma_scale = white / (color.full_range ? (1 << depth) - 1 : 224 * unit);
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  const int luma = whole(luma_scale);
  ColorMatrix matrix{{luma, luma, luma}, {}, {}, Rgb{} + ((1 << (27 - bits)) - luma * black)};
  if (model == PixelFormat::Model::Rgb) return {{luma, 0, 0}, {0, luma, 0}, {0, 0, luma}, matrix.offset};
  if (model == PixelFormat::Model::Gray) return matrix;

  if (color.matrix == ColorDescription::Matrix::YCgCo) {
    matrix.second = {-luma, luma, -luma};
    matrix.third = {luma, 0, -luma};
  } else {
    const auto [red, blue] = luma_shares(color.matrix);
    const double green = 1 - red - blue;
    const double to_red = 2 * (1 - red) * chroma_scale;
    const double to_blue = 2 * (1 - blue) * chroma_scale;
    matrix.second = {0, whole(-to_blue * blue / green), whole(to_blue)};
    matrix.third = {whole(to_red), whole(-to_red * red / green), 0};
  }
  // From the rounded weights, so that gray is exactly gray.
  matrix.offset = matrix.offset - (matrix.second + matrix.third) * (128 * unit);
  return matrix;
}

}  // namespace

std::pair<double, double> luma_shares(ColorDescription::Matrix matrix) {
  switch (matrix) {
    case ColorDescription::Matrix::Bt709:
      return {0.2126, 0.0722};
    case ColorDescription::Matrix::Bt2020:
      return {0.2627, 0.0593};
    case ColorDescription::Matrix::Smpte240:
      return {0.212, 0.087};
    default:
      return {0.299, 0.114};
  }
}

FrameSamples samples_of(const Frame& frame, bool alpha) {
  const PixelFormat& pixels = frame.format.pixels;
  const auto samples = [&](int channel) -> ChannelSamples {
    if (alpha) channel = PixelFormat::kAlphaChannel;
    if (!pixels.has_channel(channel)) channel = 0;
    const bool is_chroma = channel == 1 || channel == 2;
    const ChannelPlace& place = pixels.channels[channel];
    const Plane& plane = frame.planes[place.plane];
    return {plane.data + place.offset,
            plane.pitch,
            place.step,
            is_chroma ? pixels.chroma_shift_x : 0,
            is_chroma ? pixels.chroma_shift_y : 0,
            pixels.depth,
            pixels.shift};
  };
  return {samples(0), samples(1), samples(2)};
}

Conversion conversion_for(const FrameFormat& format, bool alpha) {
  if (alpha)
    return {matrix_for(PixelFormat::Model::Gray, format.pixels.depth,
                       {.full_range = format.color.full_range_alpha}, 8)};
  std::shared_ptr<const ToneMap> tone = tone_map_for(format.color);
  return {matrix_for(format.pixels.model, format.pixels.depth, format.color, tone ? kToneBits : 8),
          std::move(tone)};
}

}  // namespace halotone
