// Colour tables, logos, and dither in linear light.
#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include "kernels/looks/cube_reader.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

/// A grade that mixes the channels, bends them and overshoots.
std::string cube_rows(int side) {
  std::string rows;
  for (int place = 0; place < side * side * side; ++place) {
    const std::array<int, 3> at{place % side, place / side % side, place / side / side};
    const double r = at[0] / (side - 1.0), g = at[1] / (side - 1.0), b = at[2] / (side - 1.0);
    rows += fmt::format("{:.6f} {:.6f} {:.6f}\n", 1.2 * std::sqrt(r) - 0.3 * g * b,
                        g * g + 0.2 * std::sin(9 * b), 1 - b * r);
  }
  return rows;
}

class FinishingTest : public BackendTest {
 protected:
  /// Half-transparent white beside opaque red, over a row that is hidden green.
  static void write_logo() {
    const cv::Mat logo = (cv::Mat_<cv::Vec4b>(2, 2) << cv::Vec4b(255, 255, 255, 128),
                          cv::Vec4b(0, 0, 255, 255), cv::Vec4b(0, 255, 0, 0), cv::Vec4b(0, 255, 0, 0));
    cv::imwrite("logo.png", logo);
  }

  Sandbox sandbox;
};
HALOTONE_ON_BACKENDS(FinishingTest, "cpu", "cuda");

TEST_P(FinishingTest, ATableIsWithinALevelOfFFmpegs) {
  if (GetParam() == "cuda") GTEST_SKIP() << "the next test holds it to the CPU's bytes";
  const Image picture = noise({128, 64});
  cv::imwrite("in.png", as_mat(picture.view()));
  write_file("3d.cube", "LUT_3D_SIZE 17\n" + cube_rows(17));
  write_file("1d.cube", "LUT_1D_SIZE 27\n" + cube_rows(3));
  for (const char* kind : {"3d", "1d"}) {
    ffmpeg(fmt::format("-i in.png -vf lut{0}={0}.cube {0}.png", kind));
    const Image result = converted(run(fmt::format("lut:file={}.cube", kind), picture).view(), Format::Bgr);
    EXPECT_LE(cv::norm(as_mat(result.view()), cv::imread(fmt::format("{}.png", kind)), cv::NORM_INF), 1)
        << kind;
  }
}

TEST_P(FinishingTest, ATableFusesAndGivesTheSameBytes) {
  write_file("a.cube", "LUT_3D_SIZE 33\n" + cube_rows(33));
  const Image picture = noise({133, 37});
  for (const char* text :
       {"tone:gamma=2,lut:file=a.cube,quantize:palette=pico8", "grayscale,lut:file=a.cube:amount=0.4",
        "lut:file=a.cube,blur,lut:file=a.cube", "pixelate:cell=3,lut:file=a.cube"}) {
    EXPECT_TRUE(
        same(run(text, picture, {.fuse = true}).view(), run_on_cpu(chain_of(text), picture.view()).view()))
        << text;
    if (text[0] != 'p') {
      EXPECT_EQ(pipeline().plan().passes.size(), 1) << text;
    }
  }
}

TEST_P(FinishingTest, ATableIsReadAsProgramsSaveIt) {
  write_file("swap.cube",
             "\xEF\xBB\xBF# \xA9 a studio\r\nTITLE \"Caf\xE9 #1\"\r\n\r\nlut_3d_size\t2 \r\n"
             "0 0 0\r\n0 0 1\r\n 0 1 0\r\n0 1 1\r\n1 0 0 # blue\r\n1.0 0 1e0\r\n+1 1 0\r\n1 1 1");
  EXPECT_EQ(run_row("lut:file=swap.cube", {0x102030, 0xFF8000}), Palette({0x302010, 0x0080FF}));
  EXPECT_EQ(run_row("lut:file=swap.cube:amount=0.5", {0x102030}), Palette({0x202020}));
  write_file("shaped.cube",
             "LUT_1D_SIZE 2\rLUT_1D_INPUT_RANGE 0 0.5\rLUT_3D_SIZE 2\rLUT_3D_INPUT_RANGE 0 4\r0 0 0\r4 2 1\r"
             "0 0 0\r1 0 0\r0 1 0\r1 1 0\r0 0 1\r1 0 1\r0 1 1\r1 1 1\r");
  EXPECT_EQ(run_row("lut:file=shaped.cube", {0x404040}), Palette({0x804020}));
  for (const auto& [text, cause] :
       {std::pair{"LUT_3D_SIZE 2\n0 0 0\n", "1 of the 8"},
        {"LUT_3D_SIZE 256\n", "from 2 to 129"},
        {"LUT_1D_SIZE 2\r\n0,5 0 0\r\n", "line 2: '0,5' is not a number. Decimals take a point"},
        {"LUT_1D_SIZE 2\nnan 0 0", "not a number"},
        {"LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1", "more than the 2"},
        {"0 0 0", "before any"},
        {"<html>", "line 1"},
        {"hello", "no .cube file"}})
    EXPECT_THAT([given = text] { parse_cube(given); }, fails_with(cause)) << text;
}

TEST_P(FinishingTest, ALogoLiesInItsPlaceByItsAlpha) {
  write_logo();
  const Image blue = flat({4, 4}, 0x0000FF);
  constexpr Color kB = 0x0000FF, kHalf = 0x8080FF, kRed = 0xFF0000;
  EXPECT_EQ(colors_of(run("overlay:file=logo.png:size=2:margin=0", blue).view()),
            Palette({kB, kB, kB, kB, kB, kB, kB, kB, kB, kB, kHalf, kRed, kB, kB, kB, kB}));
  EXPECT_EQ(run("overlay:file=logo.png:size=2:margin=1:at=top-left", blue).view().get(2, 1), kRed);
  EXPECT_EQ(run("overlay:file=logo.png:size=99:at=center:amount=0.5", blue).view().get(3, 0), 0x800080);
  EXPECT_EQ(run("overlay:file=logo.png:size=1:at=left:margin=0", flat({1, 1}, 0)).view().get(0, 0), 0x602020)
      << "no hidden green";
  for (const char* text :
       {"grayscale,overlay:file=logo.png:at=fill", "pixelate:cell=7,overlay:file=logo.png:size=40%"})
    EXPECT_TRUE(
        same(run(text, scene({131, 67})).view(), run_on_cpu(chain_of(text), scene({131, 67}).view()).view()))
        << text;
}

TEST_P(FinishingTest, PercentagesAfterPixelateAreOfThePictureThatIsEnlarged) {
  write_logo();
  const Image picture = astronaut({160, 100});
  const auto after_cells = [&](const std::string& text) { return run("pixelate:cell=10," + text, picture); };
  EXPECT_TRUE(same(after_cells("overlay:file=logo.png:size=20%:margin=5%").view(),
                   after_cells("overlay:file=logo.png:size=20:margin=5").view()));
  HALOTONE_NEEDS_PERSON_MODEL()
  EXPECT_TRUE(same(after_cells("background:k=20%").view(), after_cells("background:k=20").view()));
}

TEST_P(FinishingTest, ALogoShowsWhereThePictureIsTransparent) {
  write_logo();
  const Image clear({{2, 2}, Format::Bgra});
  const Image result = run("overlay:file=logo.png:at=fill", clear);
  const auto* top = reinterpret_cast<const std::uint32_t*>(result.view().row(0));
  EXPECT_EQ(top[0], 0x80FFFFFF);
  EXPECT_EQ(top[1], 0xFFFF0000);
  EXPECT_EQ(result.view().row(1)[3], 0);
}

TEST_P(FinishingTest, LinearDitherKeepsTheLight) {
  const auto light_of = [](const Image& picture) {
    double sum = 0;
    for (const Color color : colors_of(picture.view())) {
      const auto linear = [](int level) {
        return level <= 10 ? level / 255.0 / 12.92 : std::pow((level / 255.0 + 0.055) / 1.055, 2.4);
      };
      const Rgb rgb = channels_of(color);
      sum += 0.2126 * linear(rgb.r) + 0.7152 * linear(rgb.g) + 0.0722 * linear(rgb.b);
    }
    return sum / static_cast<double>(picture.layout().size.area());
  };
  for (const char* dither : {"bayer8", "blue-noise", "floyd-steinberg", "atkinson"}) {
    for (const auto& [palette, color] : {std::pair<const char*, Color>{"mono", 0x808080},
                                         {"mono", 0x282828},
                                         {"pico8", 0x6B4433},
                                         {"ega", 0xD0A080}}) {
      const std::string text = fmt::format("quantize:palette={}:dither={}:light=linear", palette, dither);
      const Image picture = flat({192, 192}, color);
      EXPECT_NEAR(light_of(run(text, picture)), light_of(picture), 0.01) << text << " " << std::hex << color;
    }
  }
  EXPECT_NEAR(light_of(run("quantize:palette=mono:dither=bayer8", flat({64, 64}, 0x808080))), 0.5, 0.01);
}

}  // namespace
}  // namespace halotone::test
