// --background and --only, from the command line to every kind of output.

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <set>

#include "app/files/looks.hpp"
#include "kernels/person/person.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class BackgroundOutputTest : public SandboxTest {
 protected:
  void SetUp() override {
    HALOTONE_NEEDS_PERSON_MODEL();
    cv::imwrite("face.png", as_mat(face.view()));
  }

  static Color wall(const Image& picture) { return picture.view().get(250, 100); }
  static Color cheek(const Image& picture) { return picture.view().get(112, 60); }

  const Image face = astronaut({256, 144});
};

TEST_F(BackgroundOutputTest, TransparencyIsKeptOrLiesOnTheMatte) {
  const std::string command = "render face.png --background transparent --matte FF00FF ";
  for (const std::string file : {"a.png", "a.gif", "a.webp", "a.apng", "a.mov"}) {
    ASSERT_TRUE(succeeded(halotone(fmt::format("{}-o {}", command, file))));
    const std::string alpha = ffmpeg(fmt::format(
        "-i {} -fps_mode passthrough -vf format=rgba,alphaextract -f rawvideo -pix_fmt gray -", file));
    ASSERT_EQ(alpha.size(), 256 * 144) << file;
    EXPECT_EQ(alpha[100 * 256 + 250], 0) << file;
    EXPECT_EQ(static_cast<std::uint8_t>(alpha[60 * 256 + 112]), 255) << file;
  }
  for (const std::string file : {"a.mp4", "a.jpg"}) {
    ASSERT_TRUE(succeeded(halotone(fmt::format("{}-o {}", command, file))));
    EXPECT_LE(color_distance(wall(decode(file).frames.at(0)), 0xFF00FF), 6) << file;
  }
  write_file("loopback", "");
  ASSERT_TRUE(succeeded(halotone(command + "--frames 1 --virtual-camera /dev/video10")));
  std::string bytes = read_file("loopback");
  ASSERT_GE(bytes.size(), 256 * 144 * 2);
  cv::Mat sent;
  cv::cvtColor(cv::Mat(144, 256, CV_8UC2, bytes.data()), sent, cv::COLOR_YUV2BGR_YUYV);
  EXPECT_LE(color_distance(wall(to_image(sent)), 0xFF00FF), 6);
  EXPECT_LE(color_distance(cheek(to_image(sent)), cheek(face)), 12);
}

TEST_F(BackgroundOutputTest, NoOutputReplacesTheBackground) {
  ffmpeg("-f lavfi -i testsrc2=64x48:r=10:d=0.3 sea.mkv sea-%d.png");
  const std::string before = read_file("sea.mkv") + read_file("sea-1.png");
  for (const std::string names : {"sea.mkv -o ./sea.mkv", "sea-1.png -o sea-1.png", "sea-1.png -o sea-%d.png",
                                  "sea-%d.png -o sea-1.png"})
    EXPECT_TRUE(refused(halotone("render face.png --overwrite --background " + names), 1, "is an input"))
        << names;
  EXPECT_EQ(read_file("sea.mkv") + read_file("sea-1.png"), before);
  EXPECT_TRUE(succeeded(halotone("render face.png --background sea-%d.png -o new-%d.png")));
}

TEST_F(BackgroundOutputTest, AClipLoopsOnTheSourcesClockWhereverItStarts) {
  ffmpeg("-loop 1 -framerate 10 -i face.png -t 0.8 -c:v ffv1 talk.mkv");
  ffmpeg("-f lavfi -i color=s=32x32:r=5:d=0.6,format=gbrp,geq=r=50*N:g=0:b=255 -c:v ffv1 sea.mkv");
  const auto reds = [](const std::string& options) {
    EXPECT_TRUE(succeeded(halotone("render talk.mkv --background sea.mkv --overwrite -o a.apng" + options)));
    std::vector<int> levels;
    for (const Image& frame : decode("a.apng").frames) levels.push_back(channels_of(wall(frame)).r);
    return levels;
  };
  EXPECT_EQ(reds(""), (std::vector{0, 0, 50, 50, 100, 100, 0, 0}));
  EXPECT_EQ(reds(" --start 0.35"), (std::vector{50, 100, 100, 0, 0}));
}

TEST_F(BackgroundOutputTest, AGifHasTheColorsThatABackgroundOrABlendLeaves) {
  const Palette greens = output_palette(built_in_look("gameboy"));
  ASSERT_TRUE(succeeded(halotone("render face.png --look gameboy --background FF0000 -o look.gif")));
  const Palette pixels = colors_of(decode("look.gif").frames.at(0).view());
  EXPECT_THAT(std::set(pixels.begin(), pixels.end()), testing::IsSubsetOf(greens));
  for (const char* options :
       {"--look gameboy --background FF0000 --only person", "--chain quantize,background:fill=FF0000"}) {
    ASSERT_TRUE(succeeded(halotone(std::string("render face.png --overwrite -o a.gif ") + options)));
    const Image picture = std::move(decode("a.gif").frames.at(0));
    EXPECT_EQ(wall(picture), 0xFF0000) << options;
    EXPECT_THAT(greens, testing::Contains(cheek(picture))) << options;
  }
}

TEST_F(BackgroundOutputTest, APaletteForThePersonSpendsNothingOnTheBackground) {
  ASSERT_TRUE(succeeded(halotone("render face.png --background 0000FF --only person --colors 2 -o a.png")));
  const Image picture = std::move(decode("a.png").frames.at(0));
  std::set<Color> colors;
  for (int y = 30; y < 130; ++y) colors.insert(picture.view().get(112, y));
  EXPECT_EQ(colors.size(), 2);
  for (const Color color : colors) EXPECT_GT(color_distance(color, 0x0000FF), 100);
}

TEST_F(BackgroundOutputTest, APaletteForTheBackgroundSpendsNothingOnThePerson) {
  cv::Mat room(144, 256, CV_8UC3, cv::Scalar(255, 0, 0));
  room.colRange(0, 128) = cv::Scalar(155, 0, 0);
  cv::imwrite("room.png", room);
  ASSERT_TRUE(
      succeeded(halotone("render face.png --background room.png --only background --colors 2 -o a.png")));
  const Image picture = std::move(decode("a.png").frames.at(0));
  EXPECT_LT(color_distance(wall(picture), 0x0000FF), 16);
  EXPECT_LT(color_distance(picture.view().get(2, 2), 0x00009B), 16);
  EXPECT_EQ(cheek(picture), cheek(face));
}

TEST_F(BackgroundOutputTest, RenderCoversAFaceFromBeforeItIsFoundAndFollowsAtOneSize) {
  HALOTONE_NEEDS_PERSON_MODEL()
  for (int frame = 0; frame < 12; ++frame) {
    const Image picture = frame < 8 ? flat({512, 288}, 0x303030) : astronaut();
    cv::imwrite(fmt::format("in{:02}.png", frame), as_mat(picture.view()));
  }
  ASSERT_TRUE(succeeded(
      halotone("render in%02d.png --fps 10 --chain tone:brightness=1 --only faces -o out%02d.png")));
  const auto is_covered = [](int number) {
    return cv::imread(fmt::format("out{:02}.png", number)).at<cv::Vec3b>(125, 225) == cv::Vec3b::all(255);
  };
  for (int number = 1; number <= 12; ++number) EXPECT_EQ(is_covered(number), number >= 5) << number;

  ASSERT_TRUE(succeeded(
      halotone("render in%02d.png --fps 10 --crop 9:16 --follow --background blur -o tall%02d.png")));
  for (const char* name : {"tall01.png", "tall12.png"})
    EXPECT_EQ(cv::imread(name).size(), cv::Size(162, 288));
}

}  // namespace
}  // namespace halotone::test
