#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <array>
#include <csignal>

#include "app/base/json.hpp"
#include "kernels/base/clock.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/screen.hpp"

namespace halotone::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using CameraTest = SandboxTest;

void expect_color_bars(ImageView picture) {
  int bar = 0;
  for (const Color color : {0xFFFFFF, 0xFFFF00, 0x00FFFF, 0x00FF00, 0xFF00FF, 0xFF0000, 0x0000FF, 0x000000}) {
    EXPECT_LE(color_distance(picture.get((2 * bar++ + 1) * picture.width / 16, picture.height - 3), color), 6)
        << "bar " << bar;
  }
}

/// Seconds from the first of the fake camera's clock readings to the second. They wrap at 16 bits.
double seconds_between(int first, int second) { return static_cast<std::int16_t>(second - first) / 100.0; }
int clock_reading() { return static_cast<int>(static_cast<long>(now() * 100) & 0xFFFF); }

/// `render` recording the fake camera, once it has begun to write.
std::unique_ptr<Process> start_take(const std::string& file, const Words& environment = {}) {
  auto process =
      std::make_unique<Process>(program(words("render 0 --camera-mode 320x240 --chain none -o " + file)),
                                camera_environment(environment));
  EXPECT_TRUE(eventually([&] { return fs::exists(file); })) << process->err();
  return process;
}

/// Every picture is shown at the time at which it was taken, but for repeats while the camera was away.
void expect_true_to_the_clock(const Movie& movie) {
  const std::vector<int> readings = movie.numbers();
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i] == readings[i - 1]) continue;
    ASSERT_NEAR(movie.times[i] - movie.times[0], seconds_between(readings[0], readings[i]), 0.1)
        << "frame " << i;
  }
}

TEST_F(CameraTest, ListsModesAndSkipsTheMetadataNode) {
  EXPECT_EQ(halotone("list cameras").out,
            "/dev/video0  Fake Camera\n  MJPG  320x240@30 640x480@30\n  YUYV  320x240@30 1280x720@10\n");
}

TEST_F(CameraTest, TakesTheBestModeAtThirtyOrTheOneAskedFor) {
  ASSERT_TRUE(succeeded(halotone("render 0 --chain none -o best.png")));
  ASSERT_TRUE(succeeded(halotone("render /dev/video0 --camera-mode 1280x720@10 --chain none -o slow.png")));
  EXPECT_EQ(probe("best.png", "stream=width"), Words{"640"});
  EXPECT_EQ(probe("slow.png", "stream=width"), Words{"1280"});
  EXPECT_TRUE(refused(halotone("render 0 --camera-mode 1280x720@30 -o a.png"), 1, "1280x720@10"));
}

TEST_F(CameraTest, TheViewerTakes1080pAtMostUnlessAsked) {
  const Screen screen;
  for (const auto& [command, width] : {std::pair{"0 --record", "1920"},
                                       {"0 --camera-mode 2560x1440 --record", "2560"},
                                       {"render 0 -o", "2560"}}) {
    ASSERT_TRUE(
        succeeded(halotone(words(command) + words("a.png --chain none --frames 1 --overwrite"),
                           {"FAKE_CAMERA_MODES=NV12:1280x720@30 NV12:1920x1080@30 NV12:2560x1440@30"})));
    EXPECT_EQ(probe("a.png", "stream=width"), Words{width}) << command;
  }
}

TEST_F(CameraTest, EveryFormatHasTrueColorsAtAnAwkwardWidth) {
  for (const std::string& format : words("YUYV UYVY NV12 NV21 YU12 YV12 RGB3 BGR3 GREY MJPG")) {
    for (const auto& [width, padding] : {std::pair{640, 0}, {854, 0}, {854, 42}}) {
      SCOPED_TRACE(fmt::format("{} at {}, padded by {}", format, width, padding));
      ASSERT_TRUE(succeeded(halotone(words("render 0 --chain none --overwrite -o a.png"),
                                     {fmt::format("FAKE_CAMERA_MODES={}:{}x480@30", format, width),
                                      fmt::format("FAKE_CAMERA_PADDING={}", padding)})));
      const cv::Mat picture = cv::imread("a.png");
      ASSERT_EQ(picture.size(), cv::Size(width, 480));
      if (format != "GREY") expect_color_bars(to_image(picture).view());
      // The bars are upright, so a byte that is lost or out of place makes one row differ.
      EXPECT_EQ(cv::norm(picture.rowRange(160, 480), cv::repeat(picture.row(479), 320, 1), cv::NORM_INF), 0);
    }
  }
}

TEST_F(CameraTest, ReadsADriverThatHidesItsBuffersStates) {
  write_file("stateless", "");
  for (const char* format : {"YUYV", "NV12", "MJPG"}) {
    SCOPED_TRACE(format);
    ASSERT_TRUE(succeeded(halotone(words("render 0 --chain none --frames 5 --overwrite -o a.mp4"),
                                   {fmt::format("FAKE_CAMERA_MODES={}:320x240@30", format)})));
    const Movie movie = decode("a.mp4");
    EXPECT_EQ(movie.frames.size(), 5);
    for (const Image& frame : movie.frames) expect_color_bars(frame.view());
  }
}

TEST_F(CameraTest, HeedsTheDriversColorTags) {
  for (const char* color : {"bt709", "full"}) {
    for (const char* format : {"YUYV", "NV12"}) {
      SCOPED_TRACE(fmt::format("{} in {}", format, color));
      ASSERT_TRUE(succeeded(halotone(words("render 0 --chain none --overwrite -o a.png"),
                                     {fmt::format("FAKE_CAMERA_MODES={}:320x240@30", format),
                                      fmt::format("FAKE_CAMERA_COLOR={}", color)})));
      const Image picture = to_image(cv::imread("a.png"));
      expect_color_bars(picture.view());
    }
  }
}

TEST_F(CameraTest, ReadsAWebcamsJpegWhichHasNoHuffmanTables) {
  cv::imwrite("scene.png", as_mat(scene({320, 240}).view()));
  ffmpeg("-i scene.png -pix_fmt yuvj422p -huffman default -q:v 2 whole.jpg");
  std::string jpeg = read_file("whole.jpg");
  const std::size_t tables = jpeg.find("\xFF\xC4");
  jpeg.erase(tables, 2 + static_cast<std::uint8_t>(jpeg[tables + 2]) * 256 +
                         static_cast<std::uint8_t>(jpeg[tables + 3]));
  ASSERT_EQ(jpeg.find("\xFF\xC4"), std::string::npos);
  write_file("frame", jpeg);
  ASSERT_TRUE(succeeded(halotone(words("render 0 --chain none --frames 20 -o %d.png --stats s.json"),
                                 {"FAKE_CAMERA_MODES=MJPG:320x240@30", "FAKE_CAMERA_FRAME=frame"})));
  EXPECT_LT(mean_difference(decode("1.png").frames.at(0).view(), decode("whole.jpg").frames.at(0).view()), 2);
  const std::string decoder = Json::parse(read_file("s.json"))["decoder"];
  EXPECT_EQ(decoder,
            halotone("info").out.find("MJPEG      nvjpeg") != std::string::npos ? "nvjpeg" : "software");
}

/// Noise, so that the last byte of the picture's data counts too.
std::string noisy_jpeg() {
  cv::Mat noise(96, 160, CV_8UC3);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  cv::imwrite("noise.jpg", noise);
  return read_file("noise.jpg");
}

const Words kUnevenJpegs{"FAKE_CAMERA_MODES=MJPG:160x96@30", "FAKE_CAMERA_FRAME=frame"};

TEST_F(CameraTest, KeepsJpegsWhoseLastBytesOpenCvLoses) {
  write_file("frame", noisy_jpeg());
  ASSERT_TRUE(succeeded(halotone(words("render 0 --chain none -o whole.png"), kUnevenJpegs)));
  write_file("uneven", "");
  ASSERT_TRUE(
      succeeded(halotone(words("render 0 --chain none --frames 14 -o %d.png --stats s.json"), kUnevenJpegs)));
  EXPECT_EQ(Json::parse(read_file("s.json"))["damaged"], 0);
  for (int frame = 1; frame <= 14; ++frame)
    EXPECT_EQ(cv::norm(cv::imread(fmt::format("{}.png", frame)), cv::imread("whole.png"), cv::NORM_INF), 0)
        << frame;
}

TEST_F(CameraTest, ACutJpegOfAnyLengthIsDamaged) {
  write_file("frame", noisy_jpeg().substr(0, 5000));
  write_file("uneven", "");
  Process process(program(words("render 0 -o a.png")), camera_environment(kUnevenJpegs));
  EXPECT_TRUE(process.says("only damaged frames")) << process.err();
  EXPECT_EQ(process.stop(SIGINT).status, 1);
  EXPECT_FALSE(fs::exists("a.png"));
}

TEST_F(CameraTest, SkipsAndCountsTornFrames) {
  write_file("torn", "");
  for (const char* padding : {"FAKE_CAMERA_PADDING=0", "FAKE_CAMERA_PADDING=8"}) {
    SCOPED_TRACE(padding);
    ASSERT_TRUE(
        succeeded(halotone(words("render 0 --chain none --frames 15 --overwrite -o a.mp4 --stats s.json"),
                           {"FAKE_CAMERA_MODES=YUYV:320x240@30", padding})));
    EXPECT_GE(Json::parse(read_file("s.json"))["damaged"], 4);
    for (const Image& frame : decode("a.mp4").frames) expect_color_bars(frame.view());
  }
}

TEST_F(CameraTest, WaitsForASlowFirstFrame) {
  const Outcome outcome =
      halotone(words("render 0 --chain none --frames 8 -o a.mp4"), {"FAKE_CAMERA_WARM_UP=3"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("stalled")));
  expect_color_bars(decode("a.mp4").frames.at(0).view());
}

TEST_F(CameraTest, ACameraThatBypassesOpenCvComesBackToo) {
  Process process(program(words("render 0 --chain none -o take.mkv")),
                  camera_environment({"FAKE_CAMERA_MODES=NV12:322x240@30"}));
  ASSERT_TRUE(eventually([] { return fs::exists("take.mkv"); })) << process.err();
  write_file("unplugged", "");
  ASSERT_TRUE(process.says("unplugged"));
  fs::remove("unplugged");
  ASSERT_TRUE(process.says("is back"));
  sleep_seconds(0.3);
  ASSERT_TRUE(succeeded(process.stop(SIGINT)));
  const Movie movie = decode("take.mkv");
  expect_true_to_the_clock(movie);
  EXPECT_GT(seconds_between(movie.numbers().front(), movie.numbers().back()), 0.2);
}

TEST_F(CameraTest, EachTroubleHasItsOwnMessage) {
  for (const auto& [state, cause] : {std::pair{"busy", "another program"},
                                     {"denied", "video group"},
                                     {"unplugged", "no camera at"},
                                     {"crowded", "USB bus is full"},
                                     {"sensor", "libcamera"}}) {
    write_file(state, "");
    EXPECT_TRUE(refused(halotone("render 0 -o a.mp4"), 1, cause));
    fs::remove(state);
  }
  EXPECT_TRUE(refused(halotone("render 1 -o a.mp4"), 1, "metadata"));
}

TEST_F(CameraTest, SkipsAndCountsBadFrames) {
  write_file("corrupt", "");
  const Outcome outcome = halotone(words("render 0 --chain none --frames 30 -o a.mp4 --stats s.json"),
                                   {"FAKE_CAMERA_MODES=MJPG:320x240@30"});
  EXPECT_THAT(outcome.err, HasSubstr("damaged frames"));
  EXPECT_GE(Json::parse(read_file("s.json"))["damaged"], 9);
  for (const Image& frame : decode("a.mp4").frames) expect_color_bars(frame.view());
}

TEST_F(CameraTest, SaysSoWhenEveryFrameIsBad) {
  write_file("garbled", "");
  Process process(program(words("render 0 -o a.png")),
                  camera_environment({"FAKE_CAMERA_MODES=MJPG:320x240@30"}));
  EXPECT_TRUE(process.says("only damaged frames")) << process.err();
  fs::remove("garbled");
  EXPECT_TRUE(succeeded(process.wait()));
}

TEST_F(CameraTest, ATakeInDimLightLastsAsLongAsItDid) {
  for (const int signal : {SIGINT, SIGTERM}) {
    fs::remove("take.mp4");
    const auto process = start_take("take.mp4", {"FAKE_CAMERA_RATE=7"});
    sleep_seconds(1.5);
    const int stopped = clock_reading();
    ASSERT_TRUE(succeeded(process->stop(signal)));
    const Movie movie = decode("take.mp4");
    expect_true_to_the_clock(movie);
    EXPECT_NEAR(duration_of("take.mp4"), seconds_between(movie.numbers().front(), stopped), 0.35);
    EXPECT_EQ(read_file("take.mp4").find("moof"), std::string::npos) << "it was finished as an ordinary MP4";
  }
}

TEST_F(CameraTest, ATakeGoesOnThroughUnplugsAndAStall) {
  const int unplugs = short_or_long(2, 20);
  const auto process = start_take("take.mp4");
  for (int turn = 0; turn <= unplugs; ++turn) {
    const std::string state = turn < unplugs ? "unplugged" : "stalled";
    const auto says_next = [&, before = process->err().size()](const std::string& text) {
      return eventually([&] { return process->err().find(text, before) != std::string::npos; });
    };
    write_file(state, "");
    ASSERT_TRUE(says_next(state));
    sleep_seconds(0.4);
    fs::remove(state);
    ASSERT_TRUE(says_next("is back"));
    sleep_seconds(0.3);
  }
  const int stopped = clock_reading();
  ASSERT_TRUE(succeeded(process->stop(SIGINT)));
  const Movie movie = decode("take.mp4");
  expect_true_to_the_clock(movie);
  EXPECT_LT(seconds_between(movie.numbers().back(), stopped), 0.3);
  fmt::print("{} unplugs and a stall: the take lasted {:.2f} s, and the file {:.2f} s.\n", unplugs,
             seconds_between(movie.numbers().front(), stopped), duration_of("take.mp4"));
}

TEST_F(CameraTest, AKillLosesAtMostASecond) {
  const int kills = short_or_long(3, 200);
  cv::RNG random(1);
  double worst = 0;
  for (int turn = 0; turn < kills; ++turn) {
    const std::string file = fmt::format("{}.{}", turn, std::array{"mp4", "mkv", "webm"}[turn % 3]);
    const auto process = start_take(file);
    sleep_seconds(random.uniform(1.0, 2.5));
    const int killed = clock_reading();
    process->stop(SIGKILL);
    const std::vector<int> readings = decode(file).numbers();
    ASSERT_FALSE(readings.empty()) << file;
    worst = std::max(worst, seconds_between(readings.back(), killed));
  }
  fmt::print("{} kills: the worst loss was {:.2f} s.\n", kills, worst);
  EXPECT_LE(worst, 1);
}

TEST_F(CameraTest, AFullDiskKeepsWhatWasWritten) {
  fs::create_directory("disk");
  const std::string mount = "mount -t tmpfs -o size=32k none disk";
  if (Process({"unshare", "-rm", "sh", "-c", mount}).wait().status != 0)
    GTEST_SKIP() << "this user cannot mount a small disk";
  const Outcome outcome =
      Process(Words{"unshare", "-rm", "sh", "-c",
                    mount + R"(; env "$@"; status=$?; cp disk/* .; exit $status)", "sh"} +
              camera_environment() +
              program(words("render 0 --camera-mode 320x240 --chain none --lossless -o disk/take.mp4")))
          .wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("the disk is full"), HasSubstr("kept in 'disk/take.mp4'")));
  const std::size_t frames = times_of("take.mp4").size();
  fmt::print("A disk of 32 KiB kept {} frames in {} bytes.\n", frames, fs::file_size("take.mp4"));
  EXPECT_GE(frames, 7);
}

TEST_F(CameraTest, TheVirtualCameraWorksAgainAndAgain) {
  write_file("loopback", "");
  for (int turn = 0; turn < 3; ++turn) {
    if (turn == 2) write_file("newer", "");
    const auto before = fs::file_size("loopback");
    EXPECT_TRUE(succeeded(halotone("render demo --size 64 --frames 2 --virtual-camera /dev/video10")));
    EXPECT_GT(fs::file_size("loopback"), before);
  }
}

TEST_F(CameraTest, FeedsAVirtualCameraOrSaysHowToGetOne) {
  const std::string command =
      "render 0 --camera-mode 320x240 --size 161x120 --chain none --frames 5 --virtual-camera /dev/video10";
  EXPECT_TRUE(refused(halotone(command), 1, "modprobe v4l2loopback exclusive_caps=1"));
  write_file("loopback", "");
  ASSERT_TRUE(succeeded(halotone(command)));
  std::string bytes = read_file("loopback");
  constexpr std::size_t kFrameBytes = std::size_t{162} * 120 * 2;
  ASSERT_GE(bytes.size(), 5 * kFrameBytes);
  EXPECT_EQ(bytes.size() % kFrameBytes, 0);
  cv::Mat picture;
  cv::cvtColor(cv::Mat(120, 162, CV_8UC2, bytes.data()), picture, cv::COLOR_YUV2BGR_YUYV);
  expect_color_bars(to_image(picture).view());
}

TEST_F(CameraTest, AnInfraredCameraComesLastAndABareSensorNotAtAll) {
  write_file("usb", "");
  write_file("infrared", "");
  EXPECT_THAT(halotone("list cameras").out,
              testing::MatchesRegex("/dev/video64  Fake Camera\n.*/dev/video0  Integrated IR.*"));
  write_file("sensor", "");
  EXPECT_THAT(halotone("list cameras").out, testing::Not(testing::HasSubstr("/dev/video0")));
}

}  // namespace
}  // namespace halotone::test
