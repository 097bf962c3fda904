// Every filter and every variant of it on a GPU against the CPU, and on the CPU against the formulas.

#include <fmt/format.h>

#include <array>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/person/person.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/reference.hpp"

namespace halotone::test {
namespace {

// One pixel, primes, a pixel either side of a tile and of a strip, and pictures smaller than a kernel.
constexpr std::array<Size, 12> kSizes{{{1, 1},
                                       {2, 3},
                                       {1, 37},
                                       {41, 1},
                                       {7, 5},
                                       {31, 9},
                                       {33, 7},
                                       {63, 65},
                                       {127, 17},
                                       {128, 16},
                                       {129, 33},
                                       {263, 101}}};
constexpr std::array<Block, 11> kBlocks{
    {{}, {1, 1}, {3, 5}, {16, 16}, {33, 7}, {}, {32, 32}, {1024, 1}, {1, 1024}, {64, 4}, {8, 32}}};

class CatalogTest : public BackendTest {
 protected:
  void expect_same_as_cpu(const Chain& chain, const Image& picture, const PlanOptions& options) {
    EXPECT_TRUE(same(run(chain, picture, options, Continuity::Restart).view(),
                     run_on_cpu(chain, picture.view()).view()))
        << excerpt(chain_text(chain)) << " block " << to_text(options.block) << " fuse " << options.fuse
        << "\n"
        << chain_text(chain).substr(0, 400);
  }

  bool can_run(const Chain& chain, Size size, const PlanOptions& options) {
    try {
      pipeline().configure(chain, Layout{size, Format::Bgr}, options);
      return true;
    } catch (const UsageError&) {
      return false;
    }
  }
};
HALOTONE_ON_BACKENDS(CatalogTest, "cpu", "cuda");

TEST_P(CatalogTest, EveryVariantAtAwkwardSizesAndBlocks) {
  constexpr int kCases = 36;
  cv::RNG random(11);
  for (const Filter& filter : registry().filters()) {
    if (filter.name == "background" && !why_no_person().empty()) continue;
    for (const Variant& variant : filter.variants) {
      int ran = 0;
      for (std::size_t turn = 0; ran < kCases && turn < 1000; ++turn) {
        // The stage in turn reads gray or colour, and writes the display's format or an inner one.
        Chain chain = chain_of(random.uniform(0, 3) == 0 ? "grayscale" : "none");
        chain.push_back(random_stage(filter, random));
        chain.back().variant = variant.name;
        if (random.uniform(0, 2) == 0) chain.push_back(chain_of("tone").front());
        const Size size = kSizes[ran % kSizes.size()];
        const PlanOptions options{.block = kBlocks[turn % kBlocks.size()]};
        if (!can_run(chain, size, options)) continue;
        const Image picture = turn % 2 == 0 ? noise(size) : scene(size);
        if (GetParam() == "cuda") {
          expect_same_as_cpu(chain, picture, options);
        } else {
          EXPECT_TRUE(same(run(chain, picture, options, Continuity::Restart).view(),
                           by_the_formulas(chain, picture.view()).view()))
              << chain_text(chain).substr(0, 400);
        }
        ++ran;
      }
      const auto gpu = pipeline().backend().gpu();
      const bool too_old = variant.name == "tensor" && gpu && gpu->limits.architecture < 80;
      EXPECT_EQ(ran, too_old ? 0 : kCases) << filter.name << " " << variant.name;
      if (!gpu) break;  // The CPU has one way to run a filter.
    }
  }
}

TEST_P(CatalogTest, EveryBlurRadiusFusedAndNot) {
  const Image picture = noise({301, 147});
  const std::array<std::string, 4> chains{"grayscale,blur:k={},quantize", "blur:k={}:sigma=40",
                                          "blur:k={},quantize:palette=nes",
                                          "multiply,blur:k={},quantize:palette=pico8:dither=bayer4"};
  for (int k = 0; k <= 64; ++k) {
    for (int form = 0; form < 2; ++form) {
      const Chain chain = chain_of(fmt::format(fmt::runtime(chains[(k + 2 * form) % 4]), k));
      expect_same_as_cpu(chain, picture, {.fuse = true});
      expect_same_as_cpu(chain, picture, {.block = {16, 8}, .fuse = k % 3 != 0});
    }
  }
}

// Blocks take strips that end anywhere in a picture, and the blur's go up and down by turns.
TEST_P(CatalogTest, StripsEndAnywhere) {
  for (const Size size : {Size{2, 96}, Size{17, 33}, Size{130, 64}, Size{143, 31}, Size{257, 47}}) {
    const Image picture = noise(size);
    for (const int k : {8, 16, 32, 64}) {
      for (const char* form : {"grayscale,blur:k={}:sigma=100", "blur:k={}:sigma=100,quantize:palette=nes"})
        expect_same_as_cpu(chain_of(fmt::format(fmt::runtime(form), k)), picture, {.fuse = true});
    }
    for (int cell = 1; cell <= 5; ++cell) {
      expect_same_as_cpu(chain_of(fmt::format("pixelate:cell={},tone:gamma=2", cell)), picture,
                         {.fuse = true});
    }
  }
}

TEST_P(CatalogTest, RandomChainsFuseToTheSameBytes) {
  cv::RNG random(5);
  for (std::size_t turn = 0; turn < 120; ++turn) {
    Chain chain;
    for (int stages = random.uniform(1, 7); stages > 0; --stages) {
      const bool blur = random.uniform(0, 4) == 0;
      chain.push_back(random_stage(
          blur ? registry().find("blur")
               : registry().filters()[random.uniform(0, static_cast<int>(registry().filters().size()))].get(),
          random));
    }
    expect_same_as_cpu(chain, scene(kSizes[turn % kSizes.size()]),
                       {.block = turn % 3 == 0 ? Block{24, 5} : Block(), .fuse = true});
  }
}

TEST_P(CatalogTest, TheLongestChainRuns) {
  const std::string pair = "multiply:amount=0.1,tone:gamma=1.1:saturation=1.1";
  expect_same_as_cpu(chain_of(join(std::vector(kMaxStages / 2, pair), ",")), scene({67, 19}), {.fuse = true});
}

TEST_P(CatalogTest, LargeFrames) {
  for (const Size size : {Size{1919, 1079}, Size{kMaxSide, 3}, Size{3, kMaxSide}}) {
    const Image picture = scene(size);
    for (const char* chain :
         {"grayscale,blur:k=7,quantize", "blur:k=32,quantize:palette=pico8", "morphology:op=open:radius=2"}) {
      expect_same_as_cpu(chain_of(chain), picture, {.fuse = true});
    }
  }
  expect_same_as_cpu(chain_of("quantize:palette=pico8:dither=atkinson"), scene({333, 517}), {});
}

TEST_P(CatalogTest, StateSurvivesFusingAndFramesInFlight) {
  const Chain chain = chain_of("steady:tolerance=200,blur:k=2,steady:tolerance=20,quantize:palette=ega");
  const std::array frames{noise({141, 43}, 1), noise({141, 43}, 2), noise({141, 43}, 3), noise({141, 43}, 4)};
  Pipeline reference(make_cpu_backend());
  reference.configure(chain, frames[0].layout(), {});
  pipeline().configure(chain, frames[0].layout(), {.fuse = true});
  std::vector<Image> results;
  for (const Image& frame : frames) {
    if (results.size() >= Backend::kMaxInFlight) pipeline().backend().collect();
    results.emplace_back(reference.bgra_layout(), memory_for(pipeline().backend().gpu()));
    pipeline().backend().submit(frame.view(), {.pictures = {results.back().view()}}, Continuity::Next);
  }
  for (int i = 0; i < Backend::kMaxInFlight; ++i) EXPECT_EQ(pipeline().backend().collect().passes.size(), 1);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Image expected(reference.bgra_layout());
    reference.run(frames[i].view(), {.pictures = {expected.view()}});
    EXPECT_TRUE(same_picture(results[i].view(), expected.view())) << "frame " << i;
  }
}

TEST_P(CatalogTest, WhatComesBeforeCellsFusesIntoThem) {
  constexpr Size kSize{1031, 37};
  for (const char* before :
       {"levels:meter=scene,tone:gamma=1.3", "grayscale,steady:tolerance=40,multiply",
        "levels:meter=scene,tone:saturation=2:contrast=2,steady:mode=smooth:tolerance=30"}) {
    for (const char* cells :
         {"pixelate:cell=1", "pixelate:cell=3,steady", "pixelate:cell=4", "pixelate:cell=7",
          "pixelate:cell=17", "halftone:pitch=15", "hatch:size=2", "tube:pitch=6"}) {
      const Chain chain = chain_of(fmt::format("{},{}", before, cells));
      Pipeline reference(make_cpu_backend());
      reference.configure(chain, Layout{kSize, Format::Bgr}, {});
      pipeline().configure(chain, Layout{kSize, Format::Bgr}, {.fuse = true});
      const Image expected(reference.bgra_layout()), result(reference.bgra_layout());
      for (int number = 0; number < 3; ++number) {
        const Image frame = noise(kSize, number);
        const Continuity step = number == 0 ? Continuity::Restart : Continuity::Next;
        reference.run(frame.view(), {.pictures = {expected.view()}}, step);
        pipeline().run(frame.view(), {.pictures = {result.view()}}, step);
        ASSERT_TRUE(same_picture(result.view(), expected.view()))
            << before << "," << cells << ", frame " << number;
      }
    }
  }
}

}  // namespace
}  // namespace halotone::test
