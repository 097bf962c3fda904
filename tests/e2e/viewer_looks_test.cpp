// Looks, backgrounds, layers and the camera's controls, in the real window.

#include <opencv2/imgcodecs.hpp>

#include <algorithm>

#include "app/editing/look_picker.hpp"
#include "app/files/settings.hpp"
#include "kernels/person/person.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/viewer_driver.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;

class ViewerLooksTest : public SandboxTest, public ViewerDriver {
 protected:
  static Image part_of_screen(const Control& area, int height) {
    const Image screen = Screen::capture({1280, 720});
    return to_image(as_mat(screen.view())(cv::Rect(area.left, area.top, area.width, height)));
  }
};

TEST_F(ViewerLooksTest, KeysSwitchLooksInMidTakeWithNothingOverThePicture) {
  const std::vector<LookEntry> looks = LookPicker::looks();
  save_look(saved_look_path("1 red"), chain_of("quantize:palette=FF0000"));
  save_look(saved_look_path("2 blue"), chain_of("quantize:palette=0000FF"));
  launch("demo --size 64x36 --chain none --fade 0 --lossless --record take.mkv");
  press("Tab 1 s");
  ASSERT_TRUE(viewer().says("saved"));
  EXPECT_TRUE(eventually(
      [] { return same_picture(Screen::capture({1280, 720}).view(), flat({1280, 720}, 0xFF0000).view()); },
      4))
      << "not even the snapshot's message";
  press("bracketright");
  wait_for_frames(3);
  press("bracketleft bracketleft");
  EXPECT_EQ(value("chain"), "none");
  press("3 F1");
  EXPECT_TRUE(shows("look/" + looks[1].name, "in use"));
  ASSERT_TRUE(succeeded(quit()));
  Palette corners;
  for (const Image& frame : decode("take.mkv").frames) corners.push_back(frame.view().get(0, 0));
  EXPECT_THAT(corners, testing::IsSupersetOf({0xFF0000, 0x0000FF}));
}

TEST_F(ViewerLooksTest, AThumbnailIsTheResultScaledDown) {
  const Image picture = astronaut({1280, 960});
  cv::imwrite("face.png", as_mat(picture.view()));
  save_look(saved_look_path("1"), chain_of("pixelate:cell=40,quantize:palette=pico8"));
  launch("face.png --chain none");
  for (const bool adapts : {true, false}) {
    if (!adapts) click("Adapt");
    const Control tile = control("look/1");
    const Size size{tile.width, tile.width * 3 / 4};
    const Image wanted = scaled_to(
        run_on_cpu(LookOptions{adapts}.applied_to(load_look("1")).chain(), picture.view()).view(), size);
    const cv::Rect unmarked(20, 4, size.width - 24, size.height - 22);
    EXPECT_TRUE(eventually([&] {
      const Image shown = part_of_screen(tile, size.height);
      return cv::norm(as_mat(shown.view())(unmarked), as_mat(wanted.view())(unmarked), cv::NORM_L1) <
             3 * 3 * unmarked.area();
    })) << adapts;
  }
}

TEST_F(ViewerLooksTest, TheBackgroundOnlyAndOnesPaletteOutliveALook) {
  HALOTONE_NEEDS_PERSON_MODEL();
  cv::imwrite("face.png", as_mat(astronaut({256, 144}).view()));
  cv::imwrite("sky.png", as_mat(flat({8, 8}, 0x3366FF).view()));
  write_file("inks.hex", "800000");
  write_file("loopback", "");
  launch("face.png --palette inks.hex");
  for (const char* name : {"blur/k", "quantize/palette", "look/c64", "backdrop/Blur"})
    EXPECT_EQ(control(name).state, "ready") << name << " is on the first screen";
  const Spot wall = at("shown picture", 0.97, 0.7);
  drop("sky.png", at("look/c64"));
  click("only/Person");
  click("look/c64");
  EXPECT_TRUE(shows_color(wall, 0x3366FF));
  EXPECT_TRUE(shows_color(at("shown picture", 0.44, 0.42), 0x800000));
  for (const std::string pass : {"shrink", "person", "edge"})
    EXPECT_EQ(control("timing/" + pass).state, "ready");
  EXPECT_THAT(value("command"),
              testing::AllOf(HasSubstr("sky.png"), HasSubstr("levels"), HasSubstr("mask=person")));
  pick("palette", "nes");
  pick("palette", "inks.hex");
  click("backdrop/Colour");
  enter("backdrop/colour", "00ff00");
  EXPECT_TRUE(shows_color(wall, 0x00FF00));
  click("backdrop/Transparent");
  EXPECT_TRUE(eventually([&] {
    const Color shown = Screen::capture({1280, 720}).view().get(wall.x, wall.y);
    return shown == 0x666666 || shown == 0x999999;
  }));
  press("s");
  ASSERT_TRUE(viewer().says("saved"));
  EXPECT_EQ(cv::imread("Pictures/" + files_in("Pictures").at(0), cv::IMREAD_UNCHANGED).channels(), 4);
  click("Output");
  click("Virtual camera");
  enter("matte", "FFFFFF");
  EXPECT_TRUE(eventually([] { return read_file("loopback").ends_with("\xEB\x80\xEB\x80"); }))
      << "white, in YUYV";
}

TEST_F(ViewerLooksTest, EditsLayersAndLengthsAndRemembersThePanels) {
  launch("demo --size 64x100 --chain threshold,blur:k=4,blend");
  EXPECT_THAT(control("blur/k").tooltip, HasSubstr("blur:k"));
  click("blur/k unit");
  pick("blend/with", "after blur");
  EXPECT_EQ(control("blend/Up").state, "disabled");
  enter("blur/name", "soft");
  EXPECT_EQ(value("chain"), "threshold:level=128,blur:k=4%:name=soft,blend:with=soft");
  click("blur/Remove");
  EXPECT_EQ(value("chain"), "threshold:level=128:name=threshold,blend:with=threshold");
  drag(at("cell", 0.05), at("cell", 0.5));
  EXPECT_THAT(value("chain"), testing::ContainsRegex("^pixelate:cell=[0-9.]+%,"));
  for (int i = 0; i < 2; ++i) pick("Add stage", "tone");
  EXPECT_TRUE(std::ranges::any_of(controls(), [](const auto& line) {
    return line.second.state == "hidden" && !line.first.starts_with("look/");
  }));
  EXPECT_EQ(control("Add stage").state, "ready");

  const int height = control("picture").height;
  drag(at("splitter"), {476, 300});
  click("timing/Up");
  EXPECT_EQ(control("picture").left, 480);
  EXPECT_LT(control("picture").height, height - 60);
  ASSERT_TRUE(succeeded(quit()));
  EXPECT_EQ(load_settings().panels, (PanelSettings{.side_width = 30, .timing = true}));
}

TEST_F(ViewerLooksTest, ChangesOnACameraOnlyWhatIsMoved) {
  write_file("fixed-focus", "");
  launch("0 --camera-mode 320x240 --chain none");
  click("Camera");
  EXPECT_EQ(value("camera/Exposure/Auto"), "on");
  EXPECT_EQ(control("camera/White balance/value").state, "disabled");
  EXPECT_FALSE(controls().contains("camera/Focus/Auto"));
  click("camera/mode");
  EXPECT_LT(control("camera/1280x720@10").top, control("camera/640x480@30").top);
  EXPECT_LT(control("camera/640x480@30").top, control("camera/320x240@30").top);
  EXPECT_EQ(value("camera/320x240@30") + value("camera/640x480@30"), "on");
  click("camera/320x240@30");
  EXPECT_FALSE(std::filesystem::exists("changes"));

  const auto changes_end_in = [](const std::string& lines) {
    return eventually([&] { return read_file("changes").ends_with(lines); });
  };
  click("camera/Exposure/Auto");
  click(at("camera/Exposure/value", 0.99));
  EXPECT_TRUE(changes_end_in("auto_exposure=1\nexposure=2047\n")) << read_file("changes");
  click("camera/Exposure/Auto");
  EXPECT_TRUE(changes_end_in("auto_exposure=3\n")) << "the camera has no other automatic mode";
  write_file("stubborn", "");
  click("camera/White balance/Auto");
  EXPECT_TRUE(shows("message", "refused"));
  EXPECT_TRUE(shows("camera/White balance/Auto", "on"));
  EXPECT_TRUE(succeeded(quit()));
  EXPECT_EQ(read_file("changes"), "auto_exposure=1\nexposure=2047\nauto_exposure=3\n");
}

}  // namespace
}  // namespace halotone::test
