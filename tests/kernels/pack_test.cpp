// What a result becomes in each format that a target can have.

#include <gmock/gmock.h>

#include <cmath>

#include "kernels/backends/cpu/packer.hpp"
#include "kernels/image/conversion.hpp"
#include "kernels/image/packing.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
constexpr ColorDescription kVideo709{ColorDescription::Matrix::Bt709, false};

class PackTest : public BackendTest {
 protected:
  Bytes packed(const Image& picture, const FrameFormat& format, const Palette& palette = {},
               std::optional<Color> matte = {}) {
    Bytes bytes(tight_bytes(format));
    Target target(format, bytes.data());
    target.palette = palette;
    target.matte = matte;
    pipeline().configure({}, picture.layout(), {});
    pipeline().run(picture.view(), {.pictures = {target}});
    return bytes;
  }
};
HALOTONE_ON_BACKENDS(PackTest, "cpu", "cuda");

PixelFormat with_alpha_plane(PixelFormat pixels) {
  pixels.channels[3] = {pixels.planes(), pixels.sample_bytes()};
  pixels.has_alpha = true;
  return pixels;
}

Image noise_with_alpha(Size size) {
  Image picture({size, Format::Bgra});
  cv::RNG(3).fill(as_mat(picture.view()), cv::RNG::UNIFORM, -60, 320);
  return picture;
}

TEST_P(PackTest, Yuv420IsBt709AndRepeatsAnOddEdge) {
  const Image picture =
      picture_of({{0xFF0000, 0xFF0000, 0x0000FF}, {0xFF0000, 0xFF0000, 0x0000FF}, {0, kWhite, 0x00FF00}});
  EXPECT_EQ(packed(picture, {{4, 4}, planar_yuv(1, 1), kVideo709}),
            (Bytes{63, 63,  32,  32,  63,  63,  32,  32, 16,  235, 173, 173,
                   16, 235, 173, 173, 102, 240, 128, 42, 240, 118, 128, 26}));
}

TEST_P(PackTest, EveryMatrixRangeAndDepthIsWithinARoundingOfItsStandard) {
  using enum ColorDescription::Matrix;
  const Image picture = noise({36, 4});
  picture.view().set(0, 0, 0x0000FF);
  picture.view().set(1, 0, kWhite);
  for (const auto& [matrix, red, blue] :
       {std::tuple{Bt601, 0.299, 0.114}, {Bt709, 0.2126, 0.0722}, {Bt2020, 0.2627, 0.0593}}) {
    for (const auto& [full, depth] : {std::pair{false, 8}, {true, 8}, {false, 10}, {true, 10}}) {
      const FrameFormat format({36, 4}, planar_yuv(0, 0, depth), {matrix, full});
      Bytes bytes = packed(picture, format);
      const FrameSamples samples = samples_of(Target(format, bytes.data()).as_frame(), false);
      const double unit = 1 << (depth - 8);
      const double top = (1 << depth) - 1;
      for (int x = 0; x < 36; ++x) {
        const Rgb rgb = channels_of(picture.view().get(x, 0));
        const double light = (red * rgb.r + (1 - red - blue) * rgb.g + blue * rgb.b) / 255;
        const double span = (full ? top : 224 * unit) / 2;
        EXPECT_NEAR(samples.first.at(x, 0), full ? light * top : (16 + 219 * light) * unit, 0.55);
        EXPECT_NEAR(samples.second.at(x, 0), 128 * unit + span * (rgb.b / 255.0 - light) / (1 - blue), 0.55);
        EXPECT_NEAR(samples.third.at(x, 0), 128 * unit + span * (rgb.r / 255.0 - light) / (1 - red), 0.55);
      }
    }
  }
}

TEST_P(PackTest, RgbComesInTheCallersOrder) {
  const Image picture = picture_of({{0x010203, 0x040506}});
  EXPECT_EQ(packed(picture, {{2, 1}, packed_rgb("rgb")}), (Bytes{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(packed(picture, {{2, 1}, packed_rgb("argb")}), (Bytes{255, 1, 2, 3, 255, 4, 5, 6}));
  EXPECT_EQ(packed(picture, {{2, 1}, planar_rgb("gbr")}), (Bytes{2, 5, 3, 6, 1, 4}));
}

TEST_P(PackTest, AnIndexIsTheColoursFirstPlaceOrElseTheNearest) {
  const Image picture = picture_of({{kWhite, 0, 0xFF0000, 0xF01010, 0x101010}});
  EXPECT_EQ(packed(picture, {{5, 1}, palette_indices(false)}, {0xFF0000, 0, kWhite, 0, 0xFF0000}),
            (Bytes{2, 1, 0, 0, 1}));
}

TEST_P(PackTest, HiddenPixelsTintNoEdge) {
  const Image picture({{2, 2}, Format::Bgra});
  *reinterpret_cast<Color*>(picture.view().data) = 0xFFFF0000;
  EXPECT_EQ(packed(picture, {{2, 2}, with_alpha_plane(planar_yuv(1, 1)), kVideo709}),
            (Bytes{63, 16, 16, 16, 102, 240, 255, 0, 0, 0}));
}

TEST_P(PackTest, EveryFormatIsTheCpusAtAnySizeAndLeavesPaddingAlone) {
  for (const Size size : {Size{128, 6}, Size{1030, 5}, Size{67, 3}, Size{1, 1}}) {
    for (const bool alpha : {false, true}) {
      const Image picture = alpha ? noise_with_alpha(size) : noise(size);
      const Image result = run_on_cpu({}, picture.view());
      Palette palette = colors_of(result.view());
      palette.resize(std::min<std::size_t>(palette.size(), alpha ? 5 : kMaxColors));
      for (const PixelFormat& pixels : {planar_yuv(1, 1),
                                        planar_yuv(1, 0, 10),
                                        planar_yuv(0, 0),
                                        planar_yuv(0, 1),
                                        with_alpha_plane(planar_yuv(1, 1)),
                                        with_alpha_plane(planar_yuv(0, 0, 10)),
                                        semi_planar_yuv420(),
                                        semi_planar_yuv420(10),
                                        packed_yuyv(),
                                        palette_indices(false),
                                        palette_indices(true),
                                        packed_rgb("rgb"),
                                        packed_rgb("bgr"),
                                        packed_rgb("rgba"),
                                        packed_rgb("bgra"),
                                        packed_rgb("abgr"),
                                        planar_rgb("rgb"),
                                        planar_rgb("gbr"),
                                        planar_rgb("rgba"),
                                        pixel_format_of(Format::Gray)}) {
        const int pitch = Layout{size, Format::Bgra}.pitch() + 256 * int{alpha};
        Bytes got(std::size_t{4} * pitch * (size.height + 1), 0xA5);
        Bytes wanted = got;
        const auto target_in = [&](Bytes& bytes) {
          Target target;
          target.format = {
              pixels.whole_size(size), pixels, {ColorDescription::Matrix::Bt601, size.width == 1030}};
          for (int plane = 0; plane < 4; ++plane)
            target.planes[plane] = {&bytes[plane * bytes.size() / 4], pitch};
          target.palette = palette;
          if (size.width == 128) target.matte = 0x2080F0;
          return target;
        };
        pipeline().configure({}, picture.layout(), {});
        pipeline().run(picture.view(), {.pictures = {target_in(got)}});
        Packer().pack(result.view(), target_in(wanted));
        ASSERT_TRUE(got == wanted) << size.width << " wide, model " << static_cast<int>(pixels.model) << ", "
                                   << pixels.planes() << " planes, step " << pixels.channels[0].step
                                   << ", alpha " << alpha;
        EXPECT_EQ(got[pixels.plane_extent(0, pixels.whole_size(size)).width + pitch * size.height], 0xA5);
      }
    }
  }
}

TEST_P(PackTest, RgbOfAnyOrderComesBackAsItWas) {
  const Image picture = noise({128, 5});
  for (const PixelFormat& pixels :
       {packed_rgb("rgb"), packed_rgb("rgba"), packed_rgb("argb"), planar_rgb("rgb"), planar_rgb("gbra")}) {
    Bytes bytes = packed(picture, {{128, 5}, pixels});
    const Frame frame = Target({{128, 5}, pixels}, bytes.data()).as_frame();
    EXPECT_TRUE(same(run({}, frame).view(), picture.view()));
    EXPECT_TRUE(
        same(run(chain_of("grayscale"), frame, {.fuse = true}).view(), run("grayscale", picture).view()));
  }
}

}  // namespace
}  // namespace halotone::test
