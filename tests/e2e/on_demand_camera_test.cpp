// With no window and no recording, the real camera streams only while the virtual one is watched.

#include <opencv2/imgproc.hpp>

#include <csignal>

#include "kernels/base/clock.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class OnDemandCameraTest : public SandboxTest {
 protected:
  static constexpr std::size_t kFrameBytes = std::size_t{320} * 240 * 2;

  static Words command(const std::string& device) {
    return program(words("render 0 --camera-mode 320x240 --chain grayscale --virtual-camera " + device));
  }

  static bool light_is_on() { return std::filesystem::exists("light"); }

  static Image frame_of(std::string yuyv, std::size_t place) {
    cv::Mat picture;
    cv::cvtColor(cv::Mat(240, 320, CV_8UC2, &yuyv.at(place * kFrameBytes)), picture, cv::COLOR_YUV2BGR_YUYV);
    return to_image(picture);
  }

  /// The camera's yellow bar is gray.
  static bool is_filtered(const Image& frame) {
    return color_distance(frame.view().get(60, 230), gray_color(luma(0xFFFF00))) < 4;
  }
};

TEST_F(OnDemandCameraTest, ALoopbackThatCountsItsReadersKeepsNoLastPicture) {
  for (const char* state : {"loopback", "newer"}) write_file(state, "");
  Process server(command("/dev/video10"), camera_environment());
  const auto last_frame = [] {
    const std::string bytes = read_file("loopback");
    return bytes.size() < kFrameBytes ? flat({320, 240}, 0xFF)
                                      : frame_of(bytes, bytes.size() / kFrameBytes - 1);
  };
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_TRUE(eventually(
        [&] { return !light_is_on() && cv::norm(as_mat(last_frame().view()), cv::NORM_INF) == 0; }));
    sleep_seconds(0.5);
    EXPECT_FALSE(light_is_on());
    write_file("read", "");
    EXPECT_TRUE(eventually([&] { return light_is_on() && is_filtered(last_frame()); }));
    std::filesystem::remove("read");
  }
  EXPECT_TRUE(succeeded(server.stop(SIGINT)));
}

TEST_F(OnDemandCameraTest, AnOlderLoopbackIsAlwaysFed) {
  write_file("loopback", "");
  const Process server(command("/dev/video10"), camera_environment());
  ASSERT_TRUE(eventually([] { return std::filesystem::file_size("loopback") > 3 * kFrameBytes; }));
  EXPECT_TRUE(is_filtered(frame_of(read_file("loopback"), 0)));
}

TEST_F(OnDemandCameraTest, PipeWireGivesEachWatcherOnlyNewFilteredFrames) {
  HALOTONE_NEEDS_SERVERS()
  const std::string here = std::filesystem::current_path();
  const Words own{"XDG_RUNTIME_DIR=" + here, "PIPEWIRE_RUNTIME_DIR=" + here, "PIPEWIRE_REMOTE=pipewire-0",
                  "DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:"};
  const Words halotone_there = unpacked("env") + camera_environment() + command("pipewire");
  EXPECT_TRUE(refused(Process(halotone_there, own).wait(), 1, "PipeWire is not running"));
  Process pipewire(unpacked("pipewire"), own);
  ASSERT_TRUE(eventually([] { return std::filesystem::exists("pipewire-0"); })) << pipewire.err();
  const Process policy(unpacked("wireplumber"), own);
  Process server(halotone_there, own);
  ASSERT_TRUE(eventually([&] {
    return Process(unpacked("pw-cli info halotone"), own).wait().out.find("media.role = \"Camera\"") !=
           std::string::npos;
  })) << server.err();

  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_TRUE(eventually([] { return !light_is_on(); }));
    sleep_seconds(0.7);
    EXPECT_FALSE(light_is_on());
    const auto begun = static_cast<long>(now() * 100);
    const Outcome reader = Process(unpacked("timeout 15 gst-launch-1.0 -q pipewiresrc target-object=halotone "
                                            "num-buffers=20 ! video/x-raw ! filesink location=seen"),
                                   own)
                               .wait();
    ASSERT_TRUE(succeeded(reader)) << policy.err() << server.err();
    const std::string seen = read_file("seen");
    ASSERT_EQ(seen.size(), 20 * kFrameBytes);
    EXPECT_TRUE(is_filtered(frame_of(seen, 0)));
    // The fake camera's picture spells when it was taken.
    EXPECT_GE(static_cast<std::int16_t>(number_in(frame_of(seen, 0).view()) - begun), 0);
  }
  pipewire.stop(SIGTERM);
  const Outcome end = server.wait();
  EXPECT_EQ(end.status, 1);
  EXPECT_THAT(end.err, testing::HasSubstr("PipeWire has gone"));
}

}  // namespace
}  // namespace halotone::test
