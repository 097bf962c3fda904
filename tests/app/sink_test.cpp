// Each output format, given frames directly, against what FFmpeg or libwebp makes of the file.

#include <tuple>

#include "app/media/read/pictures/webp_file.hpp"
#include "app/media/write/recorder.hpp"
#include "kernels/backends/cpu/packer.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using SinkTest = SandboxTest;

struct GivenFrame {
  cv::Mat bgra;
  double duration = 0.1;
  Palette palette;
};

/// Returns how many frames were written.
int write_frames(const OutputOptions& options, const std::vector<GivenFrame>& frames) {
  Recorder recorder(open_file_sink(options), options, Memory::Pageable);
  double time = 0;
  for (const GivenFrame& given : frames) {
    const Image picture = to_image(given.bgra);
    OutputFrame frame = recorder.admit(time, given.duration, picture.layout().size, given.palette).value();
    time += given.duration;
    Packer().pack(picture.view(), frame.picture);
    recorder.push(std::move(frame));
  }
  recorder.finish();
  if (!output_format(options.path).sequence) {
    EXPECT_EQ(recorder.bytes(), std::ssize(read_file(options.path))) << options.path;
  }
  return recorder.frames_written();
}

/// Each frame as BGRA, with no colour left under alpha 0.
std::vector<cv::Mat> frames_with_alpha(const std::string& file) {
  std::vector<cv::Mat> frames;
  if (file.ends_with(".webp")) {
    WebpFile webp({file});
    for (int i = 0; i < std::ssize(webp.frames()); ++i) frames.push_back(webp.picture(i).clone());
  } else {
    const Words size = probe(file, "stream=width,height");
    std::string bytes = ffmpeg((file.ends_with(".webm") ? "-c:v libvpx-vp9 -i " : "-i ") + file +
                               " -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int+neighbor "
                               "-pix_fmt bgra -f rawvideo -");
    const int width = std::stoi(size.at(0));
    const int height = std::stoi(size.at(1));
    for (std::size_t at = 0; at < bytes.size(); at += std::size_t{4} * width * height)
      frames.push_back(cv::Mat(height, width, CV_8UC4, &bytes[at]).clone());
  }
  for (cv::Mat& frame : frames) {
    cv::Mat alpha;
    cv::extractChannel(frame, alpha, 3);
    frame.setTo(0, alpha == 0);
  }
  return frames;
}

/// An opaque picture, then a square that moves over nothing, then the same again.
std::vector<GivenFrame> moving_square(const Palette& palette, int alpha = 255) {
  std::vector<GivenFrame> frames{{cv::Mat(32, 48, CV_8UC4, cv::Scalar(255, 0, 0, 255)), 0.1, palette}};
  for (const int x : {0, 16, 32, 32}) {
    frames.push_back({cv::Mat::zeros(32, 48, CV_8UC4), 0.1, palette});
    frames.back().bgra(cv::Rect(x, 16, 16, 16)).setTo(cv::Scalar(0, 255, 0, alpha));
  }
  return frames;
}

void expect_frames(const std::string& file, const std::vector<GivenFrame>& given, double tolerance = 0) {
  const std::vector<cv::Mat> frames = frames_with_alpha(file);
  ASSERT_EQ(frames.size(), given.size()) << file;
  for (std::size_t i = 0; i < given.size(); ++i) {
    ASSERT_EQ(frames[i].size(), given[i].bgra.size()) << file;
    EXPECT_LE(cv::norm(frames[i], given[i].bgra, cv::NORM_L1) / static_cast<double>(4 * frames[i].total()),
              tolerance)
        << file << ", frame " << i;
  }
}

TEST_F(SinkTest, TransparencyIsKeptAndLeavesNoTrail) {
  const std::vector<GivenFrame> indexed = moving_square({0x0000FF, 0x00FF00});
  for (const char* file : {"a.gif", "a.apng", "a.webp", "a%d.png"}) {
    EXPECT_EQ(write_frames({.path = file, .has_alpha = true}, indexed), 5);
    if (!output_format(file).sequence) expect_frames(file, indexed);
  }
  expect_frames("a3.png", {indexed[2]});
  EXPECT_EQ(probe("a3.png", "stream=pix_fmt"), Words{"pal8"});

  const std::vector<GivenFrame> half = moving_square({0x0000FF, 0x00FF00}, 100);
  for (const auto& [file, tolerance] :
       {std::pair{"b.apng", 0.0}, {"b.webp", 0}, {"b.mov", 0.5}, {"b.webm", 2}}) {
    write_frames({.path = file, .has_alpha = true}, half);
    expect_frames(file, half, tolerance);
  }
  write_frames({.path = "b.png", .has_alpha = true}, {moving_square({}, 100)[1]});
  expect_frames("b.png", {half[1]});
  write_frames({.path = "lossy.webp", .has_alpha = true}, moving_square({}));
  expect_frames("lossy.webp", indexed, 2);
  EXPECT_EQ(probe("b.mov", "stream=profile"), Words{"4444"});
}

TEST_F(SinkTest, AFullPaletteGivesUpItsRarestColorOnlyIfItMust) {
  Palette palette;
  cv::Mat all = cv::Mat::zeros(3, 256, CV_8UC4);
  for (int x = 0; x < kMaxColors; ++x) {
    palette.push_back(pack({x, 255 - x, 0}));
    all(cv::Rect(x, 0, 1, x == 77 ? 1 : 2)).setTo(cv::Scalar(0, 255 - x, x, 255));
  }
  cv::Mat spare = all.clone();
  spare.col(5).setTo(0);
  cv::Mat merged = all.clone();
  merged.at<cv::Vec4b>(0, 77) = all.at<cv::Vec4b>(0, 76);
  write_frames({.path = "a.gif", .has_alpha = true}, {{spare, 0.1, palette}, {all, 0.1, palette}});
  expect_frames("a.gif", {{spare}, {merged}});
  write_frames({.path = "a.png", .has_alpha = true}, {{all, 0.1, palette}});
  expect_frames("a.png", {{all}});
}

TEST_F(SinkTest, WithoutAlphaThePictureLiesOnTheMatte) {
  const GivenFrame frame = moving_square({}, 102)[1];
  for (const auto& [file, matte, ground, blend] :
       {std::tuple<const char*, std::optional<Color>, Color, Color>{"a.jpg", {}, 0, 0x006600},
        {"a.mkv", 0xFF0000, 0xFF0000, 0x996600},
        {"a.webm", 0xFF0000, 0xFF0000, 0x996600}}) {
    write_frames({.path = file, .lossless = true, .matte = matte, .has_alpha = true}, {frame});
    const Movie movie = decode(file);
    EXPECT_LE(color_distance(movie.frames.at(0).view().get(40, 4), ground), 2) << file;
    EXPECT_LE(color_distance(movie.frames.at(0).view().get(6, 26), blend), 2) << file;
  }
}

TEST_F(SinkTest, AnimationsAreExactWhereOnlyAPartChanges) {
  std::vector<GivenFrame> frames{{as_mat(converted(noise({37, 21}).view(), Format::Bgra).view()).clone()}};
  for (const cv::Point place : {cv::Point(5, 7), {36, 20}, {0, 0}}) {
    frames.push_back({frames.back().bgra.clone()});
    frames.back().bgra.at<cv::Vec4b>(place) = {1, 2, 3, 255};
  }
  frames.push_back(frames.back());
  for (const char* file : {"a.apng", "a.webp"}) {
    write_frames({.path = file, .lossless = true}, frames);
    expect_frames(file, frames);
  }
  write_frames({.path = "still.webp", .lossless = true}, {frames[0]});
  expect_frames("still.webp", {frames[0]});
  EXPECT_EQ(read_file("still.webp").find("ANIM"), std::string::npos);
}

TEST_F(SinkTest, TheLastFrameKeepsItsOwnDuration) {
  std::vector<GivenFrame> frames;
  for (const double seconds : {1, 2, 3})
    frames.push_back({cv::Mat(32, 32, CV_8UC4, cv::Scalar(40 * seconds, 0, 0, 255)), seconds});
  for (const char* file : {"a.mp4", "a.mov", "a.mkv", "a.webm", "a.gif", "a.apng", "a.webp"})
    write_frames({.path = file}, frames);
  for (const char* file : {"a.mp4", "a.mov", "a.mkv", "a.webm", "a.gif"}) {
    EXPECT_THAT(times_of(file), ElementsAre(0, 1, 3)) << file;
    EXPECT_DOUBLE_EQ(duration_of(file), 6) << file;
  }
  EXPECT_EQ(probe("a.mp4", "stream=duration"), Words{"6.000000"});
  for (const char* file : {"a.gif", "a.apng"})
    EXPECT_EQ(probe(file, "packet=duration_time"), words("1.000000 2.000000 3.000000")) << file;
  const auto lasts = [](int milliseconds) {
    return testing::Field(&WebpFile::FrameFacts::milliseconds, milliseconds);
  };
  EXPECT_THAT(WebpFile({"a.webp"}).frames(), ElementsAre(lasts(1000), lasts(2000), lasts(3000)));
}

TEST_F(SinkTest, AConstantRateHasEqualSteps) {
  for (const auto& [file, rate, name] : {std::tuple{"a.mp4", 24000.0 / 1001, "24000/1001"},
                                         {"a.mov", 60000.0 / 1001, "60000/1001"},
                                         {"b.mp4", 7, "7/1"}}) {
    write_frames({.path = file, .source_rate = rate, .constant_rate = true},
                 std::vector(12, GivenFrame{cv::Mat::zeros(16, 16, CV_8UC4), 1 / rate}));
    const Words stamps = probe(file, "frame=pts");
    for (int i = 0; i < 12; ++i) EXPECT_EQ(std::stoi(stamps.at(i)), i * std::stoi(stamps.at(1))) << file;
    EXPECT_THAT(probe(file, "stream=r_frame_rate,avg_frame_rate"), Each(name));
  }
}

TEST_F(SinkTest, AnimationsSayHowOftenTheyPlay) {
  for (const int plays : {0, 1, 3}) {
    for (const char* file : {"a.gif", "a.apng", "a.webp"})
      write_frames({.path = file, .overwrite = true, .plays = plays}, moving_square({0, 0x0000FF, 0x00FF00}));
    const std::string gif = read_file("a.gif");
    const std::size_t repeats = gif.find("NETSCAPE2.0");
    EXPECT_EQ(repeats == std::string::npos ? 1 : gif[repeats + 13] + int{gif[repeats + 13] > 0}, plays);
    const std::string apng = read_file("a.apng");
    EXPECT_EQ(apng[apng.find("acTL") + 11], plays);
    EXPECT_EQ(WebpFile({"a.webp"}).plays(), plays);
  }
}

TEST_F(SinkTest, ATakeThatIsNeverFinishedStillPlays) {
  const std::vector<GivenFrame> frames = moving_square({});
  for (const char* file : {"a.apng", "a.webp", "a.mov"}) {
    const OutputOptions options{.path = file, .lossless = true, .live = true, .has_alpha = true};
    std::unique_ptr<Sink> sink = open_file_sink(options);
    for (int i = 0; i < 5; ++i) {
      const Image picture = to_image(frames[i].bgra);
      OutputFrame frame{.time = 0.3 * i, .duration = 0.3};
      frame.borrow(sink->wish()(picture.layout().size, {}), BufferPool(Memory::Pageable));
      Packer().pack(picture.view(), frame.picture);
      sink->write(frame);
    }
    sink.reset();
    expect_frames(file, {frames.begin(), frames.begin() + 4}, 1);
  }
  write_frames({.path = "whole.mov", .live = true, .has_alpha = true}, frames);
  expect_frames("whole.mov", frames, 1);
  EXPECT_EQ(read_file("whole.mov").find("moof"), std::string::npos);
  EXPECT_EQ(probe("whole.mov", "stream=codec_tag_string"), Words{"ap4h"});
}

TEST_F(SinkTest, AnOptionThatDoesNothingIsNamedAndDropped) {
  const OutputOptions all{.lossless = true,
                          .quality = 5,
                          .encoder = "x264",
                          .fps = 3,
                          .microphone = true,
                          .plays = 2,
                          .matte = 1};
  for (const auto& [file, idle] : {std::pair{"a.mp4", "--loop"},
                                   {"a.MOV", "--lossless --encoder --loop --matte"},
                                   {"a.webm", "--encoder --loop"},
                                   {"a.gif", "--encoder --microphone --matte"},
                                   {"a.jpeg", "--lossless --encoder --microphone --loop --fps"},
                                   {"%d.png", "--quality --lossless --encoder --microphone --loop --matte"},
                                   {"-", "--quality --lossless --encoder --microphone --loop"}}) {
    OutputOptions options = all;
    options.path = file;
    Words named;
    for (const std::string& note : drop_idle_options(options)) {
      EXPECT_THAT(note, HasSubstr("does nothing for"));
      named.push_back(words(note).front());
    }
    EXPECT_EQ(named, words(idle)) << file;
    EXPECT_EQ(drop_idle_options(options), Words()) << file;
  }
}

TEST_F(SinkTest, ATakeDoesNotOutlastItsEndByALongFrame) {
  const OutputOptions options{.path = "a.mkv", .live = true};
  Recorder recorder(open_file_sink(options), options, Memory::Pageable);
  for (const double time : {0.0, 0.3, 0.6})
    EXPECT_LE(recorder.admit(time, 10, {2, 2}, {}).value().duration, 0.2);
  EXPECT_NEAR(recorder.seconds(), 0.8, 1e-9);
}

}  // namespace
}  // namespace halotone::test
