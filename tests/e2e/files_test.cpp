// `render` from and to pictures, animations, pipes and folders.

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <csignal>
#include <tuple>

#include "app/base/json.hpp"
#include "app/media/read/pictures/webp_file.hpp"
#include "app/session/job.hpp"
#include "app/session/open_source.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using FilesTest = SandboxTest;

Outcome render_files(const std::string& arguments) {
  return Process(program(words("render " + arguments))).wait();
}

Outcome in_shell(const std::string& line) {
  return Process({"bash", "-o", "pipefail", "-c", line}, {"PATH=" + built("") + ":" + std::getenv("PATH")})
      .wait();
}

/// Green in its left half. The right half is transparent, with red left under it.
void write_half_hidden(const std::string& name) {
  cv::Mat picture(32, 64, CV_8UC4, cv::Scalar(0, 0, 255, 0));
  picture.colRange(0, 32).setTo(cv::Scalar(0, 255, 0, 255));
  cv::imwrite(name, picture);
}

TEST_F(FilesTest, HiddenPixelsNeverShow) {
  write_half_hidden("in.png");
  for (const std::string output : {"a.png", "a.apng", "a.gif", "a.webp", "a.webm", "a.mov"}) {
    ASSERT_TRUE(succeeded(render_files("in.png --chain none -o " + output)));
    const Image result = unpacked(*open_source(output)->peek(0, 0));
    ASSERT_EQ(result.layout().format, Format::Bgra) << output;
    EXPECT_LE(as_mat(result.view()).at<cv::Vec4b>(9, 50)[3], 1) << output;
    EXPECT_GE(as_mat(result.view()).at<cv::Vec4b>(9, 9)[3], 254) << output;
    EXPECT_LE(color_distance(result.view().get(9, 9), 0x00FF00), 3) << output;
  }
  for (const auto& [arguments, ground] :
       {std::pair{"-o b.mp4", 0}, {"--matte 0000ff -o c.mp4", 0xFF}, {"--matte ffffff -o c.jpg", 0xFFFFFF}}) {
    ASSERT_TRUE(succeeded(render_files(fmt::format("in.png --chain none {}", arguments))));
    EXPECT_LE(color_distance(decode(words(arguments).back()).frames.at(0).view().get(50, 9), ground), 3)
        << arguments;
  }
  EXPECT_TRUE(refused(render_files("in.png --matte red -o d.mp4"), 2, "FFFFFF"));
}

TEST_F(FilesTest, ScaleIsCrispAndTheClosingLineCountsWhatWasWritten) {
  make_base_clip(1);
  ASSERT_TRUE(succeeded(render_files("base.mkv --look pico8 --size 16x12 --fps 5 -o small.apng")));
  const Outcome outcome = render_files(
      "base.mkv --look pico8 --size 16x12 --fps 5 --scale 3 --encoder x264 -o a.gif --stats s.json");
  const std::int64_t bytes = std::ssize(read_file("a.gif"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("--encoder does nothing for GIF"), HasSubstr("rendered 5 frames"),
                                 HasSubstr(size_text(bytes))));
  const Json stats = Json::parse(read_file("s.json"));
  EXPECT_EQ(std::tuple(stats["frames"], stats["frames_written"], stats["bytes_written"]),
            std::tuple(30, 5, bytes));
  cv::Mat expected;
  cv::resize(as_mat(decode("small.apng").frames.at(4).view()), expected, {48, 36}, 0, 0,
             cv::INTER_NEAREST_EXACT);
  EXPECT_TRUE(same(decode("a.gif").frames.at(4).view(), to_image(expected).view()));
  EXPECT_EQ(std::tuple(size_text(999), size_text(12345), size_text(999960)),
            std::tuple("999 bytes", "12.3 kB", "1.0 MB"));
}

TEST_F(FilesTest, AnAnimationKeepsItsDelaysAndItsPlays) {
  ffmpeg(
      "-f lavfi -i testsrc2=64x48:r=1:d=4 -vf select='not(eq(n,2))' -fps_mode passthrough -final_delay 300 "
      "-loop -1 once.gif");
  ASSERT_TRUE(succeeded(render_files("once.gif --look pico8 -o a.webp")));
  ASSERT_TRUE(succeeded(render_files("a.webp --chain none -o a.apng")));
  ASSERT_TRUE(succeeded(render_files("a.apng --palette pico8 --chain quantize -o a.gif")));
  EXPECT_EQ(probe("a.gif", "packet=duration"), words("100 200 300"));
  EXPECT_EQ(read_file("a.gif").find("NETSCAPE"), std::string::npos);
  EXPECT_TRUE(same(decode("a.gif").frames.at(2).view(), to_image(WebpFile({"a.webp"}).picture(2)).view()));

  const Job job{
      .source = "a.gif", .plan = {.scale = 2}, .output = {.path = "b.webp", .plays = 0, .matte = 0x102030}};
  EXPECT_THAT(in_shell(render_command(job)).err, HasSubstr("--matte does nothing"));
  const std::unique_ptr<Source> source = open_source("b.webp");
  EXPECT_EQ(std::tuple(source->info().plays, source->info().size, source->info().has_alpha),
            std::tuple(0, Size{128, 96}, false));
}

TEST_F(FilesTest, AnimatedWebpAndNumberedPicturesAreClips) {
  make_base_clip(0.2);
  ffmpeg("-i base.mkv -vf setpts=N/25/TB -r 25 -c:v libwebp_anim a.webp -start_number 998 f-%03d.png");
  std::filesystem::rename("f-1003.png", "f-2000.png");
  for (const char* name : {"a.webp", "f-%03d.png"}) {
    SCOPED_TRACE(name);
    const std::unique_ptr<Source> source = open_source(name);
    EXPECT_FALSE(source->info().has_alpha);
    EXPECT_NEAR(source->status().end, 0.24, 1e-9);
    for (const int index : {5, 0, 3, 2})
      EXPECT_EQ(number_in(unpacked(*source->peek(0.04 * index + 0.03, 0)).view()), index);
  }
  for (const auto& [option, seconds] : {std::pair{"", 0.24}, {"--fps 3", 2}, {"--fps 60", 0.1}}) {
    ASSERT_TRUE(
        succeeded(render_files(fmt::format("f-%03d.png --chain none --overwrite -o a.mp4 {}", option))));
    EXPECT_EQ(decode("a.mp4").numbers(), counting(6)) << option;
    EXPECT_DOUBLE_EQ(duration_of("a.mp4"), seconds);
  }
  EXPECT_TRUE(refused(render_files("f-%03d.png --overwrite -o f-%d.png"), 1, "is an input"));
  EXPECT_TRUE(refused(render_files("g-%03d.png -o b.mp4"), 1, "g-001.png"));
  write_half_hidden("f-2001.png");
  EXPECT_TRUE(open_source("f-%03d.png")->info().has_alpha);
  write_half_hidden("f-%03d.png");
  EXPECT_TRUE(open_source("f-%03d.png")->info().still);
}

TEST_F(FilesTest, StandardOutputIsY4mAtOneRate) {
  make_base_clip(0.2);
  ffmpeg("-i base.mkv -vf select='not(between(n,2,4))' -fps_mode passthrough -c:v ffv1 held.mkv");
  write_file("a.y4m", render_files("held.mkv --chain none --fps 30 -o -").out);
  EXPECT_EQ(decode("a.y4m").numbers(), (std::vector{0, 1, 1, 1, 1, 5}));
  EXPECT_EQ(probe("a.y4m", "stream=r_frame_rate"), Words{"30/1"});
  for (const char* size : {"65x33", "1280x16"}) {
    ASSERT_TRUE(
        succeeded(in_shell(fmt::format("halotone render demo --frames 1 --size {} --palette 20c040 -o - | "
                                       "halotone render - --chain none --overwrite -o a.png",
                                       size))));
    EXPECT_LE(color_distance(decode("a.png").frames.at(0).view().get(9, 9), 0x20C040), 2) << size;
  }
}

TEST_F(FilesTest, APipeThatClosesOrStallsEndsTheRender) {
  const Outcome closed = in_shell("halotone render demo --size 64 -o - | head -c 9");
  EXPECT_TRUE(succeeded(closed));
  EXPECT_EQ(closed.out, "YUV4MPEG2");
  // The shell holds the other end, takes a little, and then nothing.
  const Outcome stalled = in_shell(
      "mkfifo p; exec 3<>p; halotone render demo --size 640 -o - >p & head -c 9 <&3; kill $!; wait $!");
  EXPECT_TRUE(succeeded(stalled));
}

TEST_F(FilesTest, ManySourcesGoPastABadOneAndHarmNothing) {
  ffmpeg(
      "-f lavfi -i testsrc2=32x32:d=0.2 a.mp4 a.mkv a-2.avi -f apng moves.png -frames:v 1 photo.jpg "
      "-frames:v 1 a.bmp");
  std::filesystem::rename("a.bmp", "100%d.bmp");
  write_file("bad.mp4", "not video");
  const Outcome outcome = render_files(
      "a.mp4 bad.mp4 a.mkv ./a.mp4 a-2.avi moves.png photo.jpg 100%d.bmp --end 0.12 -o new/done/ --stats "
      "s.json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: 2/7: 'bad.mp4'"), HasSubstr("6 of 7"),
                                 HasSubstr("Not written: 'bad.mp4'")));
  EXPECT_EQ(files_in("new/done"), words("100_d.png a-2.mp4 a.mkv a.mp4 moves.apng photo.jpg"));
  const Json stats = Json::parse(read_file("s.json"));
  EXPECT_EQ(
      std::tuple(stats["frames_written"], stats["files"].size(), stats["files"][1]["error"].is_string()),
      std::tuple(14, 7, true));

  EXPECT_TRUE(succeeded(render_files("a.mp4 a.mkv a-2.avi --format gif -o gifs/")));
  EXPECT_EQ(files_in("gifs"), words("a-2.gif a-3.gif a.gif"));
  write_file("gifs/a.gif", "earlier");
  EXPECT_THAT(render_files("a.mp4 photo.jpg --format .gif -o gifs").err,
              AllOf(HasSubstr("--overwrite"), HasSubstr("1 of 2")));
  EXPECT_EQ(read_file("gifs/a.gif"), "earlier");
  const std::string input = read_file("a.mp4");
  EXPECT_THAT(render_files("a.mkv a.mp4 --format mp4 --overwrite -o ./").err, HasSubstr("is an input"));
  EXPECT_EQ(read_file("a.mp4"), input);

  for (const auto& [arguments, cause] : {std::pair{"a.mp4 a.mkv -o b.mp4", "FOLDER/"},
                                         {"a.mp4 --format gif -o b.mp4", "FOLDER/"},
                                         {"a.mp4 --format avi -o b/", ".webm"}})
    EXPECT_TRUE(refused(render_files(arguments), 2, cause)) << arguments;
  EXPECT_FALSE(std::filesystem::exists("b"));
}

TEST_F(FilesTest, ManySourcesStopAtTheFirstInterrupt) {
  ffmpeg(
      "-f lavfi -i testsrc2=64x48:d=60 -c:v libx264 -preset ultrafast long.mp4 -frames:v 1 first.png "
      "-frames:v 1 last.png");
  Process process(program(words("render first.png long.mp4 last.png --size 1280 -o done/")));
  ASSERT_TRUE(process.says("1/3") && eventually([] { return files_in("done").size() == 2; }));
  const Outcome outcome = process.stop(SIGINT);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("1 of 3"));
  EXPECT_EQ(files_in("done"), Words{"first.png"});
}

TEST_F(FilesTest, ANumberedSourceIsWholeWhateverItsWidth) {
  ffmpeg("-f lavfi -i testsrc2=s=16x16:d=0.48 f%02d.png");
  ffmpeg("-f lavfi -i testsrc2=s=16x16:d=0.2 f%03d.png");
  for (const auto& [name, frames] : {std::pair("f%d.png", 12), {"f%02d.png", 12}, {"f%03d.png", 5}}) {
    ASSERT_TRUE(succeeded(halotone(Words{"render", name} + words("-o a.mkv --overwrite"))));
    EXPECT_EQ(times_of("a.mkv").size(), frames) << name;
  }
}

TEST_F(FilesTest, APercentSignAloneNumbersNothing) {
  for (const char* name : {"my%20dog.png", "50%done.png", "50%d\xC3\xA9j\xC3\xA0.png"}) {
    ASSERT_TRUE(succeeded(halotone(words("render demo --size 16 -o") + Words{name})));
    EXPECT_TRUE(std::filesystem::remove(name));
  }
}

TEST_F(FilesTest, ProResOfDitherIsNoLargerOrWorseThanBySearchingEachSlice) {
  ASSERT_TRUE(succeeded(halotone(
      "render demo --frames 1 --size 640x512 --chain quantize:palette=pico8:dither=blue-noise -o look.png")));
  ASSERT_TRUE(succeeded(halotone("render look.png --chain none -o ours.mov")));
  ffmpeg(
      "-i look.png -vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv422p10le -c:v prores_ks "
      "-profile:v 3 searched.mov");
  const auto error_of = [](const char* file) {
    return cv::norm(as_mat(decode(file).frames.at(0).view()), as_mat(decode("look.png").frames.at(0).view()));
  };
  EXPECT_LT(read_file("ours.mov").size(), 1.03 * read_file("searched.mov").size());
  EXPECT_LT(error_of("ours.mov"), 1.06 * error_of("searched.mov"));
}

}  // namespace
}  // namespace halotone::test
