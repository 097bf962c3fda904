#include <algorithm>
#include <set>
#include <span>

#include "app/base/log.hpp"
#include "app/editing/editor.hpp"
#include "app/session/open_source.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class SessionTest : public SandboxTest {
 protected:
  Session& start(const Job& job, std::unique_ptr<Backend> backend = make_cpu_backend()) {
    session_ = std::make_unique<Session>(job, open_source(job.source, job.source_options), std::move(backend),
                                         Session::Hooks{.screen = [this](Layout layout) {
                                           screen_.reshape(layout);
                                           return Targets{.pictures = {screen_.view()}};
                                         }});
    await_picture();
    return *session_;
  }

  void await_picture() {
    EXPECT_TRUE(eventually([&] { return session_->advance(0.05); }));
  }

  void run_for(double seconds) {
    for (const double end = now() + seconds; now() < end;) session_->advance(0.01);
  }

  [[nodiscard]] ImageView screen() const { return screen_.view(); }
  void end() { session_.reset(); }

 private:
  Image screen_;
  std::unique_ptr<Session> session_;
};

Job small_demo(std::string_view chain, const Path& output = {}) {
  return {.source = "demo",
          .framing = {.size = {160, 90}},
          .choices = {chain_of(chain)},
          .output = {.path = output}};
}

TEST_F(SessionTest, SeeksStepsAndLoopsBetweenTheInAndOutPoints) {
  make_base_clip(2);
  Session& session = start({.source = "base.mkv"});
  Player& player = session.player();
  const auto shown_after = [&](const auto& move) {
    move();
    await_picture();
    return number_in(screen());
  };
  player.set_paused(true);
  EXPECT_EQ(shown_after([&] { player.seek(41.9 / 30); }), 41);
  EXPECT_EQ(shown_after([&] { player.step(1); }), 42);
  EXPECT_EQ(shown_after([&] { player.step(-1); }), 41);
  EXPECT_FALSE(session.advance(0.1)) << "a paused picture stays";
  // Each move goes on from the one before, though none has arrived yet.
  player.seek(8.0 / 30);
  player.step(1);
  player.step(1);
  player.mark_in();
  player.seek(15.5 / 30);
  player.step(-1);
  player.mark_out();
  ASSERT_TRUE(eventually([&] { return session.advance(0.05) && session.job().end; }));
  player.set_paused(false);
  std::set<int> seen;
  EXPECT_TRUE(eventually([&] {
    if (session.advance(0.05)) seen.insert(number_in(screen()));
    return seen.size() == 5;
  }));
  EXPECT_EQ(seen, (std::set{10, 11, 12, 13, 14}));
  EXPECT_NEAR(session.job().start.value_or(0), 10.0 / 30, kTimeSlack);
  EXPECT_NEAR(session.job().end.value_or(0), 15.0 / 30, kTimeSlack);

  player.set_paused(true);
  player.seek(20.5 / 30);
  ASSERT_TRUE(eventually([&] { return session.advance(0.05) && session.job().end; }));
  EXPECT_NEAR(*session.job().end, 21.0 / 30, kTimeSlack) << "a seek past the out point moves it";
}

TEST_F(SessionTest, APausedClipIsCroppedAndSizedWhereItStands) {
  make_base_clip(1);
  Session& session = start({.source = "base.mkv"});
  session.player().set_paused(true);
  const Image whole = converted(screen(), Format::Bgr);
  session.set_framing({.crop = {.rect = {10, 20, {40, 30}}}});
  ASSERT_TRUE(session.advance());
  EXPECT_TRUE(same(screen(), to_image(as_mat(whole.view())(cv::Rect(10, 20, 40, 30))).view()));
  EXPECT_THAT([&] { session.set_framing({.crop = {.rect = {130, 0, {40, 30}}}}); }, fails_with("160x120"));
  session.set_framing({.size = {50, 0}, .crop = {.shape = {1, 2}}});
  session.player().step(1);
  await_picture();
  EXPECT_EQ(screen().size(), (Size{50, 100}));
  EXPECT_THAT(render_command(session.job()), testing::HasSubstr("--crop 1:2 --size 50"));
}

TEST_F(SessionTest, AStillIsFilteredOnlyWhenSomethingChanges) {
  ffmpeg("-f lavfi -i testsrc2=64x48 -frames:v 1 still.png");
  Session& session = start({.source = "still.png"});
  EXPECT_FALSE(session.advance(0.2));
  session.set_choices({chain_of("blur")}, {});
  EXPECT_TRUE(session.advance());
  EXPECT_FALSE(session.advance(0.2));
  EXPECT_EQ(session.stats().frames, 1);
  session.outputs().start_file({.path = "take.mkv"}, session.player().info());
  EXPECT_TRUE(eventually([&] { return session.advance(0.05) && session.stats().frames > 5; }))
      << "a recording needs frames";
}

TEST_F(SessionTest, OpensInTheBackgroundAndKeepsTheOldSourceIfThatFails) {
  make_base_clip(0.2);
  Session& session = start(small_demo("none"));
  const auto label_after_opening = [&](const Words& names) {
    for (const std::string& name : names) session.open(name, {});
    EXPECT_EQ(session.opening(), names.back());
    EXPECT_TRUE(eventually([&] { return session.advance(0.05) && session.opening().empty(); }));
    return session.player().info().label;
  };
  EXPECT_EQ(label_after_opening({"base.mkv", "gone.mp4"}), "Demo");
  EXPECT_THAT(log::latest().back().text, testing::HasSubstr("gone.mp4"));
  EXPECT_EQ(label_after_opening({"gone.mp4", "base.mkv"}), "base.mkv");
}

TEST_F(SessionTest, ChangesShowOnAPausedFrameAndADragUndoesAsOne) {
  Session& session = start(small_demo("blur:k=0"));
  session.player().set_paused(true);
  Editor editor(session);
  for (const double k : {2, 5, 9}) {
    editor.begin();
    editor.chain[0]["k"] = k;
    editor.commit(k != 9);
  }
  ASSERT_TRUE(session.advance());
  EXPECT_TRUE(
      same(screen(), run_on_cpu(chain_of("blur:k=9"), unpacked(session.frame()->framed).view()).view()));

  editor.begin();
  editor.plan.block = {64, 64};
  editor.commit(false);
  EXPECT_THAT(editor.refusal(), testing::HasSubstr("4096 threads"));
  EXPECT_TRUE(session.plan_options().block.automatic());

  editor.undo();
  EXPECT_EQ(chain_text(session.chain()), "blur:k=0");
  EXPECT_FALSE(editor.can_undo());
  editor.redo();
  EXPECT_EQ(chain_text(session.chain()), "blur:k=9");
}

TEST_F(SessionTest, WarnsOnlyWhenGrayscaleCostsAPaletteItsColors) {
  for (const auto& [text, drained] : {std::pair{"grayscale,quantize:palette=pico8", true},
                                      {"grayscale,quantize:palette=cga", true},
                                      {"grayscale,quantize", false},
                                      {"grayscale:enabled=off,quantize:palette=pico8", false},
                                      {"grayscale,quantize:palette=pico8:match=luma", false}}) {
    Chain chain = chain_of(text);
    EXPECT_EQ(draining_grayscale(chain, 1) != nullptr, drained) << text;
  }
}

TEST_F(SessionTest, KnowsWhereTheSharedBlockShapeActs) {
  for (const auto& [text, acts] : {std::pair{"blur", true},
                                   {"none", true},
                                   {"blur:block=8x8", false},
                                   {"quantize:dither=atkinson", false},
                                   {"tone,quantize:dither=atkinson", true}}) {
    const Chain chain = chain_of(text);
    const Plan plan = make_plan(chain, {{64, 64}, Format::Bgr}, {}, GpuLimits{90, 132, 227 << 10});
    EXPECT_EQ(heeds_shared_block(plan, chain), acts) << text;
  }
}

TEST_F(SessionTest, HoldsAnAutomaticPaletteAndFollowsAPaletteFile) {
  write_file("inks.hex", "102030");
  Session& session = start(small_demo("quantize:palette=auto,quantize:palette=inks.hex"));
  const Palette held = session.chain()[0].palette()->colors;
  EXPECT_EQ(held.size(), 16);
  write_file("inks.hex", "half writ");
  run_for(0.4);
  EXPECT_EQ(screen().get(0, 0), 0x102030);
  write_file("inks.hex", "405060");
  EXPECT_TRUE(eventually([&] { return session.advance(0.05) && screen().get(0, 0) == 0x405060; }));
  EXPECT_EQ(session.chain()[0].palette()->colors, held);
}

TEST_F(SessionTest, ATakeSurvivesNewSourcesSizesChainsAndAPause) {
  make_base_clip(1);
  Session& session = start(small_demo("none", "take.mp4"));
  const double begun = session.player().due();
  session.play(open_source("base.mkv"), {});
  session.set_framing({.size = {33, 77}});
  run_for(0.4);
  session.set_choices({chain_of("pixelate,quantize:palette=ff0000")}, {.native = true});
  session.player().set_paused(true);
  run_for(1.2);
  const double length = now() - begun;
  ASSERT_TRUE(session.outputs().finish());
  const Movie movie = decode("take.mp4");
  EXPECT_NEAR(duration_of("take.mp4"), length, 0.5);
  EXPECT_EQ(movie.frames.back().layout().size, (Size{160, 90}));
  EXPECT_LE(color_distance(movie.frames.back().view().get(80, 45), 0xFF0000), 4);
  EXPECT_LE(color_distance(movie.frames.back().view().get(4, 45), 0), 4)
      << "bars beside the narrower picture";
}

TEST_F(SessionTest, AGifFollowsAPaletteThatChangesAndChangesBack) {
  Session& session = start(small_demo("quantize:palette=112233", "take.gif"));
  session.set_fade(0);
  for (const char* chain : {"quantize:palette=445566", "quantize:palette=112233"}) {
    run_for(0.3);
    session.set_choices({chain_of(chain)}, {});
  }
  run_for(0.3);
  ASSERT_TRUE(session.outputs().finish());
  Palette colors;
  for (const Image& frame : decode("take.gif").frames) colors.push_back(frame.view().get(5, 5));
  colors.erase(std::unique(colors.begin(), colors.end()), colors.end());
  EXPECT_EQ(colors, (Palette{0x112233, 0x445566, 0x112233}));
}

/// The CPU backend, until it throws as a GPU that has faulted does. A real fault is no use in a test suite:
/// it can break interop for other processes on the card.
class FaultingBackend final : public Backend {
 public:
  [[nodiscard]] std::optional<Gpu> gpu() const override { return std::nullopt; }
  void load(std::shared_ptr<const Plan> plan) override { cpu_->load(std::move(plan)); }
  [[nodiscard]] int allocations() const override { return cpu_->allocations(); }
  void use_stream(void* stream) override { cpu_->use_stream(stream); }
  void enqueue(const Frame& frame, const Target& target, Continuity step) override {
    cpu_->enqueue(frame, target, step);
  }
  Timings collect() override { return cpu_->collect(); }
  Palette cluster(std::span<const Color> samples, int count) override {
    return cpu_->cluster(samples, count);
  }
  void submit(const Frame& frame, const Targets& targets, Continuity step) override {
    if (++frames_ > 10) throw Error("CUDA failed");
    cpu_->submit(frame, targets, step);
  }

 private:
  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
  int frames_ = 0;
};

TEST_F(SessionTest, ABackendErrorStillClosesTheTake) {
  start(small_demo("blur", "take.mp4"), std::make_unique<FaultingBackend>());
  EXPECT_THAT([&] { run_for(30); }, fails_with("CUDA failed"));
  end();
  EXPECT_GE(times_of("take.mp4").size(), 5);
  EXPECT_EQ(read_file("take.mp4").find("moof"), std::string::npos) << "it was finished as an ordinary MP4";
}

}  // namespace
}  // namespace halotone::test
