#include <opencv2/imgcodecs.hpp>

#include <cctype>
#include <clocale>
#include <tuple>

#include "app/base/folders.hpp"
#include "app/files/looks.hpp"
#include "app/files/recent_palettes.hpp"
#include "app/files/settings.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

namespace fs = std::filesystem;
using StoreTest = SandboxTest;

TEST_F(StoreTest, ASavedLookWorksSomewhereElse) {
  fs::create_directory("here");
  write_file("inks.hex", "102030 405060");
  cv::imwrite("here/a, mask.png", as_mat(noise({4, 4}).view()));
  const Chain chain =
      chain_of("blur:variant=packed:block=8x8,quantize:palette=inks.hex,multiply:mask=\"here/a, mask.png\"");
  save_look("here/mine.look", chain);
  EXPECT_THAT(read_file("here/mine.look"),
              testing::MatchesRegex(
                  "# halotone look 2\nblur:k=3.*\nquantize:palette=102030-405060:.*\nmultiply:mask=\"./a, "
                  "mask.png\":amount=1:period=3:thickness=1\n"));
  fs::remove("inks.hex");
  fs::rename("here", "there");
  const Image picture = scene({40, 30});
  EXPECT_TRUE(same(run_on_cpu(load_look("there/mine.look"), picture.view()).view(),
                   run_on_cpu(chain, picture.view()).view()));
}

TEST_F(StoreTest, ASavedLookBeatsABuiltInOneWhichBeatsAFile) {
  write_file("gameboy", "\xEF\xBB\xBFthreshold\r\n");
  EXPECT_EQ(load_look("gameboy"), built_in_look("gameboy"));
  EXPECT_EQ(load_look("./gameboy"), chain_of("threshold"));
  save_look(saved_look_path("gameboy"), chain_of("blur"));
  EXPECT_EQ(load_look("gameboy"), chain_of("blur"));
  EXPECT_THAT([] { saved_look_path("../x"); }, fails_with("slash"));
}

TEST_F(StoreTest, SettingsKeepHeldColorsAndOutliveAPaletteFile) {
  write_file("inks.hex", "102030");
  Chain chain = chain_of("quantize:palette=auto,quantize:palette=inks.hex:variant=shared");
  chain[0].palette()->colors = {1, 2};
  Settings settings{
      .source = "demo", .plan = {.block = {8, 4}, .fuse = true}, .mirror = true, .window = {900, 600}};
  remember_choices(settings, choices_for(chain));
  save_settings(settings);
  const Settings loaded = load_settings();
  EXPECT_EQ(restore_choices(loaded).chain(), chain);
  EXPECT_EQ(std::tie(loaded.source, loaded.plan, loaded.mirror, loaded.window),
            std::tie(settings.source, settings.plan, settings.mirror, settings.window));
  fs::remove("inks.hex");
  EXPECT_EQ(output_palette(restore_choices(loaded).chain()), Palette{0x102030});
}

TEST_F(StoreTest, SettingsKeepNamesThatAreNotUtf8) {
  write_file("encr\xE9.hex", "102030");
  cv::imwrite("masqu\xE9.png", as_mat(noise({4, 4}).view()));
  const Chain chain = chain_of("quantize:palette=encr\xE9.hex,multiply:mask=masqu\xE9.png");
  Settings settings{.source = "/\xE9t\xE9.mp4"};
  remember_choices(settings, choices_for(chain));
  save_settings(settings);
  EXPECT_EQ(load_settings().source, settings.source);
  EXPECT_EQ(chain_text(restore_choices(load_settings()).chain()), chain_text(chain));
  EXPECT_THAT([] { parse_settings(R"({"source": [97, 4e99]})"); }, fails_with("not a byte"));
}

TEST_F(StoreTest, UnreadableSettingsAreKept) {
  fs::create_directories(config_folder());
  write_file(config_folder() / "settings.json", "{\"chain\": ");
  EXPECT_THAT([] { load_settings(); }, fails_with("settings.json.unread"));
  EXPECT_EQ(files_in(config_folder()), Words{"settings.json.unread"});
}

TEST_F(StoreTest, ATurkishLocaleChangesNoKeyword) {
  ASSERT_TRUE(succeeded(Process(words("localedef -i tr_TR -f UTF-8 ./tr_TR.UTF-8")).wait()));
  setenv("LOCPATH", fs::current_path().c_str(), 1);
  ASSERT_NE(std::setlocale(LC_CTYPE, "tr_TR.UTF-8"), nullptr);
  EXPECT_NE(std::tolower('I'), 'i');
  fs::create_directory(".config");
  write_file(".config/user-dirs.dirs", "XDG_VIDEOS_DIR=\"$HOME/Videolar\"\n");
  write_file("inks.gpl", "GIMP Palette\n1 2 3\n");
  EXPECT_NO_THROW(chain_of("PIXELATE,quantize:palette=inks.gpl"));
  EXPECT_EQ(dated_path("Videos", ".mp4").parent_path().filename(), "Videolar");
  std::setlocale(LC_CTYPE, "C");
  unsetenv("LOCPATH");
}

TEST_F(StoreTest, DatedNamesFollowTheDesktopsFoldersAndNeverClash) {
  fs::create_directory(".config");
  write_file(".config/user-dirs.dirs", "# x\nXDG_VIDEOS_DIR=\"$HOME/Vidéos\"\n");
  const Path first = dated_path("Videos", ".mp4");
  write_file(first, "");
  EXPECT_EQ(first.parent_path(), fs::current_path() / "Vidéos");
  EXPECT_NE(dated_path("Videos", ".mp4"), first);
}

TEST_F(StoreTest, LooksThatNameOnePictureShareIt) {
  cv::imwrite("wall.png", as_mat(noise({4, 4}).view()));
  const auto picture = [](const Chain& chain) { return std::get<NamedPicture>(chain[0].values[0]).image; };
  const Chain first = chain_of("background:fill=wall.png");
  EXPECT_EQ(picture(chain_of("background:fill=./wall.png")), picture(first));
  cv::imwrite("wall.png", as_mat(noise({8, 4}).view()));
  EXPECT_EQ(picture(chain_of("background:fill=wall.png"))->layout().size.width, 8);
}

TEST_F(StoreTest, ASavedLookNamesEveryValueAndALaterOneIsRefused) {
  for (const std::string& name : built_in_look_names()) {
    const Chain chain = built_in_look(name);
    save_look("a.look", chain);
    EXPECT_EQ(chain_text(load_look("a.look")), chain_text(chain));
    for (const Stage& stage : chain) {
      for (const Param& param : stage.filter->params)
        EXPECT_THAT(read_file("a.look"), testing::HasSubstr(":" + std::string(param.key) + "="));
    }
  }
  write_file("b.look", "\xEF\xBB\xBF# halotone look 3\r\nblur\r\n");
  EXPECT_THAT([] { load_look("b.look"); }, fails_with("later release"));
}

TEST_F(StoreTest, WhateverIsLostFromASavedChainItsBackgroundStays) {
  EXPECT_EQ(
      chain_text(restore_choices({.chain = "background:fill=00b140,multiply:mask=/gone.png,blur"}).chain()),
      chain_text(chain_of("background:fill=00b140")) + ",multiply:mask=/gone.png:enabled=off,blur:k=3");
  for (const char* chain : {"background,later_filter", "blur:k=9999,background:fill=/gone.mp4",
                            "background,quantize:palette=/gone.hex"})
    EXPECT_EQ(restore_choices({.chain = chain}).chain(), chain_of("background")) << chain;
}

TEST_F(StoreTest, TwoViewersKeepEachOthersPalettes) {
  const auto loose = [](Color color) { return NamedPalette{.colors = {color}}; };
  RecentPalettes earlier;
  earlier.add(loose(1));
  earlier.add(loose(2));
  earlier.save();
  RecentPalettes one = RecentPalettes::load(), other = RecentPalettes::load();
  one.add_edit(loose(1), loose(3));
  other.add(loose(4));
  other.add_edit(loose(4), loose(5));
  one.save();
  other.save();
  EXPECT_EQ(RecentPalettes::load().list(), (std::vector{loose(5), loose(3), loose(2)}));
}

}  // namespace
}  // namespace halotone::test
