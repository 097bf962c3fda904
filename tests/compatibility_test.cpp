// What scripts and stored files may rely on. Everything here is as release 1.0 wrote or took it: add to it,
// but never change it.

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <tuple>

#include "app/base/folders.hpp"
#include "app/base/json.hpp"
#include "app/bench/study.hpp"
#include "app/bench/suite.hpp"
#include "app/files/looks.hpp"
#include "app/files/settings.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

using CompatibilityTest = SandboxTest;

void expect_fields(const Json& json, std::string_view fields) {
  for (const std::string& field : words(fields)) EXPECT_TRUE(json.contains(field)) << field;
}

/// Writes in.png: gradients, hard edges, grain and saturated colour, in integers alone.
cv::Mat write_still() {
  cv::Mat still(117, 203, CV_8UC3);
  for (int y = 0; y < still.rows; ++y) {
    for (int x = 0; x < still.cols; ++x) {
      const auto grain = static_cast<int>((x * 7919LL + y * 104729LL) * (x + y + 1) % 23);
      const int block = (x / 19 + y / 13) % 4 == 0 ? 90 : 0;
      still.at<cv::Vec3b>(y, x) = cv::Vec3i((x * y / 40 + block) % 256, (y * 2 + block + grain) % 256,
                                            (x * 255 / still.cols + grain) % 256);
    }
  }
  cv::imwrite("in.png", still);
  return still;
}

cv::Mat rendered_still(const std::string& options) {
  EXPECT_TRUE(succeeded(halotone("render in.png --overwrite -o out.png " + options))) << options;
  return cv::imread("out.png");
}

std::uint32_t checksum(const cv::Mat& picture) {
  std::uint32_t sum = 0x811C9DC5;
  for (const Color color : colors_of(to_image(picture).view())) {
    sum = (sum ^ color) * 0x01000193;
    sum ^= sum >> 15;
  }
  return sum;
}

TEST_F(CompatibilityTest, EveryLookAndFilterKeepsItsPixels) {
  write_still();
  const std::vector<std::pair<std::string, std::uint32_t>> checksums{
      {"--look c64", 0xEBCF0D9B},
      {"--look cga", 0x05B9AA8E},
      {"--look comic", 0xE426D05B},
      {"--look crt", 0x96B9BA87},
      {"--look gameboy", 0x8F1909B2},
      {"--look macintosh", 0xE837124E},
      {"--look newsprint", 0xCDC85759},
      {"--look pico8", 0xB8F3432C},
      {"--look poster", 0xF1793DD2},
      {"--look sepia", 0xD7C330C9},
      {"--look sketch", 0xA7B440E8},
      {"--look thermal", 0xD2E1A5BD},
      {"--chain none", 0x8A854DCA},
      {"--chain tone:brightness=0.1:contrast=1.3:gamma=1.4:saturation=1.6", 0x7BC8F47F},
      {"--chain grayscale:gain=1.2", 0x603B0DEB},
      {"--chain blur", 0xF3A1C141},
      {"--chain blur:k=20:sigma=5", 0x504222B8},
      {"--chain sharpen:k=3:amount=2", 0x0A0347A3},
      {"--chain pixelate:cell=7", 0xB5EEE4F7},
      {"--chain outline:level=10:width=2:strength=0.8", 0xD92BE8A1},
      {"--chain threshold:level=99", 0x5382E400},
      {"--chain morphology:op=erode", 0xF6447C7F},
      {"--chain morphology:op=dilate", 0xB75A97EF},
      {"--chain morphology:op=open:radius=3", 0x3FCDEBFD},
      {"--chain morphology:op=close:radius=2", 0x284CF5BB},
      {"--chain steady", 0x8A854DCA},
      {"--chain quantize:palette=nes", 0x373A4102},
      {"--chain quantize:palette=nes:match=oklab", 0xABF30CCD},
      {"--chain quantize:match=luma", 0xD7F5414E},
      {"--chain quantize:palette=auto:colors=7", 0x1B32CE48},
      {"--chain quantize:palette=pico8:dither=bayer2", 0x45A31F05},
      {"--chain quantize:palette=pico8:dither=bayer4", 0xCB356F4D},
      {"--chain quantize:palette=pico8:dither=bayer8:strength=0.5", 0xC20C6B6C},
      {"--chain quantize:palette=pico8:dither=blue-noise", 0x3ED0C533},
      {"--chain quantize:palette=pico8:dither=floyd-steinberg", 0x89809BAA},
      {"--chain quantize:palette=pico8:dither=atkinson", 0x47F2B29B},
      {"--chain multiply:mask=vignette", 0x77B7FE86},
      {"--chain multiply:mask=scanlines:amount=0.4", 0x835BF32F},
      {"--chain multiply:mask=grid:period=5", 0xF045C543},
      {"--look pico8 --native", 0x38107D62},
      {"--look crt --mirror", 0xA8D49368},
      {"-k 5 --palette ega", 0xF86B622E}};
  for (const auto& [options, expected] : checksums)
    EXPECT_EQ(checksum(rendered_still(options)), expected) << options;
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
  expect_fields(report["rows"][0],
                "group name backend size k exact median_us min_us max_us gb_per_s floor_us peer_us");
  const Json study = Json::parse(study_json({.trials = {{.variant = &kVectorized}}}));
  expect_fields(study, "gpu driver stage size floor_us trials");
  expect_fields(study["trials"][0],
                "variant block k refusal exact median_us min_us max_us gb_per_s registers shared_bytes "
                "occupancy halo_share");
}

TEST_F(CompatibilityTest, ANumberMayBeInHex) {
  EXPECT_THAT(halotone("render demo --size 32 --frames 0x10 -o a.mp4").err, testing::HasSubstr("16 frames"));
}

}  // namespace
}  // namespace halotone::test
