// What a release's manual promises to scripts, and the files that users stored with it. A line goes only with
// an upgrade step in CHANGELOG.md, and one about a stored file never does.

#include <opencv2/imgcodecs.hpp>

#include <tuple>

#include "app/base/folders.hpp"
#include "app/base/json.hpp"
#include "app/files/looks.hpp"
#include "app/files/recent_palettes.hpp"
#include "app/files/settings.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/faces.hpp"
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

TEST_F(CompatibilityTest, EveryFilterKeepsToItsFormula) {
  write_still();
  const std::vector<std::pair<std::string, std::uint32_t>> checksums{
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
      {"-k 5 --palette ega", 0xF86B622E}};
  for (const auto& [options, expected] : checksums)
    EXPECT_EQ(checksum(rendered_still(options)), expected) << options;
}

// Looks and settings of version 1 leave out what were the defaults then.
TEST_F(CompatibilityTest, AStoredStageOfVersionOneHasTheValuesThatItHad) {
  for (const std::string stage :
       {"levels:amount=1:target=132:limit=6:pace=smooth",
        "background:fill=blur:k=4%",
        "tone:brightness=0:contrast=1:gamma=1:saturation=1",
        "grayscale:gain=1",
        "blur:k=3:sigma=0",
        "sharpen:k=2:amount=1",
        "pixelate:cell=4",
        "outline:level=24:width=1:strength=1:lines=edges",
        "threshold:level=128",
        "morphology:op=erode:radius=1",
        "steady:tolerance=10:mode=hold",
        "cartoon:size=0.21%:level=15:ink=0.9:smoothing=80:shades=7:saturation=1.3",
        "hatch:size=0.21%:level=10:spacing=0.95%:shading=0.5:tint=0",
        "halftone:pitch=1.1%:inks=four:angle=45",
        "glyphs:size=1.8%:level=110:backdrop=0.45",
        "quantize:palette=gameboy:colors=16:match=rgb:dither=none:strength=1:follow=auto:skin=0",
        "tape:size=0.28%:smear=20:jitter=0.5:noise=0.5",
        "multiply:mask=vignette:amount=1:period=3:thickness=1",
        "tube:pitch=0.75%:scanlines=0.7:mask=0.4:bloom=0.35:curve=0.5:vignette=0.45",
        "blend:with=source:amount=1:mode=normal:mask=none"}) {
    const std::string bare = stage.substr(0, stage.find(':'));
    write_file("old.look", bare + "\n");
    EXPECT_EQ(load_look("old.look"), chain_of(stage)) << stage;
    EXPECT_EQ(restore_choices(parse_settings(R"({"version": 1, "chain": ")" + bare + "\"}")).chain(),
              chain_of(stage))
        << stage;
  }
}

TEST_F(CompatibilityTest, NamesStay) {
  for (const std::string& look :
       words("c64 cga comic crt gameboy macintosh newsprint pico8 poster sepia sketch thermal "
             "toon pencil halftone ascii arcade vhs"))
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
  const Chain chain = restore_choices(settings).chain();
  EXPECT_EQ(chain_text(chain), "blur:k=5:variant=packed,quantize:palette=auto:colors=2");
  EXPECT_EQ(output_palette(chain), (Palette{0x010203, 0xFAFBFC}));
}

TEST_F(CompatibilityTest, TheSettingsAndPalettesOfOnePointOneOpenWhole) {
  std::filesystem::create_directories(config_folder());
  write_file(config_folder() / "settings.json", R"({
    "version": 1, "source": [47, 233, 46, 109, 112, 52], "camera_mode": "",
    "chain": "background:fill=00B140:name=scene,cartoon,blend:with=scene:mask=person", "resolved_chain": "",
    "block": "auto", "fuse": false, "native": false, "mirror": false, "window": "1280x720", "scale": 2, "width": 640,
    "height": 0, "side_width": 30.5, "looks_panel": false, "timing_panel": false, "adapt": false, "crop": "9:16",
    "format": ".gif", "still_format": ".webp", "lossless": true, "quality": 55, "fps": 12.5, "microphone": true,
    "loop": 3, "matte": "FFFFFF"})");
  write_file(config_folder() / "recent-palettes.txt", "102030-405060\t/inks.hex\nFF004D\t\n");
  const Settings settings = load_settings();
  const OutputOptions& output = settings.output.options;
  EXPECT_EQ(std::tuple(settings.source, settings.plan.scale, settings.size, to_text(settings.crop),
                       settings.panels),
            std::tuple("/\xE9.mp4", 2, Size{640, 0}, "9:16", PanelSettings{30.5, false, false, false}));
  EXPECT_EQ(std::tuple(settings.output.ending, settings.output.still_ending, output.lossless, output.quality,
                       output.fps, output.microphone, output.plays, output.matte),
            std::tuple(".gif", ".webp", true, 55, 12.5, true, 3, kWhite));
  Choices choices = restore_choices(settings);
  EXPECT_EQ(std::tuple(chain_text(choices.look), value_text((*choices.hider())["fill"]), choices.scope()),
            std::tuple("cartoon", "00B140", "person"));
  EXPECT_EQ(RecentPalettes::load().list(),
            (std::vector<NamedPalette>{{"/inks.hex", {0x102030, 0x405060}}, {"", {0xFF004D}}}));
}

TEST_F(CompatibilityTest, TheManualsCommandsRun) {
  HALOTONE_NEEDS_PERSON_MODEL()
  ffmpeg("-f lavfi -i testsrc2=704x432:d=0.12 clip.mp4 frame-%04d.png");
  for (const char* command :
       {"palette pico8 -o mine.gpl", "palette clip.mp4 --colors 4", "list looks toon", "list palettes",
        "list filters --markdown", "info clip.mp4", "kernel new effect -o mine.cu",
        "render clip.mp4 --background transparent -o talk.webm",
        "render clip.mp4 --background clip.mp4 --look comic --only person --adapt -o talk.mkv",
        "render clip.mp4 --look pico8 --size 640 --fps 15 -o a.gif",
        "render clip.mp4 --look pico8 --palette mine.gpl --native --fps 12 -o %04d.png",
        "render clip.mp4 --look gameboy --crop 10:9 --size 160x144 --scale 4 -o a.mp4",
        "render clip.mp4 --crop 640x360+10+50 --decoder software --cell 1% --matte FFFFFF -o part.mov",
        "render frame-%04d.png --fps 12 --chain none --loop 1 -o a.webp", "render clip.mp4 --look crt -o -",
        "render clip.mp4 a.mp4 --look comic --format jpg -o done/"})
    EXPECT_TRUE(succeeded(halotone(command))) << command;
}

TEST_F(CompatibilityTest, OptionsStay) {
  const std::string shared =
      "--chain --look -k --palette --colors --block --fuse --backend --camera-mode --start --end --frames "
      "--size "
      "--mirror --virtual-camera --overwrite --lossless --quality --encoder --fps --native --microphone "
      "--stats --cell --adapt --background --only --allow-kernels --decoder --crop --scale --loop --matte ";
  const std::vector<std::pair<std::string, std::string>> commands{
      {"", shared + "--record --route --version"},
      {"render", shared + "-o --output --format"},
      {"bench", "--compare --sweep --radii --size --block --json --csv --kernel"},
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
                "backend gpu route frames dropped damaged chain block passes upload_us map_us download_us "
                "decoder frames_written bytes_written decode_us unpack_us");
  expect_fields(stats["passes"][0], "name variant block median_us");
}

}  // namespace
}  // namespace halotone::test
