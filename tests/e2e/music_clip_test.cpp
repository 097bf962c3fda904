// Values that follow a clip's sound, looks that change, and files of a given size or shape.
#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class MusicClipTest : public SandboxTest {
 protected:
  /// Four black seconds, with sound by that formula of t.
  static void make_song(const std::string& name, const std::string& sound) {
    ffmpeg(words("-f lavfi -i color=black:32x32:r=25:d=4 -f lavfi -i") +
           Words{"aevalsrc='" + sound + "':s=44100:d=4"} + words("-c:v ffv1 -c:a flac " + name));
  }

  /// For each frame, from 0 to 255.
  static std::vector<int> levels(const std::string& song, const std::string& driver,
                                 const std::string& more = "") {
    EXPECT_TRUE(succeeded(
        halotone(fmt::format("render {} --chain tone:brightness=0..1@{} --lossless --overwrite -o out.mkv {}",
                             song, driver, more))));
    const Movie movie = decode("out.mkv");
    std::vector<int> result(movie.frames.size());
    std::ranges::transform(movie.frames, result.begin(),
                           [](const Image& frame) { return luma(frame.view().get(0, 0)); });
    return result;
  }

  static void make_busy_clip() {
    ffmpeg(
        "-f lavfi -i testsrc2=640x360:r=30:d=2,noise=alls=30:allf=t -f lavfi -i sine=d=2 -preset ultrafast "
        "-crf 12 busy.mp4");
  }
};

TEST_F(MusicClipTest, ABeatShowsWithinAFrameInALoudSongOrAQuietOne) {
  const std::string drum =
      "(0.1*sin(2*PI*440*t)+0.8*gte(t,0.51)*exp(-18*mod(t-0.01,0.5))*sin(2*PI*60*mod(t-0.01,0.5)))";
  make_song("loud.mkv", drum);
  make_song("quiet.mkv", drum + "/40");
  const std::vector<int> beats = levels("loud.mkv", "beat");
  ASSERT_EQ(beats.size(), 100);
  for (int frame = 12; frame < 100; ++frame) {
    const double since = std::fmod(frame / 25.0 - 0.01, 0.5);
    EXPECT_TRUE(since < 0.04 ? beats[frame] > 200 : since > 0.48 || beats[frame] <= beats[frame - 1])
        << frame;
    EXPECT_TRUE(since < 0.32 || since > 0.48 || beats[frame] == 0) << frame;
  }
  for (const char* driver : {"beat", "sound"}) {
    const std::vector<int> loud = levels("loud.mkv", driver), quiet = levels("quiet.mkv", driver);
    EXPECT_LE(cv::norm(loud, quiet, cv::NORM_INF), 3) << driver;
    EXPECT_EQ(levels("loud.mkv", driver, "--start 2.2"), std::vector(loud.begin() + 55, loud.end()))
        << driver;
  }
}

TEST_F(MusicClipTest, BassAndTrebleHearTheirOwnNotesAlsoThroughAPipe) {
  make_song("song.mkv", "0.3*between(t,1,2)*sin(2*PI*60*t)+0.3*gte(t,3)*sin(2*PI*8000*t)");
  const std::vector<int> bass = levels("song.mkv", "bass"), treble = levels("song.mkv", "treble");
  EXPECT_THAT((std::vector{bass[12], bass[37], bass[90]}),
              testing::ElementsAre(0, testing::Gt(220), testing::Lt(5)));
  EXPECT_THAT((std::vector{treble[12], treble[37], treble[90]}),
              testing::ElementsAre(0, testing::Lt(5), testing::Gt(220)));
  ASSERT_TRUE(
      succeeded(Process(Words{"sh", "-c", R"(cat song.mkv | "$@")", "sh"} +
                        program(words("render - --chain tone:brightness=0..1@bass --lossless -o piped.mkv")))
                    .wait()));
  EXPECT_EQ(luma(decode("piped.mkv").frames[37].view().get(0, 0)), bass[37]);
}

TEST_F(MusicClipTest, NoSoundIsSaid) {
  make_base_clip(0.2);
  const Outcome outcome = halotone("render base.mkv --look pulse -o out.mp4");
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, testing::HasSubstr("'base.mkv' has no sound"));
}

TEST_F(MusicClipTest, LooksChangeAtTheirTimesAndAFileOfThatNameWins) {
  make_base_clip(1);
  write_file("red.look", "quantize:palette=C80000");
  write_file("blue.look", "quantize:palette=0000C8");
  write_file("blue.look@0.1", "quantize:palette=00C800");
  ASSERT_TRUE(succeeded(
      halotone("render --look red.look --look blue.look@0:0.4 base.mkv --fade 0.2 --lossless -o out.mkv")));
  const Movie movie = decode("out.mkv");
  EXPECT_EQ(movie.frames[12].view().get(0, 0), 0xC80000);
  EXPECT_EQ(movie.frames[15].view().get(0, 0), 0x640064);
  EXPECT_EQ(movie.frames[18].view().get(0, 0), 0x0000C8);
  ASSERT_TRUE(succeeded(halotone("render base.mkv --look blue.look@0.1 -o first.png")));
  EXPECT_EQ(decode("first.png").frames[0].view().get(0, 0), 0x00C800);
  EXPECT_TRUE(refused(halotone("render base.mkv --look toon --look vhs -o b.mp4"), 2, "needs its time"));
}

TEST_F(MusicClipTest, WhatAChainReadsIsNeverReplacedAndALookRunsNoKernel) {
  make_base_clip(0.1);
  cv::imwrite("logo.png", as_mat(noise({8, 8}).view()));
  write_file("run.json", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
  write_file("code.look", "custom:file=a.cu");
  EXPECT_EQ(halotone("render base.mkv --chain overlay:file=logo.png -o logo.png --overwrite").status, 1);
  EXPECT_EQ(halotone("render base.mkv --chain lut:file=run.json -o run.png --sheet --overwrite").status, 1);
  EXPECT_TRUE(read_file("run.json").starts_with("LUT"));
  EXPECT_TRUE(refused(halotone("render base.mkv --chain tone,code.look -o out.png"), 2, "--allow-kernels"));
}

TEST_F(MusicClipTest, EachFormatComesJustUnderItsLimitAndSaysWhatItGaveUp) {
  make_busy_clip();
  for (const auto& [name, options] : {std::pair{"a.gif", "--look pico8"},
                                      {"a.webp", "--chain none --size 320"},
                                      {"a.mp4", "--chain none"},
                                      {"a.webm", "--chain none"}}) {
    const Outcome outcome = halotone(fmt::format("render busy.mp4 {} --max-size 150k -o {}", options, name));
    ASSERT_TRUE(succeeded(outcome)) << name;
    EXPECT_THAT(std::filesystem::file_size(name), testing::AllOf(testing::Le(150000), testing::Ge(105000)))
        << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr("to fit in 150.0 kB, it has"));
  }
  EXPECT_NEAR(duration_of("a.gif"), 2, 0.05);
  EXPECT_EQ(files_in(), words("a.gif a.mp4 a.webm a.webp busy.mp4"));
}

TEST_F(MusicClipTest, ALimitThatIsLooseChangesNothingAndOneTooTightWritesNothing) {
  make_base_clip(0.5);
  ASSERT_TRUE(succeeded(halotone("render base.mkv -o free.gif")));
  ASSERT_TRUE(succeeded(halotone("render base.mkv --max-size 1.5MB -o out.gif")));
  EXPECT_EQ(read_file("out.gif"), read_file("free.gif"));
  EXPECT_TRUE(refused(halotone("render base.mkv --max-size 40 -o out.gif --overwrite"), 1,
                      "cannot be made to fit in 40 bytes"));
  EXPECT_EQ(read_file("out.gif"), read_file("free.gif"));
  EXPECT_TRUE(refused(halotone("render base.mkv --max-size big -o b.gif"), 2, "8M"));
  EXPECT_TRUE(refused(halotone("render 0 --max-size 8M -o b.gif"), 2, "must be a file"));
  EXPECT_EQ(files_in(), words("base.mkv free.gif out.gif"));
}

TEST_F(MusicClipTest, AGifIsExactUnlessItsQualityIsLowered) {
  make_busy_clip();
  const std::string command = "render busy.mp4 --frames 8 --size 320 --colors 128 -o ";
  for (const char* output : {"exact.mkv --lossless", "80.gif", "60.gif --quality 60", "30.gif --quality 30"})
    ASSERT_TRUE(succeeded(halotone(command + output)));
  const Image exact = std::move(decode("exact.mkv").frames.back());
  EXPECT_TRUE(same(decode("80.gif").frames.back().view(), exact.view()));
  EXPECT_LT(mean_difference(decode("60.gif").frames.back().view(), exact.view()), 6);
  EXPECT_LT(read_file("60.gif").size(), 0.8 * read_file("80.gif").size());
  EXPECT_LT(read_file("30.gif").size(), read_file("60.gif").size());
}

TEST_F(MusicClipTest, ASheetHasEveryFrameWhereItsListSays) {
  make_base_clip(1);
  ASSERT_TRUE(succeeded(halotone("render base.mkv --chain none --fps 7.5 -o run.png --sheet")));
  const cv::Mat sheet = cv::imread("run.png");
  const cv::FileStorage list("run.json", cv::FileStorage::READ);
  std::vector<int> numbers;
  int duration = 0;
  for (const cv::FileNode& entry : list["frames"]) {
    const cv::FileNode box = entry["frame"];
    numbers.push_back(number_in(to_image(sheet(cv::Rect(box["x"], box["y"], box["w"], box["h"]))).view()));
    duration += static_cast<int>(entry["duration"]);
  }
  EXPECT_THAT(numbers, testing::ElementsAre(0, 4, 8, 12, 16, 20, 24, 28));
  EXPECT_NEAR(duration, 1000, 70);
  EXPECT_EQ(list["meta"]["image"].string(), "run.png");
  EXPECT_EQ(static_cast<int>(list["meta"]["size"]["w"]), sheet.cols);
  EXPECT_TRUE(refused(halotone("render base.mkv --size 6000 -o big.png --sheet"), 1, "room for 6 frames"));
  EXPECT_TRUE(refused(halotone("render base.mkv -o a.gif --sheet"), 2, ".png"));
}

}  // namespace
}  // namespace halotone::test
