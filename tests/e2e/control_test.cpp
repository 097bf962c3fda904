// `halotone control`, a look's file being saved, and the window's part in looks that move.
#include <fmt/format.h>

#include <csignal>
#include <regex>

#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/viewer_driver.hpp"

namespace halotone::test {
namespace {

class ControlTest : public SandboxTest, public ViewerDriver {
 protected:
  static std::unique_ptr<Process> live_render(const std::string& more) {
    auto run = std::make_unique<Process>(program(words("render 0 --camera-mode 320x240 --lossless " + more)),
                                         camera_environment());
    EXPECT_TRUE(eventually([] { return halotone("control status").status == 0; })) << run->err();
    return run;
  }

  static bool reports(const std::string& text) {
    return eventually([&] { return halotone("control status").out.find(text) != std::string::npos; });
  }

  static Color snapshot_color() {
    const std::string path = halotone("control snapshot").out;
    return decode(path.substr(0, path.size() - 1)).frames.at(0).view().get(0, 0);
  }
};

TEST_F(ControlTest, ALiveRenderFadesTakesValuesAndRefusesTheRest) {
  EXPECT_TRUE(refused(halotone("control status"), 1, "no viewer or live render is running"));
  write_file("red.look", "quantize:palette=C80000");
  write_file("blue.look", "quantize:palette=0000C8");
  write_file("code.look", "custom:file=a.cu");
  const auto run = live_render("--look red.look --fade 1 -o take.mkv");
  using std::filesystem::perms;
  const auto sockets = [] {
    Words names = files_in();
    std::erase_if(names, [](const std::string& name) { return !std::filesystem::is_socket(name); });
    return names;
  };
  EXPECT_EQ(std::filesystem::status(sockets().at(0)).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_EQ(snapshot_color(), 0xC80000);
  ASSERT_TRUE(succeeded(halotone("control look blue.look")));
  sleep_seconds(1.2);
  ASSERT_TRUE(succeeded(halotone("control set quantize.palette 00C800")));
  EXPECT_EQ(snapshot_color(), 0x00C800);
  for (const auto& [command, cause] : {std::pair{"look nothing", "The looks are"},
                                       {"set blur.k 3", "nothing called"},
                                       {"set strength -1", "0 to 1"},
                                       {"dance", "no command"},
                                       {"record start", "already"},
                                       {"look code.look", "--allow-kernels"},
                                       {"set quantize.variant a.cu", "--allow-kernels"}})
    EXPECT_TRUE(refused(halotone(std::string("control ") + command), 1, cause)) << command;

  write_file("blue.look", "quantize:palette=");
  EXPECT_TRUE(run->says("The look stays as it was"));
  write_file("blue.look", "quantize:palette=123456");
  EXPECT_TRUE(reports("palette=123456"));
  EXPECT_EQ(halotone("control record stop").out, "take.mkv\n");
  ASSERT_TRUE(succeeded(run->wait()));
  EXPECT_EQ(sockets(), Words());
  const Movie take = decode("take.mkv");
  EXPECT_GE(std::ranges::count_if(take.frames,
                                  [](const Image& frame) {
                                    const Rgb rgb = channels_of(frame.view().get(0, 0));
                                    return rgb.r > 20 && rgb.b > 20 && rgb.g == 0 &&
                                           std::abs(rgb.r + rgb.b - 200) <= 1;
                                  }),
            3);
}

TEST_F(ControlTest, OneOfSeveralIsChosenAndAKilledOneIsForgotten) {
  const auto run = live_render("--chain none -o take.mkv");
  launch("demo --size 64x36");
  const Outcome outcome = halotone("control look vhs");
  ASSERT_TRUE(refused(outcome, 1, "2 are running"));
  std::smatch match;
  ASSERT_TRUE(std::regex_search(outcome.err, match, std::regex(R"((--to \d+) \(source: demo)")));
  ASSERT_TRUE(succeeded(halotone(fmt::format("control {} look vhs", match.str(1)))));
  EXPECT_TRUE(shows("chain", "tape"));
  run->stop(SIGKILL);
  const std::string take = halotone("control record").out;
  wait_for_frames(3);
  EXPECT_EQ(halotone("control record").out, take);
  EXPECT_GT(duration_of(take.substr(0, take.size() - 1)), 0);
  press("ctrl+z");
  EXPECT_TRUE(shows("chain", "grayscale"));
}

TEST_F(ControlTest, KeysAreSetAtThePlayheadAndDraggedOnTheTimeline) {
  make_base_clip(2);
  launch("base.mkv --chain blur:k=4");
  press("space");
  click(at("track", 0.26, 0.8));
  ASSERT_TRUE(shows("position", "0.5"));
  pick("blur/k motion", "Set a key here");
  EXPECT_TRUE(shows("chain", "blur:k=4@0.5"));
  click(at("track", 0.76, 0.8));
  ASSERT_TRUE(shows("position", "1.5"));
  click(at("blur/k", 0.99));
  EXPECT_TRUE(shows("chain", "blur:k=4@0.5/64@1.5"));
  click(at("track", 0.51, 0.8));
  EXPECT_TRUE(shows("blur/k", "34"));
  drag(at("key 1"), at("track", -0.05));
  EXPECT_TRUE(shows("command", "blur:k=4@0/64@1.5"));
  pick("blur/k motion", "Follow the beat");
  EXPECT_TRUE(shows("message", "has no sound"));
  EXPECT_EQ(value("microphone"), "off");

  write_file("a.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
  drop(std::filesystem::absolute("a.cube"), at("track"));
  EXPECT_TRUE(shows("chain", "lut:file="));
  click("Output");
  EXPECT_TRUE(shows("estimate", "About"));
  enter("most MB", "8");
  EXPECT_TRUE(shows("command", "--max-size 8000000"));
}

}  // namespace
}  // namespace halotone::test
