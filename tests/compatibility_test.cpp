// What scripts and stored files may rely on. Everything here is as release 1.0 wrote or took it: add to it,
// but never change it.

#include <opencv2/imgcodecs.hpp>

#include <tuple>

#include "app/bench/study.hpp"
#include "app/bench/suite.hpp"
#include "app/json.hpp"
#include "app/store/folders.hpp"
#include "app/store/looks.hpp"
#include "app/store/settings.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

using CompatibilityTest = SandboxTest;

void expect_fields(const Json& json, std::string_view fields) {
  for (const std::string& field : words(fields)) EXPECT_TRUE(json.contains(field)) << field;
}

// A stored chain leaves out its defaults, so a new default would change it.
TEST_F(CompatibilityTest, DefaultsStay) {
  for (const std::string stage :
       {"tone:brightness=0:contrast=1:gamma=1:saturation=1", "grayscale:gain=1", "blur:k=3:sigma=0",
        "sharpen:k=2:amount=1", "pixelate:cell=4", "outline:level=24:width=1:strength=1",
        "threshold:level=128", "morphology:op=erode:radius=1", "steady:tolerance=10",
        "quantize:palette=gameboy:colors=16:match=rgb:dither=none:strength=1",
        "multiply:mask=vignette:amount=1:period=3"}) {
    EXPECT_EQ(chain_of(stage.substr(0, stage.find(':'))), chain_of(stage)) << stage;
  }
}

TEST_F(CompatibilityTest, NamesStay) {
  for (const std::string& look :
       words("c64 cga comic crt gameboy macintosh newsprint pico8 poster sepia sketch thermal"))
    EXPECT_NO_THROW(load_look(look)) << look;
  const std::vector<std::pair<std::string, std::string>> names{
      {"quantize:palette=",
       "auto c64 cga ega gameboy gameboy-dmg gameboy-pocket gray16 mono nes pico8 rgb332 web216 zx-spectrum"},
      {"quantize:match=", "rgb oklab luma"},
      {"quantize:dither=", "none bayer2 bayer4 bayer8 blue-noise floyd-steinberg atkinson"},
      {"morphology:op=", "erode dilate open close"},
      {"multiply:mask=", "vignette scanlines grid"},
      {"grayscale:variant=", "strided coalesced shared vectorized"},
      {"blur:variant=", "global partial-tile halo-tile packed tensor"},
      {"threshold:variant=", "registers shared-packed shared-planar vectorized"},
      {"morphology:variant=",
       "registers shared-planar shared-packed colliding-pitch padded-pitch vectorized"},
      {"quantize:variant=", "naive shared indexed wavefront"},
      {"multiply:variant=", "direct shared vectorized"}};
  for (const auto& [key, values] : names) {
    for (const std::string& value : words(values)) EXPECT_NO_THROW(chain_of(key + value)) << key << value;
  }
}

TEST_F(CompatibilityTest, ALookOpensWhole) {
  cv::imwrite("a, mask.png", as_mat(flat({2, 2}, kWhite).view()));
  write_file("mine.look",
             "tone:contrast=1.25\nblur:k=9:enabled=off\nquantize:palette=102030-F0E0D0:match=luma\n"
             "multiply:mask=\"./a, mask.png\":amount=0.5\n");
  const Chain chain = load_look("mine.look");
  ASSERT_EQ(chain.size(), 4);
  EXPECT_EQ(std::tuple(chain[1].integer("k"), chain[1].enabled), std::tuple(9, false));
  EXPECT_EQ(colors_of(run_on_cpu(chain, picture_of({{0x202020, 0xC0C0C0}}).view()).view()),
            (Palette{0x102030, 0xF0E0D0}));
}

TEST_F(CompatibilityTest, SettingsOfVersionOneOpenWhole) {
  std::filesystem::create_directories(config_folder());
  write_file(config_folder() / "settings.json", R"({
    "version": 1, "source": "/dev/video2", "camera_mode": "1280x720@30",
    "chain": "blur:k=5:variant=packed,quantize:palette=auto:colors=2",
    "resolved_chain": "blur:k=5:variant=packed,quantize:palette=010203-FAFBFC:colors=2",
    "block": "16x16", "fuse": true, "native": true, "mirror": true, "window": "1000x700"})");
  const Settings settings = load_settings();
  EXPECT_EQ(
      std::tuple(settings.source, settings.camera_mode, settings.plan, settings.mirror, settings.window),
      std::tuple("/dev/video2", "1280x720@30", PlanOptions{{16, 16}, true, true}, true, Size{1000, 700}));
  const Chain chain = restore_chain(settings);
  EXPECT_EQ(chain_text(chain), "blur:k=5:variant=packed,quantize:palette=auto:colors=2");
  EXPECT_EQ(output_palette(chain), (Palette{0x010203, 0xFAFBFC}));
}

TEST_F(CompatibilityTest, OptionsStay) {
  const std::string shared =
      "--chain --look -k --palette --colors --block --fuse --backend --camera-mode --start --end --frames "
      "--size "
      "--mirror --virtual-camera --overwrite --lossless --quality --encoder --fps --native --microphone "
      "--stats ";
  const std::vector<std::pair<std::string, std::string>> commands{
      {"", shared + "--record --route --version"},
      {"render", shared + "-o --output"},
      {"bench", "--compare --sweep --radii --size --block --json --csv"},
      {"palette", "-o --output --colors --overwrite --backend"},
      {"list", "--markdown"}};
  for (const auto& [command, options] : commands) {
    const std::string help = halotone(command + " --help").out;
    for (const std::string& option : words(options))
      EXPECT_THAT(help, testing::ContainsRegex("[ ,]" + option + "[ ,]")) << command;
  }
}

TEST_F(CompatibilityTest, StatsFieldsStay) {
  ASSERT_TRUE(succeeded(halotone("render demo --size 32 -o a.png --stats s.json")));
  const Json stats = Json::parse(read_file("s.json"));
  expect_fields(stats,
                "backend gpu route frames dropped damaged chain block passes upload_us map_us download_us");
  expect_fields(stats["passes"][0], "name variant block median_us");
}

TEST_F(CompatibilityTest, BenchFieldsStay) {
  const Json report = Json::parse(report_json({.rows = {BenchRow()}}));
  expect_fields(report, "gpu driver picture peer rows");
  expect_fields(
      report["rows"][0],
      "group name backend size k exact median_us min_us max_us gb_per_s floor_us peer_us targets met");
  const Json study = Json::parse(study_json({.trials = {{.variant = &kVectorized}}}));
  expect_fields(study, "gpu driver stage size floor_us trials");
  expect_fields(study["trials"][0],
                "variant block k refusal exact median_us min_us max_us gb_per_s registers shared_bytes "
                "occupancy halo_share");
}

}  // namespace
}  // namespace halotone::test
