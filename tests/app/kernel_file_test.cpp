// Kernel files short of running them: pragmas, NVRTC, chain text, leave, reloading, and faked faults.

#include "kernels/chain/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "app/bench/recorded.hpp"
#include "app/bench/variant_source.hpp"
#include "app/editing/kernel_watcher.hpp"
#include "app/files/kernel_files.hpp"
#include "app/files/looks.hpp"
#include "app/session/open_source.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/custom/formula.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/host_kernel.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using KernelFileTest = SandboxTest;

TEST(FormulaTest, CountsAsCDoes) {
  EXPECT_THAT(evaluate("2 + 3 * (k - 1) - 7 / 2 % 2, -k", {{"k", 5}}), testing::ElementsAre(13, -5));
  EXPECT_THAT(evaluate("round_up(33,32)*sizeof(Color),divide_up(9, min(4, max(1, 8)))", {}),
              testing::ElementsAre(256, 3));
  for (const auto& [formula, cause] : Edits{{"1 / (2 - 2)", "zero"},
                                            {"65536 * 65536", "too large"},
                                            {"TILE", "'TILE' is not known"},
                                            {"(1", "')' is missing"},
                                            {"1 2", "cannot follow"},
                                            {std::string(9999, '('), "too long"}})
    EXPECT_THAT([&text = formula] { evaluate(text, {}); }, fails_with(cause));
}

TEST(DeclarationTest, ReadsPragmasAsPeopleTypeThem) {
  const Declaration rival = read_declaration("a.cu",
                                             "/* #pragma halotone block 1, 1\r\n*/ // #pragma halotone "
                                             "shared 1\r\n  #  pragma\thalotone rival  blur // mine\r\n"
                                             "#pragma halotone block 16x4 fixed\r\n#pragma halotone grid("
                                             "divide_up(width, 4 * blockDim.x)), \\\r\n  height\r\n");
  EXPECT_TRUE(rival.fixed_block);
  EXPECT_EQ(rival.rival_line, 3);
  EXPECT_EQ(rival.shape({100, 7}, rival.block, 3).grid, (Size{2, 7}));
  EXPECT_EQ(rival.tile({100, 7}, rival.block, 3), (Size{64, 1}));
  const Slider slider =
      read_declaration("a.cu", "#pragma halotone slider float Glow=.50f from - 1 to 1.5 \"a // b\"\neffect")
          .sliders.at(0);
  EXPECT_EQ(fmt::format("{} {} {} {} {}", slider.key, slider.initial, slider.low, slider.high, slider.help),
            "glow 0.5 -1 1.5 a // b");
}

TEST(DeclarationTest, ABadPragmaIsNamedWithItsLine) {
  for (const auto& [pragma, cause] : Edits{
           {"slider float block = 1 from 0 to 2", "every stage has"},
           {"slider int n = 1.5 from 0 to 2", "'1.5' is not a whole"},
           {"slider float n = nan from 0 to 2", "'nan' is not a"},
           {"slider float n = 3 from 0 to 2", "a slider runs from"},
           {"slider float a;b = 1 from 0 to 2", "'a;b' cannot be a name"},
           {"rival tone", "'tone' takes no rival"},
           {"block 64, 64", "write a block of at most 1024"},
           {"shared 4", "only a rival"},
           {"grid width * 999, height\n#pragma halotone rival blur", "it comes to 1918080 by 1080 blocks"}}) {
    EXPECT_THAT([&line = pragma] { read_declaration("a.cu", "effect\n#pragma halotone " + line); },
                fails_with("a.cu:2: error: " + cause));
  }
}

TEST_F(KernelFileTest, NvrtcCompilesEveryStarterAndExample) {
  if (!why_no_compiler().empty()) GTEST_SKIP() << why_no_compiler();
  for (const std::string& name : starter_names()) {
    const Declaration declaration = read_declaration(name, starter_text(name, "mine.cu"));
    const CompiledKernel compiled = compile_kernel(declaration, 75, KernelBuild::Unchecked);
    EXPECT_GT(compiled.registers, 0) << name;
    EXPECT_EQ(diagnostics_text(name, compiled.warnings), "");
  }
  const Declaration tile = read_declaration("a.cu", edited_starter("blur-halo"));
  EXPECT_GT(compile_kernel(tile, 75, KernelBuild::Checked).code.size(),
            compile_kernel(tile, 75, KernelBuild::Unchecked).code.size());
  // A card that is newer than NVRTC gets PTX.
  EXPECT_THAT(compile_kernel(tile, 990, KernelBuild::Unchecked).code, testing::HasSubstr(".entry"));
  EXPECT_EQ(compile_kernel(tile, 990, KernelBuild::Checked).most_registers, kCheckedRegisters);
}

TEST_F(KernelFileTest, CheckPrintsFactsOrErrorsWithTheirLines) {
  ASSERT_TRUE(succeeded(halotone("kernel new blur-halo -o a.cu")));
  EXPECT_TRUE(refused(halotone("kernel new effect -o a.cu"), 1, "--overwrite"));
  EXPECT_TRUE(refused(halotone("kernel new tone -o b.cu"), 2, "effect, blur, grayscale"));
  if (!why_no_compiler().empty()) {
    EXPECT_TRUE(refused(halotone("kernel check a.cu"), 1, "NVRTC"));
    return;
  }
  EXPECT_THAT(halotone("kernel check a.cu").out,
              testing::ContainsRegex("registers +[1-9][0-9] a thread.*shared memory +2128 bytes"));
  const auto expect_error = [](const std::string& text, const std::string& part, const std::string& cause) {
    write_file("my (1).cu", "\xEF\xBB\xBF" + text);
    const Outcome outcome = halotone(Words{"kernel", "check", "my (1).cu"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                testing::StartsWith(fmt::format("my (1).cu:{}: error: ", line_with(text, part))));
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
  };
  expect_error(edited_starter("effect", {{"params.speed", "params.sped"}}), "sped", "\"sped\"");
  expect_error(edited_starter("blur", {{"int k,", "long k,"}}), "rival blur",
               "write it as: __global__ void blur(Picture in");
  expect_error(edited_starter("blur-halo", {{"Tile<Color>", "Tile<void>"}}), "Tile<", "void");
}

TEST_F(KernelFileTest, ChainTextNamesFilesWithoutReadingThem) {
  const std::string here = std::filesystem::current_path();
  const Chain chain = chain_of("custom:Glow=2:file=\"a:b.cu\",blur:k=1:variant=Mine.CU");
  const std::string text = chain_text(chain);
  EXPECT_EQ(text, fmt::format("custom:file=\"{0}/a:b.cu\":glow=2,blur:k=1:variant={0}/Mine.CU", here));
  EXPECT_EQ(chain_of(text), chain);
  const Image picture = noise({20, 10});
  EXPECT_TRUE(same(run_on_cpu(chain, picture.view()).view(),
                   run_on_cpu(chain_of("blur:k=1"), picture.view()).view()));
  EXPECT_EQ(make_plan(chain, picture.layout(), {}, kRecordedLimits).passes.back().variant->name, "tensor");
  EXPECT_THAT([] { chain_of("custom:glow=2"); }, fails_with("custom needs a file"));

  save_look("looks/a.look", chain);
  EXPECT_EQ(read_file("looks/a.look"),
            "# halotone look 2\ncustom:file=\"./../a:b.cu\":glow=2\nblur:k=1:sigma=0\n");
  EXPECT_EQ(load_look("looks/a.look").front(), chain.front());
}

TEST_F(KernelFileTest, ALookRunsAKernelOnlyWithLeave) {
  write_starter("blur", "a.cu", false);
  write_starter("effect", "e.cu", false);
  write_file("a.look", "blur:variant=a.cu");
  write_file("off.look", "custom:file=missing.cu:enabled=off");
  const std::string render = "render demo --size 32 --frames 1 --backend cpu --overwrite -o a.png ";
  EXPECT_TRUE(refused(halotone(render + "--look a.look"), 2, "--allow-kernels"));
  EXPECT_TRUE(refused(halotone("render demo --frames 1 -o folder/ --look a.look"), 2, "--allow-kernels"));
  EXPECT_TRUE(refused(halotone(render + "--chain custom:file=e.cu"), 1, "needs an NVIDIA GPU"));
  EXPECT_TRUE(refused(halotone(render + "--chain threshold:variant=a.cu"), 2, "a.cu is a rival to blur"));
  EXPECT_FALSE(std::filesystem::exists("a.png"));
  for (const char* allowed :
       {"--look a.look --allow-kernels", "--chain blur:variant=a.cu", "--look off.look"})
    EXPECT_EQ(halotone(render + allowed).status, 0) << allowed;
}

class KernelWatcherTest : public SandboxTest {
 protected:
  void start(const std::string& chain, bool allowed) {
    const Job job{.source = "demo",
                  .framing = {.size = {48, 27}},
                  .choices = {chain_of(chain)},
                  .allow_kernels = allowed};
    session_ = std::make_unique<Session>(job, open_source(job.source), make_cpu_backend());
    watcher_ = std::make_unique<KernelWatcher>(*session_, host_kernel_builder(device_));
    EXPECT_TRUE(eventually([&] { return session_->advance(0.05); }));
  }

  const Stage& stage() { return session_->chain().front(); }
  const KernelWatcher::File& file() { return watcher_->file(stage().kernel.path); }

  /// Waits until that version has been judged.
  void save(const std::string& text) {
    const int versions = file().versions;
    save_document("mine.cu", text);
    EXPECT_TRUE(eventually([&] {
      watcher_->poll();
      return file().versions > versions;
    }));
  }

  HostDevice device_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<KernelWatcher> watcher_;
};

TEST_F(KernelWatcherTest, TheLastGoodVersionRunsUntilThereIsAnother) {
  start("threshold:level=9:variant=mine.cu", true);
  save(edited_starter("threshold"));
  const auto first = stage().kernel.loaded;
  ASSERT_NE(first, nullptr);
  save(edited_starter("threshold", {{"pixel.r <", "pixel.r <="}}));
  EXPECT_NE(stage().kernel.loaded, first) << "one that is only wrong runs, so that it can be seen";
  for (const std::string& bad :
       {edited_starter("threshold", {{"return;", "return"}}),
        edited_starter("threshold", {{"get(x,", "get(x + 1,"}}), edited_starter("effect"), std::string()}) {
    save(bad);
    EXPECT_NE(file().report->trouble("mine.cu"), "");
    EXPECT_EQ(stage().kernel.loaded, first);
  }
  save(edited_starter("threshold") + "// Again.\n");
  EXPECT_NE(stage().kernel.loaded, first);
  EXPECT_EQ(stage().integer("level"), 9);
}

TEST_F(KernelWatcherTest, NothingIsBuiltUntilLeaveIsGiven) {
  write_starter("threshold", "mine.cu", false);
  start("threshold:variant=mine.cu", false);
  watcher_->poll();
  EXPECT_FALSE(file().busy);
  watcher_->set_leave(stage().kernel.path, false);
  watcher_->poll();
  EXPECT_FALSE(file().busy);
  EXPECT_EQ(device_.builds, 0);
  watcher_->set_leave(stage().kernel.path, true);
  watcher_->poll();
  EXPECT_TRUE(file().busy);
}

TEST_F(KernelWatcherTest, SlidersKeepTheirValuesFromVersionToVersion) {
  start("custom:file=mine.cu:enabled=off:height=50:speed=3:gone=1", true);
  save(edited_starter("effect"));
  EXPECT_THAT(chain_text({stage()}), testing::EndsWith("mine.cu:height=50:enabled=off"));
  save(edited_starter("effect", {{"0 to 60", "0 to 40"}, {"speed = 3", "speed = 4"}}));
  EXPECT_EQ(stage().real("height"), 40);
  EXPECT_EQ(stage().real("speed"), 4);
  for (const auto& [values, cause] :
       Edits{{"hight=1", "no slider 'hight'. It has height, speed"}, {"height=41", "0 to 40"}}) {
    const Stage typed = chain_of("custom:file=mine.cu:" + values).front();
    EXPECT_THAT([&] { with_kernel(typed, stage().kernel.loaded, Misfit::Refuse); }, fails_with(cause));
  }
}

/// The CPU's backend, which after some frames fails as CUDA does after a fault, or never returns.
class DoomedBackend final : public Backend {
 public:
  static constexpr int kGoodFrames = 6;

  explicit DoomedBackend(bool hangs) : hangs_(hangs) {}
  [[nodiscard]] std::optional<Gpu> gpu() const override { return std::nullopt; }
  void load(std::shared_ptr<const Plan> plan) override { cpu_->load(std::move(plan)); }
  [[nodiscard]] int allocations() const override { return cpu_->allocations(); }
  void use_stream(void* stream) override { cpu_->use_stream(stream); }
  void enqueue(const Frame& frame, const Target& target, Continuity step) override {
    cpu_->enqueue(frame, target, step);
  }
  void submit(const Frame& frame, const Targets& targets, Continuity step) override {
    cpu_->submit(frame, targets, step);
  }
  Palette cluster(std::span<const Color> samples, int count) override {
    return cpu_->cluster(samples, count);
  }

  Timings collect() override {
    if (++frames_ <= kGoodFrames) return cpu_->collect();
    if (hangs_) sleep_seconds(1000);
    throw Error("an illegal memory access was encountered");
  }

 private:
  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
  bool hangs_;
  int frames_ = 0;
};

/// Records a take, with a kernel in the chain, until the backend fails.
void record_until_doomed(const Path& take, bool hangs) {
  const auto kernel = std::make_shared<UserKernel>(read_declaration("a.cu", edited_starter("threshold")),
                                                   nullptr, GpuLimits());
  const Job job{
      .source = "demo",
      .framing = {.size = {64, 36}},
      .choices = {{with_kernel(chain_of("threshold:variant=a.cu").front(), kernel, Misfit::Refuse)}},
      .output = {.path = take}};
  Session session(job, open_source(job.source), std::make_unique<DoomedBackend>(hangs));
  for (;;) session.advance(0.05);
}

void expect_whole_gif(const std::string& take) {
  EXPECT_TRUE(read_file(take).ends_with(';')) << "it has no trailer";
  EXPECT_GE(decode(take).frames.size(), 2);
}

TEST_F(KernelFileTest, ATakeIsFinishedWholeAfterAFault) {
  EXPECT_THAT([] { record_until_doomed("take.gif", false); }, fails_with("illegal memory access"));
  expect_whole_gif("take.gif");
}

TEST(KernelHangTest, ATakeIsFinishedWholeAndTheProgramEnds) {
  // The child runs this test afresh, and must write in its parent's folder.
  constexpr const char* kTake = "HALOTONE_TEST_TAKE";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  std::optional<Sandbox> sandbox;
  if (std::getenv(kTake) == nullptr) {
    sandbox.emplace();
    setenv(kTake, std::filesystem::absolute("take.gif").c_str(), 1);
  }
  EXPECT_EXIT(record_until_doomed(std::getenv(kTake), true), testing::ExitedWithCode(1), "cannot be stopped");
  unsetenv(kTake);
  expect_whole_gif("take.gif");
}

TEST(LabTest, EveryVariantShowsItsOwnSourceWithMarkedLines) {
  for (const Filter& filter : registry().filters()) {
    for (const Variant& variant : filter.variants) {
      if (variant.launcher.name.empty()) continue;
      const std::optional<VariantSource> source = variant_source(variant);
      ASSERT_TRUE(source) << filter.name << " " << variant.name;
      EXPECT_TRUE(!source->marked.empty() || filter.lesson.empty())
          << variant.launcher.name << ": bring its note in variant_source.cpp up to date";
    }
  }
  const std::vector<Variant>& variants = registry().find("morphology").variants;
  for (const auto& [name, ways] :
       {std::pair{"colliding-pitch", 32}, {"padded-pitch", 1}, {"shared-planar", 1}})
    EXPECT_EQ(variant_source(*std::ranges::find(variants, name, &Variant::name))->shared->conflict_ways(),
              ways);
  EXPECT_EQ((SharedAccess{.stride = 144, .words = 4}.conflict_ways()), 1);
  EXPECT_EQ((SharedAccess{.stride = 128, .words = 4}.conflict_ways()), 8);
  for (const auto& [filter, name] : {std::pair{"blur", "packed"},
                                     {"blur", "tensor"},
                                     {"morphology", "vectorized"},
                                     {"pixelate", "strips"},
                                     {"quantize", "wavefront"}}) {
    const auto source =
        variant_source(*std::ranges::find(registry().find(filter).variants, name, &Variant::name));
    EXPECT_TRUE(source->shared && !source->marked.empty()) << name;
  }
}

TEST(LabTest, EveryLessonHasARecordingOfAllItsVariants) {
  for (const Rival& rival : rivals()) {
    const Study study = recorded_study(rival.filter, Study::Kind::Variants);
    EXPECT_THAT(study.gpu.name, testing::StartsWith("NVIDIA"));
    EXPECT_EQ(study.trials.size(), registry().find(rival.filter).variants.size())
        << "Run scripts/record-studies.";
    EXPECT_GT(study.best()->footprint.tile.area(), 0);
  }
}

TEST(LabTest, TheLessonsHaloTileIsTheOneThatIsTested) {
  const std::string answer = edited_starter("blur-halo");
  EXPECT_THAT(read_file(HALOTONE_SOURCE_DIR "/docs/kernels.md"),
              testing::HasSubstr(answer.substr(answer.find("#pragma"))));
}

}  // namespace
}  // namespace halotone::test
