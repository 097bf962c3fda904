// A user's kernel, right and wrong, on the GPU and with the host standing in for one. No mistake here ever
// reaches the unchecked build, and the tests hold the product to that.

#include <fmt/format.h>

#include "app/bench/study.hpp"
#include "app/files/kernel_files.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/kernel_call.hpp"
#include "tests/support/host_kernel.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

class KernelCheckTest : public BackendTest {
 protected:
  std::optional<Gpu> gpu() { return pipeline().backend().gpu(); }

  /// Saves the text as mine.cu, and tries it as the stage's.
  KernelReport attempt_kernel(const std::string& text, const std::string& stage_text,
                              Size picture = {45, 27}) {
    text_ = text;
    write_file("mine.cu", text);
    stage_ = chain_of(stage_text + (stage_text == "custom" ? ":file=mine.cu" : ":variant=mine.cu")).front();
    KernelReport report = try_kernel(stage_, {}, gpu() ? kernel_builder(gpu()) : host_kernel_builder(device_),
                                     [&] { return noise(picture); });
    if (report.may_run()) stage_ = with_kernel(stage_, report.built->kernel, Misfit::Refuse);
    return report;
  }

  KernelReport attempt_tile(const Edits& edits, Size picture = {45, 27}) {
    return attempt_kernel(edited_starter("blur-halo", edits), "blur:k=1", picture);
  }

  /// That the report names that mistake, on the line that holds `part`, and that the kernel may not run.
  void expect_stopped(const KernelReport& report, const std::string& title, const std::string& part) {
    EXPECT_THAT(report.trouble("mine.cu"),
                testing::StartsWith(fmt::format("mine.cu:{}: {}: thread (", line_with(text_, part), title)));
    EXPECT_FALSE(report.may_run());
  }

  /// The planner's answer for the loaded stage.
  std::string refusal(Size picture, Block block = {}) {
    return try_choose_variant({&stage_, {picture}, block, stage_.kernel.loaded->gpu()}).why_not;
  }

  Sandbox sandbox_;
  HostDevice device_;
  std::string text_;
  Stage stage_;
};
HALOTONE_ON_BACKENDS(KernelCheckTest, "cpu", "cuda");

TEST_P(KernelCheckTest, EveryStarterIsRight) {
  for (const auto& [starter, stage] : Edits{{"blur", "blur:k=4"},
                                            {"blur-halo", "blur:k=9%"},
                                            {"grayscale", "grayscale:gain=1.2"},
                                            {"threshold", "threshold"},
                                            {"morphology", "morphology:op=close"},
                                            {"multiply", "multiply:mask=scanlines"},
                                            {"quantize", "quantize:palette=nes"}}) {
    const KernelReport report = attempt_kernel(edited_starter(starter), stage);
    ASSERT_EQ(report.trouble(starter), "");
    if (!gpu()) continue;
    const Image picture = noise({301, 147});
    for (const Chain& chain :
         {Chain{stage_}, Chain{chain_of("grayscale").front(), stage_, chain_of("tone").front()}}) {
      EXPECT_TRUE(same(run(chain, picture, {.fuse = true}).view(), run_on_cpu(chain, picture.view()).view()))
          << starter;
      EXPECT_TRUE(std::ranges::any_of(pipeline().plan().passes,
                                      [](const Pass& pass) { return pass.variant->name == "mine.cu"; }));
    }
  }
}

TEST_P(KernelCheckTest, TheUsersOwnGetAndSetAreLeftAlone) {
  const std::string own =
      "struct Box { Color held; __device__ void set(Color& from) { held = from; from = 0; }\n"
      "  __device__ Color get() const { return held; } __device__ Color get(Rgb unused) const { return held; "
      "} };\n__global__";
  const Edits edits{
      {"__global__", own},
      {"const Rgb pixel = channels_of(in.get(x, y));",
       "Color color = in.get (x > 0 ? x : 0u, y); Box box; box.set(color);\n"
       "const Rgb pixel = channels_of((box.get() & box.get({1, 2, 3}) & box.get(Rgb{1, 2, 3})) + color);"}};
  EXPECT_EQ(attempt_kernel(edited_starter("threshold", edits), "threshold").trouble("mine.cu"), "");
}

TEST_P(KernelCheckTest, ATileWithNoHaloIsNamedAndMarked) {
  const KernelReport report =
      attempt_tile({{"threadIdx.x + k + dx, threadIdx.y + k + dy",
                     "k + clamped(threadIdx.x + dx, 0, blockDim.x - 1), threadIdx.y + k + dy"}},
                   {70, 20});
  EXPECT_THAT(report.trouble("mine.cu"), testing::StartsWith("mine.cu: missing halo: "));
  EXPECT_TRUE(report.may_run());
  ASSERT_NE(report.on_picture, nullptr);
  EXPECT_EQ(report.on_picture->tile, (Size{32, 8}));
  for (int x = 0; x < 70; ++x)
    EXPECT_EQ(report.on_picture->marks.view().row(9)[x] != 0, x % 32 == 0 || x % 32 == 31) << x;
  EXPECT_THAT(
      report.on_picture->text,
      testing::MatchesRegex(
          R"(100 of 1400 pixels are wrong. The first is \(0, 0\), from thread \(0, 0\) of block \(0, 0\): )"
          R"(it is [0-9a-fA-F]{6}, and should be [0-9a-fA-F]{6}\.)"));
}

TEST_P(KernelCheckTest, AHaloThatIsNeverLoadedIsNamed) {
  expect_stopped(attempt_tile({{"row = threadIdx.y; row < tile.height;",
                                "row = k + threadIdx.y; row < k + blockDim.y;"}}),
                 "missing halo", "tile.get");
  EXPECT_EQ(device_.unchecked_launches, 0);
}

TEST_P(KernelCheckTest, AHaloThatFailsOnlyForAKLargerThanTheBlockIsFound) {
  const KernelReport report =
      attempt_tile({{"column < tile.width;", "column < tile.width && column < 3 * blockDim.x;"}});
  expect_stopped(report, "missing halo", "tile.get");
  EXPECT_THAT(report.finding->setting, testing::StartsWith("k=33"));
}

TEST_P(KernelCheckTest, AMissingBarrierIsNamedWithBothLines) {
  const KernelReport report = attempt_tile({{"__syncthreads();", ""}});
  expect_stopped(report, "missing barrier", "tile.get");
  EXPECT_THAT(report.finding->detail,
              testing::HasSubstr(fmt::format("writes on line {}", line_with(text_, "tile.set"))));
  EXPECT_EQ(device_.unchecked_launches, 0);
}

TEST_P(KernelCheckTest, ARaceInAPlainSharedArrayShowsInRepeats) {
  const KernelReport report = attempt_kernel(
      edited_starter("threshold",
                     {{"block 32, 8", "block 32, 8 fixed"},
                      {"  if (!out.contains(x, y)) return;",
                       "  __shared__ Color rows[8][32];\n"
                       "  rows[7 - threadIdx.y][threadIdx.x] = in.get(min(x, in.width - 1), min(y ^ 7, "
                       "in.height - 1));\n"
                       "  if (!out.contains(x, y)) return;"},
                      {"channels_of(in.get(x, y))", "channels_of(rows[threadIdx.y][threadIdx.x])"}}),
      "threshold");
  EXPECT_THAT(report.trouble("mine.cu"), testing::StartsWith("mine.cu: missing barrier: "));
  EXPECT_THAT(diagnostics_text("mine.cu", report.diagnostics),
              testing::HasSubstr("warning: indices into a __shared__ array"));
}

TEST_P(KernelCheckTest, AnIndexOutOfBoundsIsReportedAndNeverMade) {
  const std::string bounds = "index out of bounds";
  const KernelReport past = attempt_tile({{"threadIdx.x + k + dx,", "threadIdx.x + k + dx + 1,"}});
  expect_stopped(past, bounds, "tile.get");
  EXPECT_THAT(past.finding->detail,
              testing::MatchesRegex(R"(thread \(31, .\) of block .* reads \(36, .*past a tile of 36x12)"));
  expect_stopped(attempt_tile({{"(blockDim.y + 2 * k) * 4", "(blockDim.y + 2 * k)"}}), bounds, "tile.set");
  expect_stopped(attempt_tile({{"mirrored(top + row - k, in.height)", "top + row * 100000"}}), bounds,
                 "in.get");
  expect_stopped(attempt_tile({{"if (!out.contains(x, y)) return;", ""}}), bounds, "out.set");
  expect_stopped(attempt_tile({{"weight.get(k + dx)", "weight.get(dx)"}}), bounds, "weight.get");
  EXPECT_EQ(device_.unchecked_launches, 0);
}

TEST_P(KernelCheckTest, PixelsThatNoThreadWritesAreCounted) {
  const KernelReport report = attempt_kernel(
      edited_starter("threshold", {{"divide_up(width, blockDim.x)", "max(1, width / blockDim.x)"}}),
      "threshold");
  EXPECT_THAT(report.trouble("mine.cu"),
              testing::StartsWith("mine.cu: pixels never written: no thread writes 265 of"));
  EXPECT_THAT(report.on_picture->text,
              testing::HasSubstr("(32, 0), in the tile of block (1, 0): it was never written"));
}

TEST_P(KernelCheckTest, AnIndexThatFailsOnlyAtOtherSettingsIsRefusedThere) {
  const KernelReport report =
      attempt_tile({{"out.set(x, y,", "out.set(x == 300 || k == 5 || blockDim.x == 64 ? -1 : x, y,"}});
  ASSERT_EQ(report.trouble("mine.cu"), "");
  const auto names_the_line =
      testing::StartsWith(fmt::format("mine.cu:{}: index out of bounds", line_with(text_, "out.set")));
  EXPECT_EQ(refusal({300, 9}), "");
  const int launches = device_.unchecked_launches;
  EXPECT_THAT(refusal({301, 9}), names_the_line);
  EXPECT_THAT(refusal({300, 9}, {64, 2}), names_the_line);
  stage_["k"] = 5.0;
  EXPECT_THAT(refusal({300, 9}), names_the_line);
  EXPECT_EQ(device_.unchecked_launches, launches);
  stage_["k"] = 64.0;
  stage_["sigma"] = 100.0;
  EXPECT_THAT(refusal({300, 9}, {1024, 1}), testing::HasSubstr("KiB of shared memory"));
}

TEST_P(KernelCheckTest, OneThatWouldTakeTooLongIsRefusedBeforeItRunsAtFullSize) {
  attempt_kernel(edited_starter(gpu() ? "blur" : "threshold"), gpu() ? "blur:k=64:sigma=100" : "threshold");
  device_.microseconds_a_thread = 1;
  EXPECT_THAT(refusal({7680, 4320}), testing::HasSubstr("would hold the GPU for about"));
  EXPECT_LT(device_.most_threads, 100000);
}

TEST_P(KernelCheckTest, OneThatCannotBeCheckedDoesNotRun) {
  const KernelReport report =
      attempt_tile({{"(blockDim.y + 2 * k) * 4", "(blockDim.y + 2 * k) * 4 + (k - 1) * 1000000"}});
  EXPECT_THAT(report.trouble("mine.cu"), testing::StartsWith("mine.cu: cannot be checked: its tile needs"));
  EXPECT_FALSE(report.may_run());
}

TEST_P(KernelCheckTest, AnEffectReadsPixelsSlidersTimeAndItsLastOutput) {
  attempt_kernel(
      "#pragma halotone slider int shift = 2 from -9 to 9\n#pragma halotone slider float Gain = 0.5 from 0 "
      "to 1\n"
      "__device__ Pixel effect(int x, int y, Inputs in, Params params) {\n"
      "  return {in.picture.get(x + params.shift, y - 1000000).r * params.Gain, in.last.get(x, y).g + 1.0f / "
      "255, in.time / 255};\n}\n",
      "custom");
  ASSERT_TRUE(stage_.kernel.loaded);
  stage_["shift"] = 1.0;
  const Image picture = picture_of({{0x020A00, 0x081400, 0xFEFF00}});
  if (!gpu()) {
    Rehearsal rehearsal({&stage_, picture.layout(), {32, 8}, {}});
    rehearsal.set_input(picture);
    rehearsal.run_unchecked();
    EXPECT_EQ(colors_of(rehearsal.output().view()), (Palette{0x040B00, 0x7F1500, 0x7FFF00}));
    return;
  }
  Frame frame = picture.view();
  frame.time = 7;
  const auto first_pixel = [&](Continuity step) { return run({stage_}, frame, {}, step).view().get(0, 0); };
  EXPECT_EQ(first_pixel(Continuity::Next), 0x040B07);
  EXPECT_EQ(first_pixel(Continuity::Next), 0x040C07);
  EXPECT_EQ(first_pixel(Continuity::Again), 0x040C07);
  EXPECT_EQ(first_pixel(Continuity::Next), 0x040D07);
  EXPECT_EQ(first_pixel(Continuity::Restart), 0x040B07);
}

using RaceTest = KernelCheckTest;
HALOTONE_ON_BACKENDS(RaceTest, "cuda");

TEST_P(RaceTest, ARivalStandsInEveryStudy) {
  attempt_tile({});
  for (const auto kind : {Study::Kind::Variants, Study::Kind::Blocks, Study::Kind::Radii}) {
    const Study study =
        run_study({kind, {stage_}}, scene({200, 120}).view(), *gpu(), [](const Study&) { return true; });
    EXPECT_EQ(study.trials.back().variant->name, "mine.cu");
    for (const Trial& trial : study.trials) {
      if (trial.variant->name != "mine.cu" || trial.block.threads() > kMaxBlockThreads) continue;
      EXPECT_TRUE(trial.measured.exact) << trial.refusal;
      EXPECT_GT(
          trial.measured.facts.registers * trial.measured.facts.shared_bytes * trial.measured.facts.occupancy,
          0);
    }
  }
}

TEST_P(RaceTest, BenchFailsOnlyForAWrongKernel) {
  const auto bench = [](const Edits& edits) {
    write_file("mine.cu", edited_starter("blur-halo", edits));
    return halotone("bench --size 320x200 --compare blur:k=2 --kernel mine.cu");
  };
  const Outcome right = bench({});
  EXPECT_EQ(right.status, 0) << right.err;
  EXPECT_THAT(right.out, testing::ContainsRegex("mine.cu .* equal"));
  const Outcome wrong = bench({{"(sum, 16)", "(sum + -32768, 16)"}});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.out, testing::ContainsRegex("mine.cu .* WRONG"));
  EXPECT_THAT(wrong.err, testing::HasSubstr("wrong result"));
  EXPECT_EQ(bench({{"__syncthreads();", ""}}).status, 1);
}

}  // namespace
}  // namespace halotone::test
