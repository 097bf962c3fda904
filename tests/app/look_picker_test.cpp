#include "app/editing/look_picker.hpp"

#include "app/files/resources.hpp"
#include "app/files/settings.hpp"
#include "app/session/open_source.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/chain/layer_edits.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class LookPickerTest : public SandboxTest {
 protected:
  [[nodiscard]] std::string text() const { return chain_text(editor.choices.chain()); }

  const FileResources files;
  Session session{{.framing = {.size = {64, 240}}}, open_source("demo"), make_cpu_backend()};
  Editor editor{session};
  bool adapts = true;
  LookPicker picker{editor, adapts};
};

TEST_F(LookPickerTest, AdaptsWhatIsPickedUntilSwitchedOff) {
  picker.pick("gameboy");
  EXPECT_EQ(editor.chain, adapted(built_in_look("gameboy")));
  EXPECT_EQ(editor.choices.look_name, "gameboy");
  picker.set_adapts(false);
  EXPECT_EQ(editor.chain, built_in_look("gameboy"));
  picker.pick("comic");
  EXPECT_EQ(editor.chain, built_in_look("comic"));

  editor.chain = chain_of("blur:k=8");
  picker.set_adapts(true);
  EXPECT_EQ(text(), "levels,blur:k=1.667%");
  picker.set_adapts(false);
  EXPECT_EQ(text(), "blur:k=8");

  editor.chain = chain_of("levels:amount=0.5,blur:k=8,sharpen:k=2");
  picker.set_adapts(true);
  editor.chain[2]["k"] = 5.0;
  picker.set_adapts(false);
  EXPECT_EQ(editor.chain, chain_of("levels:amount=0.5,blur:k=8,sharpen:k=5")) << "what is the user's stays";
}

TEST_F(LookPickerTest, StepsFromTheLookInUseRoundTheListAndPastABrokenOne) {
  const std::vector<LookEntry> looks = LookPicker::looks();
  editor.choices.look_name = looks[3].name;
  picker.step(1);
  EXPECT_EQ(editor.choices.look_name, looks[4].name);
  picker.pick_number(1);
  picker.step(-1);
  EXPECT_EQ(text(), "none");
  picker.step(-1);
  EXPECT_EQ(editor.choices.look_name, looks.back().name);

  save_look(saved_look_path("zz2"), chain_of("threshold"));
  write_file(saved_look_path("zz1"), "blurr");
  EXPECT_THAT([&] { picker.step(1); }, fails_with("zz1.look"));
  picker.step(1);
  EXPECT_EQ(text(), "levels,threshold:level=128");
}

TEST_F(LookPickerTest, OnesOwnPaletteOutlivesEvenALookThatHasNone) {
  write_file("inks.hex", "102030 F0E0D0");
  const Palette inks{0x102030, 0xF0E0D0};
  picker.pick("poster");
  picker.pick("pico8");
  EXPECT_EQ(output_palette(editor.chain).size(), 16) << "a look's loose colours are not the user's";
  editor.use_palette(files.palette("inks.hex"));
  for (const char* look : {"crt", "none", "comic"}) picker.pick(look);
  EXPECT_EQ(output_palette(editor.chain), inks);
  picker.pick("gameboy");
  picker.set_keeps_palette(false);
  EXPECT_EQ(first_palette(editor.chain)->name, "gameboy");
  picker.pick("cga");
  EXPECT_EQ(first_palette(editor.chain)->name, "cga");
  picker.set_keeps_palette(true);
  EXPECT_EQ(output_palette(editor.chain), inks);
  editor.use_palette(files.palette("nes"));
  picker.pick("cga");
  EXPECT_EQ(first_palette(editor.chain)->name, "cga") << "choosing a built-in one lets it go";
}

TEST_F(LookPickerTest, RecentPalettesAreFewAndComeBack) {
  RecentPalettes recent;
  for (Color color = 1; color < 20; ++color) recent.add({.colors = {color}});
  recent.add_edit({.colors = {19}}, {.colors = {19, 20}});
  recent.add(files.palette("nes"));
  recent.add({"/a b/encr\xE9.gpl", {5}});
  recent.add({"/a b/encr\xE9.gpl", {6}});
  recent.save();
  EXPECT_EQ(RecentPalettes::load().list(), recent.list());
  ASSERT_EQ(recent.list().size(), 8);
  EXPECT_EQ(recent.list()[0].colors, Palette{6});
  EXPECT_EQ(recent.list()[1].colors, (Palette{19, 20}));
  EXPECT_EQ(recent.list()[2].colors, Palette{18});
}

TEST_F(LookPickerTest, TheBackgroundAndOnlyStayUnlessALookHasItsOwn) {
  editor.chain = chain_of("background:k=9,threshold");
  editor.use_scope("person");
  picker.pick("sepia");
  EXPECT_THAT(text(), testing::StartsWith("background:fill=blur:k=9,levels,grayscale"));
  EXPECT_EQ(editor.choices.scope(), "person");
  write_file("own.look", "background:fill=123456,blur");
  picker.use_file("own.look");
  EXPECT_EQ(text(), "background:fill=123456,blur:k=3,blend:with=source:mask=person");
}

TEST_F(LookPickerTest, ABackgroundTravelsWithItsLookAndIsBlurredOnceItHasGone) {
  std::filesystem::create_directory("here");
  ffmpeg("-f lavfi -i color=s=16x16:d=0.1 -c:v ffv1 here/sea.mkv");
  save_look("here/mine.look", chain_of("background:fill=here/sea.mkv,blur"));
  EXPECT_EQ(read_file("here/mine.look"),
            "# halotone look 2\nbackground:fill=./sea.mkv:k=4%\nblur:k=3:sigma=0\n");
  std::filesystem::rename("here", "there");
  Settings settings{.panels = {.side_width = 30, .looks = false, .timing = false, .adapt = false}};
  remember_choices(settings, choices_for(load_look("there/mine.look")));
  EXPECT_EQ(parse_settings(settings_text(settings)).panels, settings.panels);
  EXPECT_EQ(value_text((*restore_choices(settings).hider())["fill"]),
            std::filesystem::absolute("there/sea.mkv"));
  std::filesystem::remove("there/sea.mkv");
  EXPECT_EQ(chain_text(restore_choices(settings).chain()), "background:fill=blur,blur:k=3");
}

TEST(LayerEditTest, NoStageIsLeftAskingForANameThatHasGone) {
  Chain chain = chain_of("tone,tone:name=tone,blur:name=a,blend:with=a:mask=tone,blur:name=a,blend:with=a");
  EXPECT_TRUE(feeds_next(chain, 2));
  EXPECT_FALSE(feeds_next(chain, 1));
  for (const char* name : {"tone", "source", "person"})
    EXPECT_THAT([&] { rename_stage(chain, 2, name); }, fails_with("taken"));
  EXPECT_THAT([&] { rename_stage(chain, 2, "a b"); }, fails_with("a to z"));
  rename_stage(chain, 2, " Soft");
  remove_stage(chain, 1);
  EXPECT_EQ(chain_text(chain),
            "tone:name=tone2,blur:k=3:name=soft,blend:with=soft:mask=tone2,blur:k=3:name=a,blend:with=a");
  remove_stage(chain, 0);
  rename_stage(chain, 2, "");
  EXPECT_EQ(chain_text(chain), "blur:k=3:name=soft,blend:with=soft,blur:k=3,blend:with=source");
}

}  // namespace
}  // namespace halotone::test
