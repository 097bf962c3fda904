#include <opencv2/imgcodecs.hpp>

#include <tuple>

#include "app/base/json.hpp"
#include "app/files/looks.hpp"
#include "app/session/job.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;
using CommandTest = SandboxTest;

TEST_F(CommandTest, BadInputGetsOneMessageAndHarmsNothing) {
  cv::imwrite("in.png", as_mat(scene({8, 8}).view()));
  write_file("kept.mp4", "precious");
  const std::string input = read_file("in.png");
  const std::vector<std::tuple<std::string, int, std::string>> mistakes{
      {"--nope", 2, "--nope"},
      {"render demo", 2, "-o FILE"},
      {"render demo -o a.avi", 2, ".mp4"},
      {"render in.png kept.mp4", 2, "one SOURCE and -o FILE"},
      {"in.png -o a.png", 2, "halotone render SOURCE"},
      {"list", 2, "halotone list --help"},
      {"demo -k 65", 2, "0 to 64"},
      {"demo --chain blurr", 2, "no filter"},
      {"demo --palette nope", 2, "pico8"},
      {"demo --look nope", 2, "newsprint"},
      {"demo --block 64x32", 2, "2048 threads"},
      {"demo --look crt --chain none", 2, "excludes"},
      {"demo --frames 0", 2, "--frames"},
      {"demo --size 16385x2", 2, "16384"},
      {"demo --palette nes --colors 4", 2, "auto"},
      {"render demo --start 1 -o a.mp4", 2, "video file"},
      {"render demo --end x -o a.mp4", 2, "1:30"},
      {"-k 2 render demo -o a.mp4", 2, "first"},
      {"list palettes nes", 2, "list looks"},
      {"list looks nope", 2, "newsprint"},
      {"demo --cell 0", 2, "percentage"},
      {"demo --only me", 2, "person"},
      {"demo --background blurr", 2, "transparent"},
      {"demo --background gone.jpg", 1, "No such file"},
      {"list things", 2, "cameras"},
      {"gone.mp4", 1, "No such file"},
      {"7", 1, "no camera at /dev/video7"},
      {"demo", 1, "no display"},
      {"demo --palette gone.gpl", 1, "No such file"},
      {"render demo -o kept.mp4", 1, "--overwrite"},
      {"render demo -o no/a.mp4", 1, "folder does not exist"},
      {"render in.png -o ./in.png --overwrite", 1, "is an input"},
      {"render in.png -o a.png --stats in.png", 1, "is an input"},
      {"render in.png -o a.png --stats kept.mp4", 1, "exists"},
      {"palette in.png -o in.png --overwrite", 1, "is an input"}};
  for (const auto& [arguments, status, cause] : mistakes)
    EXPECT_TRUE(refused(halotone(words(arguments), {"DISPLAY="}), status, cause)) << arguments;
  EXPECT_TRUE(refused(halotone(words("render demo -o a.mp4 --backend cuda"), {"CUDA_VISIBLE_DEVICES="}), 1,
                      "--backend cpu"));
  EXPECT_EQ(files_in(), words("in.png kept.mp4"));
  EXPECT_EQ(read_file("kept.mp4"), "precious");
  EXPECT_EQ(read_file("in.png"), input);
}

TEST_F(CommandTest, WhatOnlyResemblesAFormatIsNotCalledDamaged) {
  // Three bytes a colour, among them what could start an MP3 frame.
  std::string colors;
  for (int i = 0; i < 16; ++i) colors += std::string("\xFF\xFB\x90\x00\x58\xF8\x7C\x7C\x7C\xBC\xBC\xBC", 12);
  write_file("nes.pal", colors);
  write_file("nes.bin", colors);
  EXPECT_TRUE(refused(halotone("render nes.pal -o a.png"), 1, "--palette"));
  EXPECT_TRUE(refused(halotone("render nes.bin -o a.png"), 1, "in a known format"));
}

TEST_F(CommandTest, LimitsAreRefusedUnderAMemoryCap) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start under a memory cap";
#endif
  // Decoded, each of these pictures is larger than the cap.
  cv::imwrite("wide.png", cv::Mat::zeros(6000, kMaxSide + 1, CV_8U));
  ffmpeg("-f lavfi -i color=s=16386x64:d=0.04 -c:v ffv1 wide.mkv");
  for (const char* name : {"huge.gpl", "huge.look"}) {
    write_file(name, "GIMP Palette\n");
    std::filesystem::resize_file(name, std::size_t{4} << 30);
  }
  for (const auto& [arguments, cause] : {std::pair{"wide.png", "16384"},
                                         {"wide.mkv", "16384"},
                                         {"demo --palette wide.png", "16384"},
                                         {"demo --chain multiply:mask=wide.png", "16384"},
                                         {"demo --palette huge.gpl", "1 MiB"},
                                         {"demo --look huge.look", "1 MiB"}}) {
    EXPECT_TRUE(refused(Process(words("prlimit --data=250000000") +
                                    program(words("render --backend cpu -o a.png") + words(arguments)),
                                {"OPENBLAS_NUM_THREADS=1"})
                            .wait(),
                        1, cause))
        << arguments;
  }
}

TEST_F(CommandTest, ShorthandsChangeOrAddTheirStage) {
  for (const auto& [arguments, chain] :
       {std::pair{"-k 5", "grayscale,blur:k=5,quantize:palette=gameboy"},
        {"--palette pico8", "grayscale:enabled=off,blur:k=3,quantize:palette=pico8"},
        {"--chain grayscale --palette mono -k 1", "grayscale,blur:k=1,quantize:palette=mono"},
        {"--chain none --cell 10% -k 2%", "blur:k=2%,pixelate:cell=10%"},
        {"--chain none --cell 6 --adapt", "levels,pixelate:cell=1.25%"},
        {"--chain quantize -k 2 --colors 3", "blur:k=2,quantize:palette=auto:colors=3"}}) {
    ASSERT_TRUE(succeeded(halotone(
        words("render demo --size 32 --frames 1 -o a.png --overwrite --stats s.json") + words(arguments))));
    EXPECT_EQ(Json::parse(read_file("s.json"))["chain"], chain);
  }
}

TEST_F(CommandTest, StatsNameThePasses) {
  ASSERT_TRUE(succeeded(
      halotone("render demo --size 64 --frames 7 --block 16x4 --backend cpu -o a.mkv --stats s.json")));
  const Json stats = Json::parse(read_file("s.json"));
  EXPECT_EQ(std::tuple(stats["backend"], stats["route"], stats["frames"], stats["dropped"], stats["block"]),
            std::tuple("cpu", "cpu", 7, 0, "16x4"));
  EXPECT_EQ(stats["passes"][0]["name"], "grayscale+blur+quantize");
  EXPECT_GT(stats["passes"][0]["median_us"], 0);
}

TEST_F(CommandTest, ListsInfoAndHelp) {
  EXPECT_THAT(halotone("list filters").out, HasSubstr("k=3"));
  EXPECT_THAT(halotone("list palettes").out, HasSubstr("zx-spectrum"));
  EXPECT_THAT(halotone("list looks").out, HasSubstr("poster"));
  EXPECT_EQ(chain_of(halotone("list looks poster").out), built_in_look("poster"));
  EXPECT_THAT(halotone("render --help").out, HasSubstr("--lossless"));
  const Outcome info = halotone({"info"}, {"DISPLAY="});
  EXPECT_TRUE(succeeded(info));
  EXPECT_THAT(info.out, testing::AllOf(HasSubstr("route"), HasSubstr("OpenCV"), HasSubstr("libx264"),
                                       HasSubstr("\nperson ")));
}

TEST_F(CommandTest, PalettePrintsConvertsAndExtracts) {
  write_file("cga", "123456");
  EXPECT_EQ(halotone("palette cga").out, "000000\n55FFFF\nFF55FF\nFFFFFF\n");
  ASSERT_TRUE(succeeded(halotone("palette ./cga -o a.gpl")));
  EXPECT_EQ(halotone("palette a.gpl").out, "123456\n");
  ffmpeg("-f lavfi -i color=black:16x16:d=4,format=bgr0,negate=enable='gt(t,3)' -c:v ffv1 two.mkv");
  EXPECT_EQ(halotone("palette two.mkv --colors 4").out, "000000\nFFFFFF\n") << "from the whole clip";
}

TEST_F(CommandTest, TheCopiedCommandSurvivesAShell) {
  const Job job{.source = std::filesystem::absolute("it's $(a) `b`.png"),
                .framing = {.mirror = true},
                .choices = {built_in_look("pico8")},
                .output = {.path = "out.png"}};
  const Image picture = scene({48, 32});
  cv::imwrite(job.source, as_mat(picture.view()));
  ASSERT_TRUE(succeeded(Process({"sh", "-c", built("") + render_command(job)}).wait()));
  cv::flip(as_mat(picture.view()), as_mat(picture.view()), 1);
  EXPECT_TRUE(
      same(to_image(cv::imread("out.png")).view(), run_on_cpu(job.choices.chain(), picture.view()).view()));
}

TEST_F(CommandTest, BenchChecksWhatItTimes) {
  ASSERT_TRUE(succeeded(halotone(words("bench --json b.json"), {"CUDA_VISIBLE_DEVICES="})));
  const Json rows = Json::parse(read_file("b.json"))["rows"];
  EXPECT_EQ(rows.size(), built_in_look_names().size());
  for (const Json& row : rows) EXPECT_EQ(row["exact"], true);
  EXPECT_TRUE(
      refused(halotone(words("bench --compare blur"), {"CUDA_VISIBLE_DEVICES="}), 1, "needs an NVIDIA GPU"));
}

}  // namespace
}  // namespace halotone::test
