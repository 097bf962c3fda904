// The real program in a real window, driven by mouse and keyboard.

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <csignal>
#include <set>
#include <tuple>

#include "app/base/json.hpp"
#include "app/files/looks.hpp"
#include "app/files/settings.hpp"
#include "app/media/framer.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/ui/window/input.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/viewer_driver.hpp"

namespace halotone::test {
namespace {

constexpr Size kWindow{1280, 720};

class ViewerTest : public SandboxTest, public ViewerDriver {
 protected:
  static std::string only_file_in(const Path& folder) { return folder / files_in(folder).at(0); }
};

TEST_F(ViewerTest, TunesACameraWithTheMouseAndRecordsIt) {
  launch("0 --camera-mode 320x240 --lossless --stats s.json");
  drag(at("blur/k", 0.1), at("blur/k", 1.5));
  pick("quantize/palette", "c64");
  const bool has_blocks = test_gpu().has_value();
  ASSERT_EQ(controls().contains("block w"), has_blocks) << "the sliders show only where they act";
  if (has_blocks) click(at("block w", 0.55));
  click("record");
  wait_for_frames(10);
  press("r");
  ASSERT_TRUE(viewer().says("saved"));
  ASSERT_TRUE(succeeded(quit()));

  const Json stats = Json::parse(read_file("s.json"));
  EXPECT_EQ(stats["chain"], "grayscale,blur:k=64,quantize:palette=c64:match=luma:dither=bayer4");
  EXPECT_THAT(stats["block"], testing::MatchesRegex(has_blocks ? "[2-5][0-9]x8" : "auto"));
  EXPECT_EQ(stats["passes"].size(), 3);
  EXPECT_GT(stats["latency_ms"]["median"], 0);
  const Movie movie = decode(only_file_in("Videos"));
  ASSERT_GE(movie.frames.size(), 3);
  const Palette pixels = colors_of(movie.frames.back().view());
  EXPECT_EQ(movie.frames.back().layout().size, (Size{320, 240}));
  EXPECT_THAT(std::set(pixels.begin(), pixels.end()),
              testing::IsSubsetOf(output_palette(chain_of("quantize:palette=c64:match=luma:dither=bayer4"))));
}

TEST_F(ViewerTest, TheScreenAndASnapshotShowExactlyTheFilteredPicture) {
  const Image picture = scene(kWindow);
  const Image expected = run_on_cpu(built_in_look("pico8"), picture.view());
  cv::imwrite("in.png", as_mat(picture.view()));
  launch("in.png --look pico8");
  press("space Tab");
  EXPECT_TRUE(eventually([&] { return same_picture(Screen::capture(kWindow).view(), expected.view()); }));
  press("m s");
  ASSERT_TRUE(viewer().says("saved"));
  EXPECT_TRUE(same(decode(only_file_in("Pictures")).frames.at(0).view(), expected.view()))
      << "the mirror is the preview's alone";
}

TEST_F(ViewerTest, ComesBackAsItWasLeftOnlyWithNoArguments) {
  launch("demo --size 64 --chain threshold");
  click("Adapt");
  click("look/c64");
  press("ctrl+z ctrl+shift+z m");
  ASSERT_TRUE(succeeded(quit()));
  const std::string look = chain_text(built_in_look("c64"));
  EXPECT_EQ(chain_text(restore_choices(load_settings()).chain()), look);

  launch("");
  ASSERT_TRUE(succeeded(viewer().stop(SIGTERM)));
  const Settings settings = load_settings();
  EXPECT_EQ(std::tuple(settings.source, chain_text(restore_choices(settings).chain()), settings.mirror),
            std::tuple("demo", look, true));

  ASSERT_TRUE(succeeded(halotone(words("--frames 2 --stats s.json"))));
  EXPECT_EQ(Json::parse(read_file("s.json"))["chain"], kViewerChain);
}

TEST_F(ViewerTest, OpensAClipAndExportsPartOfIt) {
  make_base_clip(2);
  launch("demo --size 160 --chain none");
  press("ctrl+o");
  type("base.mkv");
  press("Return");
  click("Pause");
  click("All");
  drag(at("track"), at("track", -0.1));
  press("Right Right i");
  drag(at("track"), at("track", 1.1));
  press("Left o");
  click("Output");
  EXPECT_TRUE(shows("command", "--end"));
  click("Export");
  EXPECT_EQ(value("dialog/name"), "base-halotone.mp4");
  type("base.mkv");
  press("Return Return");
  EXPECT_TRUE(shows("dialog/problem", "is an input"));
  std::filesystem::create_directory("done");
  type("done");
  press("Return");
  click("dialog/Save");
  ASSERT_TRUE(viewer().says("exported")) << viewer().err();
  EXPECT_EQ(decode("done/base-halotone.mp4").numbers(), counting(57, 2));
  EXPECT_TRUE(shows("Last exported",
                    "57 frames, " + size_text(std::filesystem::file_size("done/base-halotone.mp4"))));
}

/// Writes quarters.png, 400x300: red and green over blue and white.
void write_quarters() {
  cv::Mat pixels;
  cv::resize(as_mat(picture_of({{0xFF0000, 0x00FF00}, {0x0000FF, kWhite}}).view()), pixels, {400, 300}, 0, 0,
             cv::INTER_NEAREST);
  cv::imwrite("quarters.png", pixels);
}

TEST_F(ViewerTest, CropsByDraggingUnderZoomAndMirror) {
  write_quarters();
  launch("quarters.png --chain none");
  const auto crop_is_near = [](Rect wanted) {
    const Rect crop = parse_crop(value("crop/part")).value().rect;
    return std::max({std::abs(crop.x - wanted.x), std::abs(crop.y - wanted.y),
                     std::abs(crop.size.width - wanted.size.width),
                     std::abs(crop.size.height - wanted.size.height)}) <= 1;
  };
  click("Crop");
  click("crop/9:16");
  EXPECT_THAT(value("command"), testing::HasSubstr("--crop 9:16"));
  drag(at("crop/frame"), at("picture", 0.01));
  EXPECT_TRUE(crop_is_near({0, 0, {169, 300}})) << value("crop/part");
  click("crop/Reset");
  EXPECT_THAT(value("command"), testing::Not(testing::HasSubstr("--crop")));

  Screen::act("mousemove " + at("picture").text() + " click --repeat 2 4");
  press("m");
  ASSERT_GT(control("shown picture").height, control("picture").height);
  drag(at("shown picture", 0.3, 0.3), at("shown picture", 0.45, 0.4));
  EXPECT_TRUE(crop_is_near({220, 90, {60, 30}})) << value("crop/part");
  drag(at("crop/frame", 1, 1), at("shown picture", 0.4, 0.7));
  EXPECT_TRUE(crop_is_near({240, 90, {40, 120}})) << value("crop/part");
  EXPECT_TRUE(shows_color(at("crop/frame", 0.5, 0.2), 0x00FF00));
  const std::string part = value("crop/part");
  click("crop/Done");
  EXPECT_THAT(value("command"), testing::HasSubstr("--crop " + part));
  press("0 s");
  EXPECT_TRUE(shows_color(at("shown picture", 0.5, 0.7), kWhite));
  ASSERT_TRUE(viewer().says("saved"));
  const Image saved = read_still(only_file_in("Pictures"));
  EXPECT_EQ(saved.layout().size, parse_crop(part)->rect.size);
  EXPECT_EQ(saved.view().get(0, 0), 0x00FF00);
}

TEST_F(ViewerTest, BeforeShowsTheSourceAsItIsFramed) {
  write_quarters();
  ffmpeg("-i quarters.png -c:v ffv1 quarters.mkv");
  launch("quarters.mkv --crop 400x150+0+0 --mirror --chain quantize:palette=123456");
  click("Before");
  EXPECT_TRUE(shows_color(at("shown picture", 0.25), 0x00FF00));
  EXPECT_TRUE(shows_color(at("shown picture", 0.75), 0x123456));
  drag(at("divider", 0.5, 0.4), at("shown picture", 0.9));
  EXPECT_TRUE(shows_color(at("shown picture", 0.75), 0xFF0000));
  press("c");
  EXPECT_TRUE(shows_color(at("crop/frame", 0.25), 0x123456));
  const Spot outside = at("shown picture", 0.75, 0.75);
  const Rgb shaded = channels_of(Screen::capture(kWindow).view().get(outside.x, outside.y));
  EXPECT_GT(shaded.b, shaded.r + 50) << "blue is on the right, in the mirror";
}

TEST_F(ViewerTest, ShowsAndExportsATransparentStill) {
  cv::Mat pixels(40, 80, CV_8UC4, cv::Scalar(0, 255, 0, 0));
  pixels.colRange(0, 40) = cv::Scalar(0, 0, 255, 255);
  cv::imwrite("half.png", pixels);
  launch("half.png --chain none");
  const auto grays_across = [](const std::string& name) {
    const Image screen = Screen::capture(kWindow);
    std::set<Color> colors;
    for (Spot spot = at(name, 0.6, 0.3); spot.x < at(name, 0.9).x; ++spot.x)
      colors.insert(screen.view().get(spot.x, spot.y));
    return colors;
  };
  EXPECT_TRUE(shows_color(at("shown picture", 0.25), 0xFF0000));
  EXPECT_EQ(grays_across("shown picture"), (std::set<Color>{0x666666, 0x999999}));
  EXPECT_TRUE(shows_color(at("look/none", 0.2, 0.3), 0xFF0000));
  EXPECT_THAT(grays_across("look/none"), testing::IsSupersetOf({0x666666, 0x999999}));

  click("Output");
  enter("width", "34");
  pick("usual scale", "3×");
  enter("matte", "#0000ff");
  EXPECT_TRUE(shows("output size", "102x51"));
  click("Export");
  click("dialog/Save");
  ASSERT_TRUE(shows("Last exported", "half-halotone.png"));
  const cv::Mat kept = cv::imread("half-halotone.png", cv::IMREAD_UNCHANGED);
  ASSERT_EQ(std::tuple(kept.cols, kept.rows, kept.channels()), std::tuple(102, 51, 4));
  EXPECT_EQ(kept.at<cv::Vec4b>(9, 90)[3], 0);
  pick("format", "JPEG");
  click("Export");
  click("dialog/Save");
  ASSERT_TRUE(shows("Last exported", "half-halotone.jpg"));
  EXPECT_LE(color_distance(read_still("half-halotone.jpg").view().get(90, 9), 0x0000FF), 4);
}

TEST_F(ViewerTest, TheOutputTabReachesTheCommandAndIsRemembered) {
  make_base_clip(0.2);
  launch("base.mkv --chain none --crop 1:1");
  click("Output");
  EXPECT_EQ(control("loop").state, "disabled");
  pick("format", "WebP");
  pick("usual loop", "2 times");
  enter("rate", "12.5");
  enter("width", "wide");
  EXPECT_TRUE(shows("message", "cannot be 'wide'"));
  enter("scale", "200");
  EXPECT_TRUE(shows("message", "16384"));
  enter("width", "50");
  enter("scale", "2");
  click("Lossless");
  const std::string command = value("command");
  for (const char* part :
       {"--crop 1:1", "--size 50", "--scale 2", "--loop 2", "--fps 12.5", "--lossless", "out.webp"})
    EXPECT_THAT(command, testing::HasSubstr(part));
  ASSERT_TRUE(succeeded(quit()));
  launch("");
  EXPECT_EQ(value("command"), command);
}

TEST_F(ViewerTest, ASourceTooLargeForTheScaleResetsIt) {
  cv::imwrite("dot.png", as_mat(flat({2, 2}, 0).view()));
  cv::imwrite("wide.png", as_mat(noise({2000, 40}).view()));
  launch("dot.png --chain none --scale 16");
  drop("wide.png", at("picture"));
  EXPECT_TRUE(shows("message", "scale is back at 1"));
  EXPECT_TRUE(shows("source", "2000x40"));
  EXPECT_TRUE(succeeded(quit()));
}

TEST_F(ViewerTest, QuittingWaitsForAnExportOrDiscardsItOnRequest) {
  ffmpeg("-f lavfi -i color=s=64x48:d=1 -c:v libx264 short.mp4");
  ffmpeg("-stream_loop 3000 -i short.mp4 -c copy long.mp4");
  launch("long.mp4 --size 640 --chain none");
  press("space");
  click("Output");
  click("Export");
  click("dialog/Save");
  press("q");
  click("quit/Keep working");
  EXPECT_EQ(control("Cancel").state, "ready");
  press("q");
  Screen::act("mousemove " + at("quit/Discard and quit").text() + " click 1");
  const Outcome discarded = viewer().wait();
  EXPECT_TRUE(succeeded(discarded));
  EXPECT_THAT(discarded.err, testing::HasSubstr("was not written"));
  EXPECT_EQ(files_in(), (Words{"long.mp4", "short.mp4"}));

  launch("short.mp4 --size 640 --chain none");
  click("Output");
  click("Export");
  Screen::act("key Return q");
  EXPECT_TRUE(succeeded(viewer().wait()));
  EXPECT_EQ(times_of("short-halotone.mp4").size(), 25);
}

TEST_F(ViewerTest, SwitchesTheDecoderInPlaceAndTimesTheWholePath) {
  make_base_clip(2);
  launch("base.mkv --backend cpu --size 80");
  press("t");
  EXPECT_TRUE(shows("timing/decoder in use", "software ("));
  for (const std::string step : {"decode", "unpack", "filters", "CPU time"})
    EXPECT_TRUE(shows("timing/" + step, "s"));
  EXPECT_EQ(value("length"), "0:02.000");
  click("Pause");
  click(at("track", 0.509));
  EXPECT_TRUE(shows("position", "0:01.000"));
  pick("timing/decoder", "nvdec");
  EXPECT_TRUE(shows("message", "NVDEC cannot"));
  EXPECT_EQ(value("timing/decoder"), "auto");
  pick("timing/decoder", "opencv");
  EXPECT_TRUE(shows("timing/decoder in use", "opencv (--decoder opencv"));
  EXPECT_TRUE(shows("position", "0:01.000"));
  EXPECT_THAT(value("command"), testing::HasSubstr("--decoder opencv"));
}

TEST_F(ViewerTest, ADialogOutlivesItsStageAndAFailedSave) {
  write_file("inks.hex", "102030");
  write_file("mine.look", "blur,threshold");
  launch("demo --size 64 --chain tone,quantize");
  pick("quantize/palette", "Save as…");
  std::filesystem::create_symlink("circle", "circle");  // A folder that not even root can enter.
  type("circle/a.gpl");
  press("Return");
  EXPECT_TRUE(shows("dialog/problem", "symbolic links"));
  press("Escape");
  pick("quantize/palette", "Open a file…");
  drop("mine.look", at("picture", 0.9, 0.1));
  click("dialog/inks.hex");
  click("dialog/Open");
  EXPECT_TRUE(shows("dialog/problem", "left the chain"));
  EXPECT_EQ(value("chain"), "blur:k=3,threshold:level=128");
  click("dialog/Cancel");
  EXPECT_TRUE(succeeded(quit()));
}

TEST_F(ViewerTest, PaintsOnlyTheLooksInView) {
  std::filesystem::create_directories(saved_look_path("a").parent_path());
  for (int i = 100; i < 600; ++i)
    write_file(saved_look_path("zz" + std::to_string(i)), "quantize:palette=" + std::to_string(1000 * i));
  write_quarters();
  launch("quarters.png");
  EXPECT_TRUE(shows("look/c64", "painted"));
  EXPECT_FALSE(controls().contains("look/zz599"));
  Screen::act("mousemove " + at("look/c64").text() + " click --delay 1 --repeat 300 5");
  settle();
  EXPECT_TRUE(shows("look/zz599", "painted"));
  EXPECT_TRUE(shows_color(at("look/zz599", 0.7, 0.3), 0x599000));
  EXPECT_TRUE(succeeded(quit()));
}

TEST_F(ViewerTest, EveryControlHasATooltip) {
  make_base_clip(0.2);
  launch("base.mkv --chain quantize:palette=pico8:dither=bayer4,multiply");
  for (const char* name :
       {"Crop", "Save look", "Chain", "Output", "Chain", "quantize/swatch", "Chain", "Add stage", "source"}) {
    click(name);
    for (const auto& [label, line] : controls())
      EXPECT_TRUE(line.state == "fact" || label == "picture" || !line.tooltip.empty()) << label;
  }
}

TEST_F(ViewerTest, LosesNoInputWhileItIsHeldUp) {
  launch("demo --size 64 --chain blur,threshold");
  const Spot remove = at("threshold/Remove");
  const Spot radius = at("blur/k");
  signal_viewer(SIGSTOP);
  Screen::act("mousemove " + remove.text() + " click 1 mousemove " + radius.text() +
              " keydown ctrl click 1 keyup ctrl key 2 2 Return m b b b mousemove 0 0");
  signal_viewer(SIGCONT);
  settle();
  EXPECT_EQ(value("chain"), "blur:k=22");
  EXPECT_EQ(value("Mirror") + value("Before"), "onon");
}

TEST(KeyTest, ShortcutsFollowThePrintedLetter) {
  EXPECT_EQ(printed_key('X', "q"), 'Q');
  EXPECT_NE(printed_key('Q', "'"), 'Q') << "Dvorak's apostrophe must not quit";
  EXPECT_EQ(printed_key('Q', "й"), 'Q');
  EXPECT_EQ(printed_key('0', "à"), '0');
  EXPECT_EQ(printed_key('-', "["), '[');
}

TEST_F(ViewerTest, SwitchesTheVirtualCameraThatWasNamed) {
  write_file("loopback", "");
  launch("demo --size 64 --virtual-camera /dev/video10");
  click("Output");
  click("Virtual camera");
  EXPECT_EQ(value("Virtual camera"), "off");
  std::filesystem::remove("loopback");
  click("Virtual camera");
  EXPECT_TRUE(shows("message", "no free virtual camera at /dev/video10"));
  write_file("loopback", "");
  click("Virtual camera");
  EXPECT_TRUE(eventually([] { return !read_file("loopback").empty(); }));
}

TEST_F(ViewerTest, GoesOnWhenARecordingFails) {
  launch("demo --size 320 --chain none --lossless --record take.mp4", words("prlimit --fsize=4000000"));
  ASSERT_TRUE(viewer().says("cannot write 'take.mp4'"));
  press("s");
  EXPECT_TRUE(viewer().says("saved"));
  EXPECT_EQ(quit().status, 1);
  EXPECT_GT(times_of("take.mp4").size(), 3);
}

TEST_F(ViewerTest, AnUnpluggedCameraLeavesTheWindowLiveAndAHiddenWindowStillRecords) {
  launch("0 --record take.mkv");
  write_file("unplugged", "");
  ASSERT_TRUE(viewer().says("unplugged"));
  press("s");
  ASSERT_TRUE(viewer().says("saved"));
  Screen::act("search --name .-.halotone windowunmap");
  std::filesystem::remove("unplugged");
  ASSERT_TRUE(viewer().says("is back"));
  const auto size = std::filesystem::file_size("take.mkv");
  EXPECT_TRUE(eventually([&] { return std::filesystem::file_size("take.mkv") > size + 5000; }));
  EXPECT_TRUE(succeeded(viewer().stop(SIGINT)));
}

TEST_F(ViewerTest, ABackgroundClipThatIsRenamedBecomesABlur) {
  for (const char* chain : {"none", "quantize:palette=auto"}) {
    make_base_clip(0.2);
    launch(std::string("demo --size 160 --background base.mkv --stats s.json --chain ") + chain);
    wait_for_frames(2);
    std::filesystem::rename("base.mkv", "moved.mkv");
    press("1 2 3 4");
    EXPECT_TRUE(viewer().says("The background is blurred instead"));
    ASSERT_TRUE(succeeded(quit()));
    EXPECT_THAT(Json::parse(read_file("s.json"))["chain"], testing::HasSubstr("background:fill=blur"));
  }
}

TEST_F(ViewerTest, WhatARunNeverReadOrChangedStaysAsSaved) {
  Settings saved{.source = "demo",
                 .chain = "threshold",
                 .mirror = true,
                 .window = {1000, 700},
                 .size = {320, 0},
                 .output = {.options = {.quality = 33}, .ending = ".gif"},
                 .panels = {.adapt = false}};
  save_settings(saved);
  cv::imwrite("p.png", as_mat(scene({64, 48}).view()));
  launch("p.png");
  ASSERT_TRUE(succeeded(quit()));
  saved.source = load_settings().source;
  EXPECT_THAT(saved.source, testing::EndsWith("p.png"));
  EXPECT_EQ(settings_text(load_settings()), settings_text(saved));
  launch("p.png --look crt");
  ASSERT_TRUE(succeeded(quit()));
  EXPECT_EQ(chain_text(restore_choices(load_settings()).chain()), chain_text(built_in_look("crt")));
  EXPECT_EQ(load_settings().output.options.quality, 33);
}

}  // namespace
}  // namespace halotone::test
