#include "app/media/read/backdrop.hpp"

#include <opencv2/imgcodecs.hpp>

#include <cmath>

#include "app/files/resources.hpp"
#include "app/media/read/feed.hpp"
#include "app/session/open_source.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sources.hpp"

namespace halotone::test {
namespace {

using BackdropTest = SandboxTest;

TEST_F(BackdropTest, AClipGivesTheFrameForAnyTimeInAnyOrder) {
  make_base_clip(0.5);
  ffmpeg(std::string("-i base.mkv") + kX264 + "indexed.mp4");
  ffmpeg(std::string("-i base.mkv") + kX264 + "late.ts");
  ffmpeg("-i base.mkv -framerate 30 -c:v libwebp_anim -lossless 1 moving.webp");
  for (const char* file : {"base.mkv", "indexed.mp4", "late.ts", "moving.webp"}) {
    const PictureClip::Player play = open_backdrop(file).clip->play({160, 120});
    for (const int frame : {0, 1, 2, 4, 14, 15, 16, 29, 31, 55, 3, 3, 61, 62, 14})
      EXPECT_EQ(number_in(play((frame + 0.5) / 30)->view()), frame % 15) << file << " at frame " << frame;
    const std::shared_ptr<const Image> earlier = play(0.04);
    EXPECT_EQ(play(0.05), earlier) << "one Image for as long as it shows";
  }
  const PictureClip::Player exact = open_backdrop("base.mkv").clip->play({160, 120});
  for (int frame = 0; frame < 50; ++frame) EXPECT_EQ(number_in(exact(frame / 30.0)->view()), frame % 15);
}

TEST_F(BackdropTest, AClipFillsTheFrameFromItsMiddle) {
  ffmpeg("-f lavfi -i color=red:16x16:d=0.1,format=bgr0,pad=64:16:24:0:blue -c:v ffv1 wide.mkv");
  const Image red = flat({40, 40}, read_all(*open_source("wide.mkv")).frames.at(0).view().get(32, 8));
  EXPECT_TRUE(same(open_backdrop("wide.mkv").clip->play({40, 40})(0)->view(), red.view()));
}

TEST_F(BackdropTest, InRealTimeAClipCatchesUpAndNeverRunsAhead) {
  make_base_clip(0.5);
  Chain chain = chain_of("multiply");
  chain[0]["mask"] = open_backdrop("base.mkv");
  const Chain live = with_real_time_backdrops(chain);
  EXPECT_NE(live, chain);
  EXPECT_EQ(live, with_real_time_backdrops(chain)) << "or each plan would open it again";
  const PictureClip::Player play = std::get<NamedPicture>(live[0]["mask"]).clip->play({160, 120});
  EXPECT_EQ(number_in(play(0.1)->view()), 3);
  EXPECT_TRUE(eventually([&] { return number_in(play(0.7)->view()) == 6; }));
  EXPECT_EQ(number_in(play(0.7)->view()), 6);
}

TEST_F(BackdropTest, AStillLiesOnBlackAndBadFilesSayWhy) {
  cv::imwrite("half.png", cv::Mat(2, 2, CV_8UC4, cv::Scalar(0, 0, 200, 51)));
  const NamedPicture still = FileResources().backdrop("half.png");
  EXPECT_EQ(still.name, std::filesystem::absolute("half.png"));
  EXPECT_TRUE(same(still.image->view(), flat({2, 2}, 0x280000).view()));
  write_file("notes.txt", "A beach, please.");
  EXPECT_THAT([] { return FileResources().backdrop("blurr"); }, fails_with("Use blur, transparent"));
  EXPECT_THAT([] { return FileResources().backdrop("gone.jpg"); }, fails_with("No such file"));
  EXPECT_THAT([] { return FileResources().backdrop("notes.txt"); }, fails_with("not a video or an image"));
}

TEST_F(BackdropTest, AFramesTimeIsTheSameWhereverTheRangeStarts) {
  make_base_clip(0.3);
  ffmpeg("-i base.mkv %d.png");
  for (const char* name : {"base.mkv", "%d.png"}) {
    Feed feed(open_source(name, {.sequence_rate = 30}),
              {.framing = framing_for({.size = {80, 0}}, {160, 120}), .range = {0.11}});
    EXPECT_NEAR(feed.next(30).value().framed.time, 3.0 / 30, 1e-9) << name;
    EXPECT_NEAR(feed.next(30).value().framed.time, 4.0 / 30, 1e-9) << name;
    feed.seek(0.04, {});
    EXPECT_NEAR(feed.next(30).value().framed.time, 1.0 / 30, 1e-9) << name;
  }
}

}  // namespace
}  // namespace halotone::test
