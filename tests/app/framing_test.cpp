// --crop, --size and --mirror.

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "app/media/buffer_pool.hpp"
#include "app/media/framer.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using FramingTest = SandboxTest;

TEST_F(FramingTest, ACropIsAShapeOrARectangle) {
  const auto crop_of = [](const char* text) {
    return framing_for({.crop = parse_crop(text).value()}, {1920, 1080}).crop;
  };
  EXPECT_EQ(crop_of("1:1"), (Rect{420, 0, {1080, 1080}}));
  EXPECT_EQ(crop_of("2.4:1"), (Rect{0, 140, {1920, 800}}));
  EXPECT_EQ(crop_of("20x80+1900+1000"), (Rect{1900, 1000, {20, 80}}));
  EXPECT_THAT([&] { crop_of("21x80+1900+1000"); }, fails_with("which is 1920x1080"));
  EXPECT_THAT([&] { crop_of("2147483647x1+2147483647+0"); }, fails_with("outside"));
  for (const char* text :
       {"", "16", "0:9", "-4:3", "nan:1", "1:2:3", "64x64", "64x64+1", "64x64++1+2", "8x8+-1+0"})
    EXPECT_EQ(parse_crop(text), std::nullopt) << text;
}

TEST_F(FramingTest, AStillIsCroppedScaledAndMirroredAsAClipIs) {
  const Image picture = scene({90, 60});
  cv::imwrite("in.png", as_mat(picture.view()));
  ffmpeg("-i in.png -c:v png in.mkv");
  for (const std::string size : {"28", "100", "200x5"}) {
    const std::string options = " --chain none --crop 40x20+7+9 --mirror --overwrite --size " + size;
    ASSERT_TRUE(succeeded(halotone("render in.png -o still.png" + options)));
    ASSERT_TRUE(succeeded(halotone("render in.mkv -o clip.png" + options)));
    EXPECT_EQ(read_file("still.png"), read_file("clip.png")) << size;
  }
  EXPECT_THAT(halotone("render in.png --size 32x32 -o a.png").err, testing::HasSubstr("--crop 32:32"));
  EXPECT_TRUE(refused(halotone("render in.png --crop 91x1+0+0 -o b.png"), 2, "90x60"));
}

TEST_F(FramingTest, HiddenPixelsNeverBleedIntoAResizedStill) {
  cv::Mat pixels(8, 8, CV_8UC4, cv::Scalar(0, 255, 0, 0));
  pixels.colRange(0, 3) = cv::Scalar(0, 0, 255, 255);
  const Frame still = frame_of(to_image(pixels));
  const Framing framing = framing_for({.size = {4, 0}}, {8, 8});
  const Image small = unpacked(framed(still, framing));
  const auto* row = reinterpret_cast<const Color*>(small.view().data);
  EXPECT_EQ(row[0], 0xFFFF0000);
  EXPECT_THAT(row[1], testing::AnyOf(0x7FFF0000, 0x80FF0000));
  EXPECT_EQ(row[2], 0);
}

}  // namespace
}  // namespace halotone::test
