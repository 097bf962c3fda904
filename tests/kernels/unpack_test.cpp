// The plan's first pass, against formulas in real numbers and against OpenCV.

#include "kernels/backends/cpu/unpack.hpp"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "tests/support/clips.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using Matrix = ColorDescription::Matrix;
using Transfer = ColorDescription::Transfer;
using Primaries = ColorDescription::Primaries;

class UnpackTest : public BackendTest {
 protected:
  Image unpack(const Frame& frame) { return converted(run({}, frame).view(), Format::Bgr); }

  /// One colour, from its R'G'B' signal.
  Color unpack_signal(const cv::Vec3d& signal, const ColorDescription& color) {
    const PixelFormat deep{.channels = {{{0, 2}, {1, 2}, {2, 2}}}, .depth = 16};
    return unpack(make_frame(frame_format({1, 1}, deep, color),
                             [&](int channel, int, int) { return cvRound(65535 * signal[channel]); }))
        .view()
        .get(0, 0);
  }
};
HALOTONE_ON_BACKENDS(UnpackTest, "cpu", "cuda");

std::vector<PixelFormat> yuv_formats() {
  PixelFormat nv21 = semi_planar_yuv420();
  std::swap(nv21.channels[1], nv21.channels[2]);
  PixelFormat uyvy = packed_yuyv();
  uyvy.channels = {{{0, 2, 1}, {0, 4, 0}, {0, 4, 2}}};
  return {planar_yuv(1, 1),
          planar_yuv(1, 0),
          planar_yuv(0, 0),
          planar_yuv(2, 0),
          planar_yuv(0, 1),
          planar_yuv(1, 1, 10),
          planar_yuv(1, 0, 10),
          planar_yuv(0, 0, 12),
          planar_yuv(1, 1, 16),
          semi_planar_yuv420(),
          semi_planar_yuv420(10),
          semi_planar_yuv420(12),
          nv21,
          packed_yuyv(),
          uyvy};
}

double largest_gap(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() ? cv::norm(a, b, cv::NORM_INF) : INFINITY;
}

TEST_P(UnpackTest, EveryYuvFormatMatrixAndRangeIsRoundedOnce) {
  for (const PixelFormat& pixels : yuv_formats()) {
    for (const auto& [matrix, red, blue] : {std::tuple{Matrix::Bt601, 0.299, 0.114},
                                            {Matrix::Bt709, 0.2126, 0.0722},
                                            {Matrix::Bt2020, 0.2627, 0.0593}}) {
      for (const bool full : {false, true}) {
        const SampleAt sample = random_samples(pixels.depth);
        const Image picture = unpack(make_frame(frame_format({37, 9}, pixels, {matrix, full}), sample));
        const double unit = 1 << (pixels.depth - 8);
        const double top = (1 << pixels.depth) - 1;
        double worst = 0;
        for (int place = 0; place < 37 * 9; ++place) {
          const int x = place % 37;
          const int y = place / 37;
          const auto chroma = [&](int channel) {
            return (sample(channel, x >> pixels.chroma_shift_x, y >> pixels.chroma_shift_y) - 128 * unit) /
                   (full ? top : 224 * unit);
          };
          const double luma = full ? sample(0, x, y) / top : (sample(0, x, y) / unit - 16) / 219;
          const double r = luma + 2 * (1 - red) * chroma(2);
          const double b = luma + 2 * (1 - blue) * chroma(1);
          const double g = (luma - red * r - blue * b) / (1 - red - blue);
          const Rgb got = channels_of(picture.view().get(x, y));
          for (const auto& [level, exact] : {std::pair{got.r, r}, {got.g, g}, {got.b, b}})
            worst = std::max(worst, std::abs(level - 255 * std::clamp(exact, 0.0, 1.0)));
        }
        EXPECT_LT(worst, 0.55) << "depth " << pixels.depth << ", planes " << pixels.planes() << ", matrix "
                               << red << ", full " << full;
      }
    }
  }
}

TEST_P(UnpackTest, AGrayChainGetsTheSameGraysStraightFromTheFrame) {
  for (const PixelFormat& pixels : yuv_formats()) {
    const Frame frame = make_frame(frame_format({37, 9}, pixels), random_samples(pixels.depth));
    for (const char* text : {"grayscale", "grayscale,blur,quantize", "grayscale,blend:amount=0.5"}) {
      const Chain chain = chain_of(text);
      EXPECT_TRUE(same(run(chain, frame, {.fuse = true}).view(), run_on_cpu(chain, frame).view())) << text;
    }
  }
}

TEST_P(UnpackTest, KnownAnswers) {
  const auto color_of = [&](const PixelFormat& pixels, const ColorDescription& color,
                            std::array<int, 3> samples) {
    return unpack(make_frame(frame_format({2, 2}, pixels, color),
                             [&](int channel, int, int) { return samples[channel]; }))
        .view()
        .get(1, 1);
  };
  EXPECT_EQ(color_of(semi_planar_yuv420(10), {Matrix::Bt709, false}, {691, 167, 105}), 0x00FF00);
  EXPECT_EQ(color_of(packed_yuyv(), {Matrix::Bt601, false}, {81, 90, 240}), 0xFE0000);
  EXPECT_EQ(color_of(planar_yuv(1, 1, 10), {Matrix::Bt709, true}, {1023, 512, 512}), kWhite);
  EXPECT_EQ(color_of(planar_yuv(1, 1, 10), {Matrix::Bt709, true}, {4, 512, 512}), 0x010101);
  EXPECT_EQ(color_of(pixel_format_of(Format::Gray), {.full_range = false}, {126}), 0x808080);
  EXPECT_EQ(color_of({.channels = {{{2}, {0}, {1}}}}, {}, {1, 2, 3}), 0x010203)
      << "planar RGB, stored as G, B, R";
}

TEST_P(UnpackTest, HdrKeepsMidTonesAndRollsHighlightsOff) {
  const auto pq = [](double nits) {
    const double power = std::pow(nits / 10000, 0.1593017578125);
    return std::pow((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power), 78.84375);
  };
  const auto hlg = [](double nits) {
    const double scene_light = std::pow(nits / 1000, 1 / 1.2);
    return scene_light < 1.0 / 12 ? std::sqrt(3 * scene_light)
                                  : 0.17883277 * std::log(12 * scene_light - 0.28466892) + 0.55991073;
  };
  for (const Transfer transfer : {Transfer::Pq, Transfer::Hlg}) {
    const auto gray_at = [&](double nits) {
      const Color color =
          unpack_signal(cv::Vec3d::all(std::min(1.0, transfer == Transfer::Pq ? pq(nits) : hlg(nits))),
                        {.transfer = transfer, .primaries = Primaries::Bt2020});
      EXPECT_EQ(color, gray_color(color & 255));
      return static_cast<int>(color & 255);
    };
    for (const int level : {0, 8, 30, 64, 128, 200})
      EXPECT_NEAR(gray_at(203 * std::pow(level / 255.0, 2.4)), level, 1);
    EXPECT_NEAR(gray_at(203), 235, 1);
    EXPECT_LT(gray_at(400), gray_at(600));
    EXPECT_EQ(gray_at(1000), 255);
  }
  const auto with_peak = [&](int peak) {
    return unpack_signal(cv::Vec3d::all(pq(1000)), {.transfer = Transfer::Pq, .peak_nits = peak});
  };
  EXPECT_LT(with_peak(4000), with_peak(1000));

  // BT.709's (200, 40, 120), as light in BT.2020's primaries.
  const auto light = [](int level) { return std::pow(level / 255.0, 2.4); };
  const cv::Vec3d wide = cv::Matx33d(0.6274, 0.3293, 0.0433, 0.0691, 0.9195, 0.0114, 0.0164, 0.0880, 0.8956) *
                         cv::Vec3d(light(200), light(40), light(120));
  const auto coded = [&](const auto& curve) {
    return cv::Vec3d(curve(wide[0]), curve(wide[1]), curve(wide[2]));
  };
  EXPECT_LE(color_distance(unpack_signal(coded([&](double share) { return pq(203 * share); }),
                                         {.transfer = Transfer::Pq, .primaries = Primaries::Bt2020}),
                           0xC82878),
            1);
  EXPECT_LE(color_distance(unpack_signal(coded([](double share) { return std::pow(share, 1 / 2.4); }),
                                         {.primaries = Primaries::Bt2020}),
                           0xC82878),
            1);
  EXPECT_EQ(unpack_signal({0, 1, 0}, {.primaries = Primaries::DisplayP3}), 0x00FF00);
}

TEST_P(UnpackTest, TurnsThenCropsThenMirrors) {
  const Frame stored = make_frame(frame_format({131, 77}, semi_planar_yuv420()), random_samples(8));
  const Image plain = unpack(stored);
  for (int ways = 0; ways < 16; ++ways) {
    Frame frame = stored;
    frame.format.orientation = {(ways & 1) != 0, (ways & 2) != 0, (ways & 4) != 0};
    frame.format.framing = {.crop = {3 + ways % 3, 5, {67, 70}}, .mirror = (ways & 8) != 0};
    cv::Mat expected = (ways & 1) != 0 ? as_mat(plain.view()).t() : as_mat(plain.view()).clone();
    if ((ways & 2) != 0) cv::flip(expected, expected, 1);
    if ((ways & 4) != 0) cv::flip(expected, expected, 0);
    expected = expected(cv::Rect(3 + ways % 3, 5, 67, 70)).clone();
    if ((ways & 8) != 0) cv::flip(expected, expected, 1);
    EXPECT_TRUE(same(unpack(frame).view(), to_image(expected).view())) << ways;
  }
}

TEST_P(UnpackTest, ScalesByAreaGoingDownAndCubicGoingUp) {
  const Image picture = noise({96, 60});
  for (const Size size : {Size{48, 30}, {41, 23}, {1, 1}, {96, 17}, {192, 120}, {133, 61}}) {
    Frame frame = picture.view();
    frame.format.framing.size = size;
    cv::Mat expected;
    cv::resize(as_mat(picture.view()), expected, {size.width, size.height}, 0, 0,
               size.width > 96 ? cv::INTER_CUBIC : cv::INTER_AREA);
    EXPECT_LE(largest_gap(as_mat(unpack(frame).view()), expected), 1) << size.width;
  }
}

TEST_P(UnpackTest, SquaresPixelsAndFitsAnotherShapeWithBars) {
  const Image halves = picture_of({{0xFF0000, 0xFF0000, 0xFF0000, 0x0000FF, 0x0000FF, 0x0000FF}});
  Frame frame = halves.view();
  frame.format.pixel_aspect = 1.0 / 3;
  EXPECT_EQ(colors_of(unpack(frame).view()), (Palette{0xFF0000, 0x0000FF}));
  frame.format.framing.canvas = {4, 1};
  EXPECT_EQ(colors_of(unpack(frame).view()), (Palette{0, 0xFF0000, 0x0000FF, 0}));
  frame.format.framing.crop = {2, 0, {2, 1}};
  EXPECT_EQ(colors_of(unpack(frame).view()), (Palette{0x0000FF, 0}));
  frame.format.framing.crop = {3, 0, {1, 1}};
  EXPECT_EQ(colors_of(unpack(frame).view()), Palette{0});
}

TEST_P(UnpackTest, DeinterlacingKeepsStillDetailAndRemovesCombs) {
  // Fine lines that stand still, and below them a bar that moves five pixels a field.
  const auto shown = [](int field, int x, int y) {
    if (y < 12) return y % 2 == 0 ? 20 + x : 240;
    return x >= 5 * field && x < 5 * field + 16 ? 255 : 0;
  };
  for (const FieldOrder fields : {FieldOrder::TopFirst, FieldOrder::BottomFirst}) {
    const auto woven = [&](int number) {
      return make_frame(Layout{{64, 32}, Format::Gray}, [&](int, int x, int y) {
        return shown(2 * number + (y + (fields == FieldOrder::TopFirst ? 0 : 1)) % 2, x, y);
      });
    };
    for (const auto& [previous, next] :
         {std::pair{woven(0), woven(2)}, {Frame(), woven(2)}, {woven(0), Frame()}}) {
      const Image picture = unpack(between(previous, woven(1), next, fields));
      int wrong = 0;
      for (int place = 0; place < 64 * 32; ++place) {
        const int y = place / 64;
        if (y < 11 || y > 14)
          wrong += static_cast<int>(picture.view().get(place % 64, y) != gray_color(shown(2, place % 64, y)));
      }
      EXPECT_EQ(wrong, 0) << (previous.owner ? "" : "no previous") << (next.owner ? "" : "no next");
    }
  }
}

TEST_P(UnpackTest, AHardwareDecodersLayoutGivesTheSoftwareOnesBytes) {
  for (const int depth : {8, 10, 12}) {
    const auto picture_in = [&](const PixelFormat& pixels) {
      const auto frame = [&](int seed) {
        return make_frame(
            frame_format({50, 21}, pixels, {Matrix::Bt2020, false, Transfer::Hlg, Primaries::Bt2020}),
            random_samples(depth, seed));
      };
      return unpack(between(frame(1), frame(2), frame(3), FieldOrder::TopFirst));
    };
    EXPECT_TRUE(
        same(picture_in(semi_planar_yuv420(depth)).view(), picture_in(planar_yuv(1, 1, depth)).view()))
        << depth;
  }
}

TEST_P(UnpackTest, RefusesAFrameOrATargetThatIsNotThePlans) {
  const Image picture = noise({8, 8});
  const Image small({{8, 7}, Format::Bgra});
  Frame narrow = picture.view();
  narrow.planes[0].pitch = 23;
  pipeline().configure({}, picture.layout(), {});
  EXPECT_THROW(pipeline().run(noise({8, 9}).view(), {}), std::logic_error);
  EXPECT_THROW(pipeline().run(narrow, {}), std::logic_error);
  EXPECT_THROW(pipeline().run(picture.view(), {.pictures = {small.view()}}), std::logic_error);
}

TEST_P(UnpackTest, HeedsThePitchOfFramesAndTargets) {
  const Image picture = noise({50, 20});
  const cv::Mat tight = as_mat(picture.view()).clone();
  cv::Mat wider = cv::Mat::zeros(20, 53, CV_8UC4);
  const ImageView target{wider.data, 50, 20, 4 * 53, Format::Bgra};
  pipeline().configure(chain_of("blur"), picture.layout(), {});
  pipeline().run(ConstImageView{tight.data, 50, 20, 3 * 50, Format::Bgr}, {.pictures = {target}});
  EXPECT_TRUE(same(target, run_on_cpu(chain_of("blur"), picture.view()).view()));
  EXPECT_EQ(cv::norm(wider.colRange(50, 53)), 0);
}

using UnpackAgreementTest = BackendTest;
HALOTONE_ON_BACKENDS(UnpackAgreementTest, "cuda");

TEST_P(UnpackAgreementTest, RandomFormatsGiveTheCpusBytes) {
  cv::RNG random(4);
  std::vector<PixelFormat> formats = yuv_formats();
  formats.insert(formats.end(), {pixel_format_of(Format::Gray), pixel_format_of(Format::Bgr),
                                 pixel_format_of(Format::Bgra), planar_yuv(1, 1, 10)});
  formats.back().has_alpha = true;
  formats.back().channels[PixelFormat::kAlphaChannel] = {3, 2};
  for (std::size_t turn = 0; turn < 20 * formats.size(); ++turn) {
    const auto one_in = [&](int count) { return random.uniform(0, count) == 0; };
    const auto any_size = [&] {
      return Size{random.uniform(1, one_in(4) ? 10 : 600), random.uniform(1, one_in(4) ? 6 : 90)};
    };
    FrameFormat format = frame_format(any_size(), formats[turn % formats.size()],
                                      {static_cast<Matrix>(random.uniform(0, 4)), one_in(2)});
    if (one_in(3))
      format.color = {Matrix::Bt2020, false, static_cast<Transfer>(random.uniform(0, 3)),
                      static_cast<Primaries>(random.uniform(0, 3))};
    if (one_in(3)) format.orientation = {one_in(2), one_in(2), one_in(2)};
    if (one_in(6)) format.pixel_aspect = random.uniform(0.5, 2.0);
    if (one_in(6)) format.framing.canvas = any_size();
    if (const Size whole = format.framed_size(); one_in(3)) {
      const int x = random.uniform(0, whole.width) & (one_in(2) ? ~7 : ~0);
      const int y = random.uniform(0, whole.height);
      format.framing.crop = {
          x, y, {random.uniform(1, whole.width - x + 1), random.uniform(1, whole.height - y + 1)}};
    }
    if (one_in(4)) format.framing.size = any_size();
    const auto frame_for = [&](int seed) {
      return make_frame(format, random_samples(format.pixels.depth, seed), random.uniform(0, 9));
    };
    Frame frame = frame_for(1);
    if (one_in(4))
      frame = between(one_in(3) ? Frame() : frame_for(2), frame, one_in(3) ? Frame() : frame_for(1),
                      one_in(2) ? FieldOrder::TopFirst : FieldOrder::BottomFirst);
    EXPECT_TRUE(same(run({}, frame).view(), unpacked(frame).view())) << "turn " << turn;
  }
}

}  // namespace
}  // namespace halotone::test
