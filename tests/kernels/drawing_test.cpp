// The drawing filters: answers worked out from kernels/filters/cells/README.md, and what each must look like.

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>

#include "kernels/filters/glyphs/atlas.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/reference_drawing.hpp"

namespace halotone::test {
namespace {

using DrawingTest = BackendTest;
HALOTONE_ON_BACKENDS(DrawingTest, "cpu", "cuda");

constexpr std::array kDrawings{
    "cartoon", "hatch", "halftone", "glyphs", "tube", "tape", "outline:lines=single"};

/// How many separate dark shapes there are.
int dark_shapes(const Image& picture) {
  cv::Mat labels;
  return cv::connectedComponents(as_mat(converted(picture.view(), Format::Gray).view()) < 100, labels) - 1;
}

Image with_bar(Size size, Color ground, const cv::Rect& bar, int gray) {
  Image picture = flat(size, ground);
  as_mat(picture.view())(bar).setTo(cv::Scalar::all(gray));
  return picture;
}

TEST_P(DrawingTest, Cartoon) {
  // Three shades are 0, 128 and 255. Red's gray is 76, or 153/256 of a step: 203 at the first slope, so 101,
  // and all of it at the second. Red and blue lie 2 * 90 above that and 2 * 38 below, and green 77 below.
  for (const auto& [color, expected] :
       {std::pair<Color, Color>{0x202020, 0}, {0x707070, 0x808080}, {0xE0E0E0, kWhite}, {0xFF0000, 0xFF3334}})
    EXPECT_EQ(run_row("cartoon:shades=3:saturation=1", {color}), Palette{expected});
}

TEST_P(DrawingTest, ADarkLineIsInkedOnceAtAnySize) {
  for (const int scale : {1, 4}) {
    const Image line =
        with_bar({40 * scale, 12 * scale}, 0xC8C8C8, {19 * scale, 0, 3 * scale, 12 * scale}, 120);
    EXPECT_EQ(dark_shapes(run(fmt::format("outline:width={}", scale), line)), 2);
    for (const char* stage : {"outline:lines=single:width", "cartoon:size", "hatch:shading=0:size"}) {
      const Image inked = run(fmt::format("{}={}", stage, scale), line);
      EXPECT_EQ(dark_shapes(inked), 1) << stage << scale;
      EXPECT_LT(luma(inked.view().get(20 * scale, 6)), 100) << stage << scale;
    }
  }
}

TEST_P(DrawingTest, APaleSlitIsSparedAndWhitened) {
  const Image teeth = with_bar({30, 30}, 0x703030, {5, 13, 20, 4}, 200);
  EXPECT_EQ(run("outline", teeth).view().get(15, 13), 0);
  EXPECT_EQ(run("outline:lines=single", teeth).view().get(15, 13), 0xC8C8C8);
  EXPECT_EQ(run("cartoon:size=1", teeth).view().get(15, 13), kWhite);
}

TEST_P(DrawingTest, Hatch) {
  EXPECT_EQ(colors_of(run("hatch", flat({9, 9}, kWhite)).view()), Palette(81, 0xFAF6EC));
  // With no shading, red's wash is half of 179, -76 and -76 on the paper.
  EXPECT_EQ(run_row("hatch:shading=0:tint=0.5", {0xFF0000}), Palette{0xFFD0C6});
  double lighter = 255;
  for (const int gray : {230, 170, 100, 30}) {
    cv::Scalar mean;
    cv::Scalar spread;
    cv::meanStdDev(as_mat(run("hatch:spacing=6", flat({96, 96}, gray_color(gray))).view()), mean, spread);
    EXPECT_LT(mean[1], lighter - 5) << gray;
    EXPECT_EQ(spread[1] > 5, gray < 215) << gray;
    lighter = mean[1];
  }
}

TEST_P(DrawingTest, Halftone) {
  // Solid cyan leaves 248 * (256 - 71) / 256 of the paper's green, and solid magenta 238 * (256 - 87) / 256
  // of its blue.
  for (const auto& [color, expected] :
       {std::pair<Color, Color>{kWhite, 0xFCF8EE}, {0, 0x1C1A20}, {0x00FFFF, 0x00B3EE}, {0xFF00FF, 0xFC009D}})
    EXPECT_EQ(colors_of(run("halftone:pitch=7", flat({16, 16}, color)).view()), Palette(256, expected));
  // Dots at 0, 8, 16, 24 and 32, across and down.
  EXPECT_EQ(dark_shapes(run("halftone:inks=one:pitch=8:angle=0", flat({33, 33}, 0xC0C0C0))), 25);
}

TEST_P(DrawingTest, DotsCoverWhatTheToneAsksFor) {
  for (const int pitch : {4, 15}) {
    for (int gray = 15; gray < 255; gray += 45) {
      const Image print =
          run(fmt::format("halftone:inks=one:angle=37:pitch={}", pitch), flat({180, 180}, gray_color(gray)));
      EXPECT_NEAR(cv::mean(as_mat(print.view()))[1], 0x1A + (0xF8 - 0x1A) * gray / 255.0, 3) << pitch;
    }
  }
}

TEST_P(DrawingTest, Glyphs) {
  const Size box{12, 20};
  GlyphAtlas atlas(box);
  const auto glyph = [&](std::size_t place) {
    return cv::Mat(20, 12, CV_8U, &atlas.cover[place * box.area()]);
  };
  const auto written = [&](const Image& picture) {
    return converted(run("glyphs:size=20:backdrop=0", picture).view(), Format::Gray);
  };
  EXPECT_EQ(kGlyphs[atlas.for_gray[0]], ' ');
  EXPECT_EQ(cv::countNonZero(as_mat(written(flat(box, 0)).view())), 0);
  EXPECT_EQ(cv::norm(as_mat(written(flat(box, kWhite)).view()), glyph(atlas.for_gray[255])), 0);
  EXPECT_GT(cv::mean(glyph(atlas.for_gray[255]))[0], 80);
  for (const auto& [dark, letter] : {std::pair{cv::Rect(0, 0, 4, 20), '|'}, {{0, 0, 12, 8}, '-'}}) {
    const Image edge = written(with_bar(box, kWhite, dark, 0));
    EXPECT_EQ(cv::norm(as_mat(edge.view()) > 0, glyph(kGlyphs.find(letter)) > 0), 0) << letter;
  }
  // Gray 64 is brightened by (256 + 2 * 191) / 256.
  EXPECT_EQ(std::ranges::max(colors_of(run("glyphs:size=40", flat({24, 40}, 0x404040)).view())), 0xA0A0A0);
}

TEST_P(DrawingTest, Tube) {
  const auto tube = [&](std::string_view settings, const Image& picture) {
    Chain chain = chain_of(fmt::format("tube:{}", settings));
    for (const char* key : {"scanlines", "mask", "bloom", "curve", "vignette"}) {
      if (settings.find(key) == std::string_view::npos) chain[0][key] = 0.0;
    }
    return run(chain, picture);
  };
  EXPECT_TRUE(same(tube("pitch=3", noise({37, 9})).view(), noise({37, 9}).view()));
  // Gains of 192 and 88, in 1/128.
  EXPECT_EQ(colors_of(tube("pitch=3:mask=0.5", flat({3, 1}, 0x808080)).view()),
            (Palette{0xC05858, 0x58C058, 0x5858C0}));
  // Rows lie 192 and 64 from the beam, for gaps of 216 and 40, and beams of 136 and 312.
  EXPECT_EQ(colors_of(tube("pitch=4:scanlines=1", flat({1, 4}, 0x808080)).view()),
            (Palette{0x444444, 0x9C9C9C, 0x9C9C9C, 0x444444}));
  // Blue is half of 100, and all of 100 * 100 / 255.
  EXPECT_EQ(tube("bloom=1", flat({1, 1}, 0xC8C864)).view().get(0, 0), 0xFFFF59);
  EXPECT_GT(luma(tube("bloom=1", with_bar({40, 9}, 0, {0, 0, 20, 9}, 255)).view().get(24, 4)), 30);
  const Image bulging = tube("curve=1", flat({64, 48}, kWhite));
  EXPECT_EQ((Palette{bulging.view().get(2, 2), bulging.view().get(1, 24), bulging.view().get(32, 1)}),
            (Palette{0, kWhite, kWhite}));
}

TEST_P(DrawingTest, Tape) {
  const std::string clean = "tape:size=1:jitter=0:noise=0:smear=16";
  // Gray becomes 12 + 15/16 of itself, and the running sums of the taps are 2, 6, 13, 19, 21, 19, 17 and 16.
  Palette step(12, 0x808080);
  std::fill_n(step.begin(), 4, 0);
  EXPECT_EQ(run_row(clean, step), (Palette{0x0C0C0C, 0x0C0C0C, 0x1B1B1B, 0x393939, 0x6D6D6D, 0x9A9A9A,
                                           0xA9A9A9, 0x9A9A9A, 0x8B8B8B, 0x848484, 0x848484, 0x848484}));
  // Red of the same gray as its ground runs 12 cells to the right, and 3 to the left.
  Palette dot(40, 0x4C4C4C);
  dot[15] = 0xFF0000;
  const Palette smeared = run_row(clean, dot);
  for (int x = 0; x < 40; ++x) EXPECT_EQ(smeared[x] != 0x535353, x >= 12 && x <= 27) << x;
}

TEST_P(DrawingTest, TapeDependsOnTheFramesTimeAlone) {
  const Image picture = scene({120, 100});
  const Chain chain = chain_of("tape:size=1");
  const auto at = [&](double seconds, Continuity step) {
    Frame frame = picture.view();
    frame.time = seconds;
    return run(chain, frame, {}, step);
  };
  for (const double seconds : {0.0, 0.5, 7.3, 86400.0}) {
    const Image first = at(seconds, Continuity::Restart);
    EXPECT_TRUE(same(first.view(), drawn_by_the_formulas(chain[0], picture.view(), seconds)->view()));
    EXPECT_FALSE(same(at(seconds + 1.0 / 30, Continuity::Next).view(), first.view()));
    EXPECT_TRUE(same(at(seconds - 1e-9, Continuity::Next).view(), first.view()));
  }
}

TEST_P(DrawingTest, AlphaStaysWithItsColorAndHidesWhatIsUnderIt) {
  const auto left_half = [](int seed) {
    return make_frame(Layout{{61, 45}, Format::Bgra}, [=](int channel, int x, int y) {
      if (channel == PixelFormat::kAlphaChannel) return x < 30 ? 255 : 0;
      return x < 30 ? 200 : random_samples(8, seed)(channel, x, y);
    });
  };
  for (const std::string stage : kDrawings) {
    const Image result = run(chain_of(stage), left_half(1));
    const auto alpha = [&](int x, int y) { return result.view().row(y)[4 * x + 3]; };
    EXPECT_TRUE(same(run(chain_of(stage), left_half(2)).view(), result.view())) << stage;
    EXPECT_EQ(alpha(28, 22), 255) << stage;
    EXPECT_EQ(alpha(31, 22), 0) << stage;
    EXPECT_EQ(alpha(0, 0), stage == "tube" ? 0 : 255) << stage;
  }
}

// Fixed-point places grow with the side, and the catalog's pictures are too small to show an overflow.
TEST_P(DrawingTest, TheLongestSidesFollowTheFormulas) {
  for (const Size size : {Size{kMaxSide, 2}, Size{2, kMaxSide}}) {
    const Image picture = scene(size);
    for (const char* text : {"hatch:size=3:spacing=2", "halftone:pitch=3", "glyphs:size=5",
                             "tube:pitch=3:curve=1", "tape:size=3"}) {
      const Chain chain = chain_of(text);
      EXPECT_TRUE(same(run(chain, picture).view(), drawn_by_the_formulas(chain[0], picture.view())->view()))
          << text;
    }
  }
}

}  // namespace
}  // namespace halotone::test
