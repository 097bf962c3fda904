// A sunset over a lake, with balloons. The sky and water give gradients, the stars, trees and ripples fine
// detail, and the balloons saturated colour. A frame depends only on its number.

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "app/base/mat.hpp"
#include "app/media/buffer_pool.hpp"
#include "app/media/source_kinds.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

constexpr int kWidth = 1280;
constexpr int kHeight = 720;
constexpr int kHorizon = 470;

cv::Vec3d bgr(Color color) {
  const Rgb rgb = channels_of(color);
  return {1.0 * rgb.b, 1.0 * rgb.g, 1.0 * rgb.r};
}

cv::Vec3d mix(const cv::Vec3d& from, const cv::Vec3d& to, double share) {
  return from + (to - from) * std::clamp(share, 0.0, 1.0);
}

cv::Vec3d sky_at(int x, int y) {
  constexpr std::array<Color, 6> kStops{0x0B1240, 0x27379A, 0x8A4BB8, 0xF2608A, 0xFFA54F, 0xFFE08A};
  const double place = 4.999 * y / kHorizon;
  const int stop = static_cast<int>(place);
  const double from_sun = std::hypot(x - 700, y - 300);
  const cv::Vec3d glowing = mix(mix(bgr(kStops[stop]), bgr(kStops[stop + 1]), place - stop), bgr(0xFFD27A),
                                1.25 * std::exp(-from_sun / 150));
  return mix(glowing, bgr(0xFFFBE6), 74 - from_sun);
}

/// A skyline's row at column `x`, for the range that is `depth` from the back.
double ridge(int x, int depth) {
  double height = 0;
  for (int octave = 0; octave < 6; ++octave) {
    const double scale = std::pow(2.13, octave);
    height += (0.5 - std::abs(std::sin(x * scale / (290 - 40 * depth) + 2.1 * depth + 1.7 * octave))) / scale;
  }
  return 350 + 42 * depth - (74 - 17 * depth) * height;
}

cv::Mat draw_backdrop() {
  constexpr std::array<Color, 3> kRanges{0xA8559C, 0x5C3A8E, 0x1F2A5C};
  cv::Mat land(kHorizon, kWidth, CV_8UC3);
  cv::RNG random(3);
  for (int x = 0; x < kWidth; ++x) {
    const std::array<double, 3> tops{ridge(x, 0), ridge(x, 1), ridge(x, 2)};
    for (int y = 0; y < kHorizon; ++y) {
      cv::Vec3d color = sky_at(x, y);
      if (random.uniform(0, 700) == 0)
        color = mix(color, bgr(kWhite), random.uniform(0.3, 1.0) * (1 - y / 210.0));
      for (int depth = 0; depth < 3; ++depth) {
        color = mix(color, mix(bgr(kRanges[depth]), bgr(0xF08C8C), (y - tops[depth]) / (190 + 150 * depth)),
                    y - tops[depth]);
      }
      land.at<cv::Vec3b>(y, x) = color;
    }
  }
  for (int x = 0; x < kWidth; x += random.uniform(4, 11)) {
    const int tall = cvRound(random.uniform(0.5, 1.0) * (std::abs(x - 680) - 250) / 4.5);
    for (int y = 0; y < tall; y += 4) {
      const int spread = 2 + (tall - y) / 5;
      const std::vector<cv::Point> bough{
          {x - spread, kHorizon - y}, {x + spread, kHorizon - y}, {x, kHorizon - y - 9}};
      cv::fillConvexPoly(land, bough, bgr(0x07302E), cv::LINE_AA);
    }
  }
  return land;
}

struct Balloon {
  cv::Mat pixels;
  cv::Mat cover;
  cv::Point2d start;
  double speed;
};

Balloon draw_balloon(int radius, const Palette& gores, cv::Point2d start) {
  const cv::Size size(2 * radius + 2, 3 * radius);
  Balloon balloon{cv::Mat::zeros(size, CV_8UC3), cv::Mat::zeros(size, CV_8U), start, radius / 3.0};
  for (int y = 0; y < size.height; ++y) {
    const double down = static_cast<double>(y) / radius - 1;
    const double half = down < 0.55 ? std::sqrt(1 - down * down) : 0.835 - 0.72 * (down - 0.55);
    for (int x = 0; x < size.width; ++x) {
      const double across = (x - radius - 0.5) / radius;
      cv::Vec3d color = bgr(0x3A2218);
      const bool envelope = down < 1.4 && std::abs(across) < half;
      const bool rope =
          down >= 1.4 && down < 1.7 && std::abs(std::abs(across) - 0.2 + 0.25 * (down - 1.4)) * radius < 0.7;
      const bool basket = down >= 1.7 && down < 1.92 && std::abs(across) < 0.14;
      if (envelope) {
        const double gore = (std::asin(across / half) / std::numbers::pi + 0.5) * 9;
        const double light = 1.15 - 0.42 * std::hypot(across - 0.35, 0.7 * (down + 0.3));
        color = bgr(gores[static_cast<std::size_t>(gore) % gores.size()]) * light *
                (0.86 + 0.14 * std::abs(std::sin(gore * std::numbers::pi)));
      }
      balloon.pixels.at<cv::Vec3b>(y, x) = color;
      balloon.cover.at<std::uint8_t>(y, x) = envelope || rope || basket ? 1 : 0;
    }
  }
  return balloon;
}

class DemoSource final : public Source {
 public:
  explicit DemoSource(const SourceOptions& options) : pool_(memory_for(options.gpu)) {
    info_ = {.name = std::string(kDemoSource),
             .label = "Demo",
             .size = {kWidth, kHeight},
             .exact_rate = {static_cast<int>(kUsualRate)},
             .endless = true};
    status_.why = "the demo is drawn";
  }

  Read read(SourceFrame& frame) override {
    const LentImage image = pool_.lend_image({info_.size, Format::Bgr});
    frame = {image.frame, next_++ / info_.rate, 1 / info_.rate};
    canvas_ = as_mat(image.view);
    backdrop_.copyTo(canvas_.rowRange(0, kHorizon));
    for (const Balloon& balloon : balloons_) fly(balloon, frame.time);
    reflect_in_water(frame.time);
    return Read::Picture;
  }

  void seek(double time) override { next_ = static_cast<int>((time + kTimeSlack) * info_.rate); }

 private:
  void fly(const Balloon& balloon, double time) {
    const int span = kWidth + balloon.pixels.cols;
    const cv::Point corner(
        static_cast<int>(std::fmod(balloon.start.x + balloon.speed * time, span)) - balloon.pixels.cols,
        cvRound(balloon.start.y + 14 * std::sin(0.6 * time + balloon.start.x)));
    const cv::Rect shown = cv::Rect(corner, balloon.pixels.size()) & cv::Rect(0, 0, kWidth, kHorizon);
    if (!shown.empty()) balloon.pixels(shown - corner).copyTo(canvas_(shown), balloon.cover(shown - corner));
  }

  /// Each row of water is a row of the land, slid sideways by a ripple and tinted.
  void reflect_in_water(double time) {
    for (int depth = 0; depth < kHeight - kHorizon; ++depth) {
      const double wave =
          std::sin(900.0 / (depth + 14) + 2.2 * time) + 0.5 * std::sin(depth * 0.9 - 3.1 * time);
      const int slide = cvRound(wave * (1.5 + depth / 16.0));
      const std::uint8_t* land =
          canvas_.ptr(std::clamp(kHorizon - 1 - depth * 8 / 5 + cvRound(2 * wave), 0, kHorizon - 1));
      const int kept = cvRound(215 - 0.42 * depth + 9 * wave);
      const cv::Vec3i tint = bgr(0x04708C) * (256 - kept);
      std::uint8_t* water = canvas_.ptr(kHorizon + depth);
      for (int x = 0; x < kWidth; ++x) {
        const int from = std::clamp(x + slide, 0, kWidth - 1);
        for (int c = 0; c < 3; ++c)
          water[3 * x + c] = static_cast<std::uint8_t>((land[3 * from + c] * kept + tint[c]) >> 8);
      }
    }
  }

  BufferPool pool_;
  cv::Mat backdrop_ = draw_backdrop();
  cv::Mat canvas_;  // The frame being drawn.
  std::array<Balloon, 4> balloons_{
      draw_balloon(26, {0x00E0FF, kWhite}, {620, 110}), draw_balloon(40, {0x19E05A, 0xFFF02A}, {1150, 210}),
      draw_balloon(58, {0x1E5BFF, kWhite, 0xFF2A2A}, {1010, 60}),
      draw_balloon(104, {0xFF2038, 0xFF8A00, 0xFFE81A, 0x17D45B, 0x12B4FF, 0xA040FF}, {440, 70})};
  int next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_demo(const SourceOptions& options) {
  return std::make_unique<DemoSource>(options);
}

}  // namespace halotone
