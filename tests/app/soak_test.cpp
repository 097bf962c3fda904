// A long take under random changes. scripts/reliability runs it at full length.

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <fstream>

#include "app/files/looks.hpp"
#include "app/session/open_source.hpp"
#include "app/session/session.hpp"
#include "kernels/base/clock.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

struct Holdings {
  double megabytes;
  double card_megabytes;
  std::size_t threads;
  std::size_t descriptors;
};

/// Resident memory, after the allocator has returned what is merely cached. The card's figure is for all of
/// its programs, so nothing else may start or end on it meanwhile.
Holdings holdings(const std::optional<Gpu>& gpu) {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const double card =
      gpu ? 1.048576 *
                std::stod(
                    Process(words(fmt::format(
                                "nvidia-smi --id={} --query-gpu=memory.used --format=csv,noheader,nounits",
                                gpu->index)))
                        .wait()
                        .out)
          : 0;
  return {pages * 4096 / 1e6, card, files_in("/proc/self/task").size(), files_in("/proc/self/fd").size()};
}

class SoakTest : public BackendTest {
  Sandbox sandbox_;
};
HALOTONE_ON_BACKENDS(SoakTest, "cpu", "cuda");

void change_at_random(Session& session, cv::RNG& random) {
  const std::vector<std::string> looks = built_in_look_names();
  const int choice = random.uniform(0, 8);
  if (choice == 0) {
    session.open(random.uniform(0, 2) == 0 ? "demo" : "base.mp4", {});
    session.set_framing({.size = {random.uniform(40, 400), 0}, .crop = {.shape = {random.uniform(0, 3), 1}}});
  } else if (choice == 1) {
    session.player().set_paused(random.uniform(0, 3) == 0);
  } else if (choice == 2) {
    session.player().seek(random.uniform(0.0, 2.0));
  } else {
    const Chain chain = choice < 6
                            ? built_in_look(looks[random.uniform(0, static_cast<int>(looks.size()))])
                            : chain_of(fmt::format("blur:k={},quantize:palette={}", random.uniform(0, 65),
                                                   random_palette(random.uniform(1, 257))));
    session.set_choices({chain},
                        {.block = choice == 7 ? Block{random.uniform(8, 33), random.uniform(4, 33)} : Block(),
                         .fuse = choice % 2 == 0,
                         .native = choice == 3});
  }
}

TEST_P(SoakTest, RandomChangesLeakNothingAndLeaveOneFile) {
  const int seconds = short_or_long(4, GetParam() == "cuda" ? 240 : 600);
  // Left to adapt, glibc keeps megabytes at the top of each thread's heap, which malloc_trim does not return.
  mallopt(M_TRIM_THRESHOLD, 128 << 10);
  make_base_clip(2);
  ffmpeg("-i base.mkv -c:v libx264 -preset veryfast -g 15 base.mp4");
  const std::optional<Gpu> gpu = pipeline().backend().gpu();
  const Job job{.source = "demo", .framing = {.size = {320, 180}}, .output = {.path = "take.mp4"}};
  Session session(job, open_source(job.source, job.source_options), make_backend(gpu));
  const double begun = now();
  cv::RNG random(1);
  int changes = 0;
  const auto run_for = [&](double time) {
    for (const double end = now() + time; now() < end;) session.advance(0.01);
  };
  // Each count is taken in the same state, so that only a leak can make two differ.
  const auto stir_and_count = [&](double time) {
    for (const double end = now() + time; now() < end; ++changes) {
      change_at_random(session, random);
      run_for(0.05);
    }
    session.open("base.mp4", {});
    while (!session.opening().empty()) session.advance(0.01);
    session.set_framing({});
    session.player().set_paused(false);
    session.set_choices({chain_of("quantize:palette=auto:colors=2")},
                        {});  // Its thread starts at first need, and stays.
    run_for(0.3);
    session.set_choices({chain_of(kDefaultChain)}, {});
    run_for(job.fade + 0.3);  // Looks that are fading out still hold their palettes' tables.
    EXPECT_EQ(session.stats().decoder, gpu ? "nvdec" : "software");
    return holdings(gpu);
  };
  const Holdings early = stir_and_count(std::max(2.0, 0.1 * seconds));
  const Holdings late = stir_and_count(0.9 * seconds);
  const double length = now() - begun;
  ASSERT_TRUE(session.outputs().finish());
  fmt::print(
      "{} changes in {:.1f} s, file {:.1f} s. Early and late: {:.1f} and {:.1f} MB, {:.0f} and {:.0f} MB on "
      "the card, {} and {} threads, {} "
      "and {} descriptors.\n",
      changes, length, duration_of("take.mp4"), early.megabytes, late.megabytes, early.card_megabytes,
      late.card_megabytes, early.threads, late.threads, early.descriptors, late.descriptors);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They hold freed memory back.
  EXPECT_LT(late.megabytes, early.megabytes + 15);
#endif
  EXPECT_LT(late.card_megabytes, early.card_megabytes + 70) << "the pool grows 32 MiB at a time";
  EXPECT_EQ(late.threads, early.threads);
  EXPECT_EQ(late.descriptors, early.descriptors);
  EXPECT_NEAR(duration_of("take.mp4"), length, 0.5);
  EXPECT_EQ(ffmpeg("-xerror -i take.mp4 -fps_mode passthrough -enc_time_base 1/90000 -f null -"), "");
}

}  // namespace
}  // namespace halotone::test
