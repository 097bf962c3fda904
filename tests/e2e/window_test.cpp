// How the window is laid out, and what it shows of a clip or a folder.
#include <random>

#include "app/editing/look_picker.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/viewer_driver.hpp"

namespace halotone::test {
namespace {

class WindowTest : public SandboxTest, public ViewerDriver {
 protected:
  void SetUp() override {
    ffmpeg("-f lavfi -i testsrc2=320x180:r=30:d=2 -f lavfi -i sine=d=2 -preset ultrafast -g 10 song.mp4");
  }

  static void right_click(Spot spot) {
    Screen::act("mousemove " + spot.text() + " click 3");
    settle();
  }
};

TEST_F(WindowTest, TheFirstScreenIsThePictureWithEveryLookAndKernel) {
  launch("song.mp4");
  const Control picture = control("shown picture");
  EXPECT_GE(picture.width * picture.height, 0.4 * 1280 * 720);
  for (const char* name :
       {"blur/k", "quantize/palette", "timing/grayscale", "timing/blur", "timing/quantize", "Mute", "volume"})
    EXPECT_NE(control(name).state, "hidden") << name;
  for (const LookEntry& look : LookPicker::looks())
    EXPECT_EQ(control("look/" + look.name).state, "ready") << look.name;
  EXPECT_TRUE(shows("film", "32"));
  EXPECT_TRUE(shows("waveform", "0.09")) << "a sine with an amplitude of an eighth";
  click("backdrop/Blur");
  EXPECT_TRUE(eventually([] { return value("film") == "0"; })) << "it would show the room";
}

TEST_F(WindowTest, ADoubleClickTypesANumberAndMovesNothing) {
  launch("song.mp4 --chain blur:k=7");
  for (const auto& [keys, chain] : {std::pair{"Escape", "blur:k=7"}, {"1 9 Return", "blur:k=19"}}) {
    Screen::act("mousemove " + at("blur/k", 0.9).text() + " click --delay 1 --repeat 2 1");
    settle();
    press(keys);
    EXPECT_EQ(value("chain"), chain);
    sleep_seconds(0.4);
  }
}

TEST_F(WindowTest, KeysAndRecentFoldersHoldWhateverTheArguments) {
  std::filesystem::create_directories("far/away");
  std::filesystem::create_directory("Videos");
  std::filesystem::copy("song.mp4", "far/away");
  launch("demo --size 64x36");
  for (const auto& [look, key] : {std::pair{"look/none", "look/1"}, {"look/thermal", "look/2"}}) {
    right_click(at(look));
    click(key);
  }
  press("ctrl+o");
  click("dialog/Videos");
  EXPECT_TRUE(shows("dialog/folder", "/Videos"));
  enter("dialog/name", "../far/away/song.mp4");
  EXPECT_TRUE(shows("source", "song.mp4"));
  ASSERT_TRUE(succeeded(quit()));

  launch("demo --size 64x36");
  press("2");
  EXPECT_TRUE(shows("look/thermal", "in use"));
  press("1 ctrl+o");
  EXPECT_EQ(value("chain"), "none");
  click("dialog/recent/away");
  click("dialog/song.mp4");
  EXPECT_TRUE(shows("dialog/preview", "320x180"));
}

TEST_F(WindowTest, RandomActionsBreakNothing) {
  launch("song.mp4 --size 96 --look rave");
  std::mt19937 random(28);
  const Words keys =
      words("1 3 5 space Left Right i o t l v ctrl+z ctrl+shift+z Escape Escape Return bracketright");
  for (int turn = 0; turn < short_or_long(60, 3000); ++turn) {
    std::vector<Control> ready;
    for (const auto& [name, line] : controls()) {
      // The dialog could write anywhere, and the Lab and the devices have tests of their own.
      const bool apart = name.starts_with("dialog/") || name == "Lab" || name == "Virtual camera" ||
                         name == "record" || name == "Save look";
      if (line.state == "ready" && !apart) ready.push_back(line);
    }
    const int action = ready.empty() ? 0 : static_cast<int>(random() % 10);
    const auto anywhere = [&] {
      const Control& line = ready[random() % ready.size()];
      return Spot{line.left + static_cast<int>(random() % std::max(line.width, 1)),
                  line.top + line.height / 2};
    };
    if (controls().contains("dialog/name")) {
      press("Escape");
    } else if (action < 2) {
      press(keys[random() % keys.size()]);
    } else if (action < 4) {
      action == 2 ? right_click(anywhere()) : drag(anywhere(), anywhere());
    } else {
      click(anywhere());
    }
    ASSERT_TRUE(viewer().running()) << "turn " << turn << viewer().err();
  }
  press("Escape Escape");
  EXPECT_TRUE(succeeded(quit()));
}

}  // namespace
}  // namespace halotone::test
