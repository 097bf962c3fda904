#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "kernels/palette/matcher.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using MatchTest = BackendTest;
HALOTONE_ON_BACKENDS(MatchTest, "cpu", "cuda");

using IndexTest = BackendTest;
HALOTONE_ON_BACKENDS(IndexTest, "cuda");

/// 256 colours so close together that a region of the index has many winners.
std::string crowded_palette() {
  Palette colors;
  for (const Color color : colors_of(noise({kMaxColors, 1}).view()))
    colors.push_back(0x707070 + (color & 0x0F0F0F));
  return join(colors, "-", color_text);
}

TEST_P(IndexTest, AgreesWithBruteForceOnEveryColor) {
  const Image all({{4096, 4096}, Format::Bgr});
  for (int color = 0; color <= static_cast<int>(kWhite); ++color)
    all.view().set(color % 4096, color / 4096, color);
  for (const std::string& palette : {std::string("pico8"), random_palette(kMaxColors), crowded_palette()}) {
    for (const char* options :
         {"match=rgb", "match=oklab", "dither=bayer8", "match=oklab:dither=blue-noise"}) {
      const std::string stage = fmt::format("quantize:palette={}:{}:variant=", palette, options);
      EXPECT_TRUE(same(run(stage + "indexed", all).view(), run(stage + "shared", all).view()))
          << excerpt(palette) << options;
    }
  }
}

TEST_P(MatchTest, NearestIsTheLeastSquaredDistance) {
  const Image picture = noise({97, 61});
  for (const std::string& text : {random_palette(kMaxColors), crowded_palette()}) {
    const Chain chain = chain_of("quantize:palette=" + text);
    Palette expected;
    for (const Color pixel : colors_of(picture.view())) {
      expected.push_back(std::ranges::min(chain[0].palette()->colors, {}, [&](Color color) {
        const Rgb offset = channels_of(color) - channels_of(pixel);
        return dot(offset, offset);
      }));
    }
    EXPECT_EQ(colors_of(run(chain, picture).view()), expected);
  }
}

TEST(OklabTest, AgreesWithThePublishedValues) {
  const Matcher matcher({0xFF0000, 0x0000FF, kWhite}, MatchSpace::Oklab);
  const std::array<std::array<double, 3>, 3> expected{
      {{0.628, 0.2249, 0.1258}, {0.452, -0.0325, -0.3115}, {1, 0, 0}}};
  for (int i = 0; i < 3; ++i) {
    const Rgb point = matcher.tables.entries[i].point;
    EXPECT_NEAR(point.r, 1024 * expected[i][0], 1);
    EXPECT_NEAR(point.g, 1024 * expected[i][1], 1);
    EXPECT_NEAR(point.b, 1024 * expected[i][2], 1);
  }
}

TEST_P(MatchTest, DitherKeepsBrightnessAndStaysInThePalette) {
  for (const char* palette : {"mono", "gameboy", "pico8", "cga"}) {
    for (const char* dither : {"bayer8", "blue-noise", "floyd-steinberg", "atkinson"}) {
      const Chain chain = chain_of(fmt::format("quantize:palette={}:dither={}", palette, dither));
      for (const Color color : {0x202020, 0x505050, 0x808080, 0xD0D0D0, 0xC03020, 0x2060E0}) {
        const Palette pixels = colors_of(run(chain, flat({192, 192}, color)).view());
        double sum = 0;
        for (const Color pixel : pixels) sum += luma(pixel);
        EXPECT_NEAR(sum / static_cast<double>(pixels.size()), luma(color), 2.5)
            << palette << " " << dither << " " << color_text(color);
        for (const Color used : std::set(pixels.begin(), pixels.end()))
          EXPECT_EQ(std::ranges::count(chain[0].palette()->colors, used), 1);
      }
    }
  }
}

TEST_P(MatchTest, OrderedDitherIsFixedToTheScreen) {
  const Image before = scene({64, 64});
  const Image after = scene({64, 64});
  after.view().set(0, 0, kWhite);
  for (const char* chain :
       {"quantize:palette=pico8:dither=bayer4", "quantize:palette=pico8:dither=blue-noise"}) {
    const Image first = run(chain, before);
    const Image second = run(chain, after);
    second.view().set(0, 0, first.view().get(0, 0));
    EXPECT_TRUE(same(second.view(), first.view()));
  }
}

TEST_P(MatchTest, SteadyStopsFlickerAndFollowsACut) {
  const Chain chain = chain_of("steady,quantize:palette=pico8:dither=bayer4");
  const Image still = scene({320, 240});
  cv::RNG random(3);
  Palette last;
  long changed = 0;
  constexpr int kFrames = 30;
  for (int frame = 0; frame <= kFrames; ++frame) {
    cv::Mat grain(240, 320, CV_32FC3);
    random.fill(grain, cv::RNG::NORMAL, 0, 2);
    const Image noisy(still.layout());
    cv::add(as_mat(still.view()), grain, as_mat(noisy.view()), cv::noArray(), CV_8U);
    const Palette pixels = colors_of(run(chain, noisy).view());
    for (std::size_t i = 0; i < last.size(); ++i) changed += pixels[i] != last[i] ? 1 : 0;
    last = pixels;
  }
  const double percent = 100.0 * static_cast<double>(changed) / kFrames / static_cast<double>(last.size());
  RecordProperty("percent_changed", fmt::format("{:.4f}", percent));
  EXPECT_LE(percent, 0.1);
  EXPECT_TRUE(same(run(chain, flat({320, 240}, 0xFF77A8)).view(), flat({320, 240}, 0xFF77A8).view()));
}

TEST_P(MatchTest, AutomaticPalettesAreTheSameOnEveryBackend) {
  Pipeline cpu(make_cpu_backend());
  const Image picture = scene({333, 217});
  for (const int colors : {2, 16, 256}) {
    const Palette palette = extract_palette({}, single_picture(picture.view()), colors, pipeline());
    EXPECT_EQ(palette.size(), colors);
    EXPECT_EQ(palette, extract_palette({}, single_picture(picture.view()), colors, cpu));
  }
}

TEST_P(MatchTest, AnAutomaticPaletteSeesWhatReachesItsStage) {
  const Image picture = picture_of({{0xFF0000, 0x00FF00, 0x0000FF, 0xFF0000}});
  Chain chain = chain_of("quantize:palette=auto:colors=8,grayscale,quantize:palette=auto:colors=3");
  ASSERT_TRUE(lacks_auto_palette(chain));
  resolve_auto_palettes(chain, single_picture(picture.view()), pipeline());
  EXPECT_EQ(chain[0].palette()->colors, (Palette{0x0000FF, 0xFF0000, 0x00FF00}));
  EXPECT_EQ(chain[2].palette()->colors, (Palette{0x1D1D1D, 0x4C4C4C, 0x969696}));
}

}  // namespace
}  // namespace halotone::test
