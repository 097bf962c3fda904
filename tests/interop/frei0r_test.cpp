// The frei0r filter, in the real ffmpeg and melt.

#include "interop/frei0r/frame_order.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class Frei0rTest : public SandboxTest {
 protected:
  Frei0rTest() {
    setenv("FREI0R_PATH", built("lib/frei0r-1").c_str(), 1);
    // Each frame is a little brighter than the last, so a stage that remembers leaves a trace.
    ffmpeg(
        "-f lavfi -i testsrc2=320x240:r=25:d=1 -vf eq=eval=frame:brightness=t/4,format=bgr0 -c:v ffv1 "
        "in.mkv");
  }

  static std::vector<Image> rendered(const std::string& options) {
    EXPECT_TRUE(succeeded(halotone("render in.mkv --overwrite -o render.mkv --lossless " + options)));
    return decode("render.mkv").frames;
  }

  static std::vector<Image> through_ffmpeg(const std::string& params) {
    ffmpeg("-y -i in.mkv -vf frei0r=halotone:" + params + " -pix_fmt bgr0 -c:v ffv1 ffmpeg.mkv");
    return decode("ffmpeg.mkv").frames;
  }

  static std::vector<Image> through_melt(const std::string& params, int threads) {
    write_file("profile",
               "description=test\nwidth=320\nheight=240\nframe_rate_num=25\nframe_rate_den=1\nprogressive="
               "1\nsample_aspect_num=1\n"
               "sample_aspect_den=1\ndisplay_aspect_num=4\ndisplay_aspect_den=3\ncolorspace=709\n");
    EXPECT_TRUE(
        succeeded(Process(words("melt -quiet -profile ./profile in.mkv -attach frei0r.halotone " + params +
                                " -consumer avformat:melt.mkv an=1 vcodec=ffv1 pix_fmt=bgra "
                                "mlt_image_format=rgba real_time=-" +
                                std::to_string(threads)))
                      .wait()));
    return decode("melt.mkv").frames;
  }

  static void expect_same(const std::vector<Image>& got, const std::vector<Image>& expected) {
    ASSERT_EQ(got.size(), 25);
    ASSERT_EQ(expected.size(), 25);
    for (std::size_t frame = 0; frame < got.size(); ++frame)
      ASSERT_TRUE(same(got[frame].view(), expected[frame].view())) << "frame " << frame;
  }
};

TEST_F(Frei0rTest, FfmpegGivesRendersBytes) {
  expect_same(through_ffmpeg("pico8"), rendered("--look pico8"));
  expect_same(through_ffmpeg("vhs"), rendered("--look vhs"));  // It shows the time.
  expect_same(through_ffmpeg("gameboy|0.5|0.2|0.5"),
              rendered("--look gameboy --strength 0.5 --cell 2% -k 1.5%"));
}

TEST_F(Frei0rTest, MeltGivesRendersBytesAndTakesKeyframes) {
  expect_same(through_melt("look=vhs", 1), rendered("--look vhs"));
  write_file("mine.look", "threshold");
  const std::vector<Image> faded = through_melt("file=mine.look strength=0=0;24=1", 1);
  ASSERT_EQ(faded.size(), 25);
  EXPECT_TRUE(same(faded[0].view(), rendered("--chain none")[0].view()));
  EXPECT_TRUE(same(faded[12].view(), rendered("--chain threshold --strength 0.5")[12].view()));
  EXPECT_TRUE(same(faded[24].view(), rendered("--chain threshold")[24].view()));
}

TEST_F(Frei0rTest, ScatteredFramesShowNoOtherFramesGhost) {
  write_file("mine.look", "steady:tolerance=255");  // It holds the first frame that it sees, for ever.
  const std::vector<Image> source = rendered("--chain none");
  const std::vector<Image> scattered = through_melt("look=mine.look", 4);
  ASSERT_EQ(scattered.size(), source.size());
  for (std::size_t frame = 0; frame < source.size(); ++frame) {
    // One that a thread got straight after its neighbour rightly builds on that.
    const bool follows = frame > 0 && same(scattered[frame].view(), scattered[frame - 1].view());
    EXPECT_TRUE(follows || same(scattered[frame].view(), source[frame].view())) << "frame " << frame;
  }
}

TEST_F(Frei0rTest, AWrongLookIsBlackAndSaysWhyOnce) {
  const Outcome outcome =
      Process(words("ffmpeg -v error -i in.mkv -vf frei0r=halotone:picoo -pix_fmt bgr0 -c:v ffv1 a.mkv"))
          .wait();
  EXPECT_THAT(outcome.err, testing::MatchesRegex("halotone: [^\n]*picoo[^\n]*pico8[^\n]*\n"));
  EXPECT_EQ(cv::norm(as_mat(decode("a.mkv").frames.at(3).view()), cv::NORM_INF), 0);
}

TEST(FrameOrderTest, OnlyPlaybackBuildsOnTheLastFrame) {
  const auto marks = [](const std::vector<int>& frames, double rate) {
    frei0r::FrameOrder order;
    std::string text;
    for (const int frame : frames) text += order.follows_on(frame / rate) ? '+' : '.';
    return text;
  };
  EXPECT_EQ(marks({7, 8, 9, 10}, 23.976), ".+++");
  EXPECT_EQ(marks({0, 4, 8, 12}, 60), "....");
  EXPECT_EQ(marks({0, 1, 3, 4, 2, 2, 9}, 60), ".+.....");
  EXPECT_EQ(marks({0, 1, 900, 901, 902, 903, 904, 905, 906, 907, 908, 909}, 25), ".+........++");
}

}  // namespace
}  // namespace halotone::test
