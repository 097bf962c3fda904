#include <gmock/gmock.h>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr GpuLimits kAmpere{.architecture = 86, .multiprocessors = 28, .max_shared_bytes = 99 * 1024};
constexpr GpuLimits kTuring{.architecture = 75, .multiprocessors = 14, .max_shared_bytes = 64 * 1024};

std::string passes(std::string_view chain, const PlanOptions& options, GpuLimits gpu = kAmpere,
                   Size size = {3840, 2160}) {
  return join(make_plan(chain_of(chain), Layout{size, Format::Bgr}, options, gpu).passes, " ",
              [](const Pass& pass) { return pass.name + "/" + std::string(pass.variant->name); });
}

TEST(PlanTest, FusesAroundABlurAndAlongPerPixelRuns) {
  EXPECT_EQ(passes(kDefaultChain, {}), "grayscale/vectorized blur/tensor quantize/indexed");
  EXPECT_EQ(passes(kDefaultChain, {.fuse = true}), "grayscale+blur+quantize/tensor");
  EXPECT_EQ(passes("tone,steady,threshold,multiply", {.fuse = true}),
            "tone+steady+threshold+multiply/vectorized");
  EXPECT_EQ(passes("blur,tone,blur", {.fuse = true}), "blur+tone/tensor blur/tensor");
  EXPECT_EQ(passes("tone,pixelate,steady,quantize", {.fuse = true}),
            "tone+pixelate+steady+quantize+enlarge/strips");
  EXPECT_EQ(passes("tone,steady,halftone", {.fuse = true}), "tone+steady+pixelate/strips halftone/cells");
  EXPECT_EQ(passes("tone,outline:lines=single", {.fuse = true}), "tone/vectorized outline/cells")
      << "it draws over the whole picture";
  EXPECT_EQ(passes("tone,halftone", {.block = {8, 8}, .fuse = true}), "tone/vectorized halftone/cells");
  EXPECT_EQ(passes("pixelate,steady,quantize", {.block = {8, 8}, .fuse = true}),
            "pixelate/vectorized steady+quantize/vectorized enlarge/vectorized");
  EXPECT_EQ(passes("pixelate,tone", {.fuse = true, .scale = 2}), "pixelate+tone/strips enlarge/vectorized");
  EXPECT_EQ(passes("blur:enabled=off", {.fuse = true}), "copy/vectorized");
}

TEST(PlanTest, KeepsApartWhatWasSetByHand) {
  EXPECT_EQ(passes("grayscale:variant=strided,blur", {.fuse = true}), "grayscale/strided blur/tensor");
  EXPECT_EQ(passes("grayscale:block=8x8,blur", {.fuse = true}), "grayscale/vectorized blur/tensor");
  EXPECT_EQ(passes("blur,quantize:dither=atkinson", {.block = {8, 8}, .fuse = true}),
            "blur/packed quantize/wavefront");
}

TEST(PlanTest, MergesTables) {
  const Plan plan = make_plan(chain_of("grayscale,tone:gamma=2,threshold,quantize,tone:contrast=2"),
                              Layout{{8, 8}}, {.fuse = true}, kAmpere);
  ASSERT_EQ(plan.passes.size(), 1);
  EXPECT_EQ(plan.passes[0].before.size(), 2) << "a Luma and a Ramp";
}

TEST(PlanTest, SharesBuffersBetweenPicturesThatAreNeverAliveTogether) {
  const auto plan_of = [](const char* chain, Format format) {
    return make_plan(chain_of(chain), {{8, 8}, format}, {}, kAmpere);
  };
  EXPECT_EQ(plan_of("tone", Format::Bgr).buffers.size(), 0);
  EXPECT_EQ(plan_of("tone,blur,outline,threshold,blur", Format::Bgr).buffers.size(), 2);
  const Plan plan = plan_of("tone,sharpen,threshold", Format::Bgr);
  EXPECT_EQ(plan.buffers.size(), 3) << "sharpen's input, its blur and its result";
  EXPECT_EQ(plan.passes.at(1).reads,
            (std::vector{plan.passes[0].writes, plan.passes[1].helpers.at(0).writes}));
  EXPECT_EQ(plan_of("blur,blur,blur,blur", Format::Bgra).buffers.size(), 3);
}

TEST(PlanTest, MakesTablesAgainOnlyForTheStageThatChanged) {
  Chain chain = chain_of("quantize:palette=nes,multiply,steady");
  const Layout source{{8, 8}};
  const Plan first = make_plan(chain, source, {}, kAmpere);
  chain[1]["amount"] = 0.5;
  chain.push_back(chain[2]);
  const Plan second = make_plan(chain, source, {}, kAmpere, &first);
  const auto op_of = [](const Plan& plan, int pass) { return plan.passes.at(pass).before.at(0); };
  EXPECT_EQ(std::get<op::Match>(op_of(first, 0)).matcher, std::get<op::Match>(op_of(second, 0)).matcher);
  EXPECT_EQ(std::get<op::Mask>(op_of(first, 1)).owner, std::get<op::Mask>(op_of(second, 1)).owner);
  EXPECT_EQ(std::get<op::Hold>(op_of(first, 2)).owner, std::get<op::Hold>(op_of(second, 2)).owner);
  EXPECT_NE(std::get<op::Hold>(op_of(second, 2)).owner, std::get<op::Hold>(op_of(second, 3)).owner);
}

TEST(PlanTest, TakesTheFastestVariantThatCanRun) {
  EXPECT_EQ(passes("blur", {}, kTuring), "blur/packed");
  EXPECT_EQ(passes("blur", {.block = {16, 16}}), "blur/tensor");
  for (const Block block : {Block{1, 1}, Block{1024, 1}, Block{1, 1024}, Block{32, 32}}) {
    EXPECT_EQ(passes("blur:k=64:sigma=99", {.block = block}, kTuring, {64, 64}), "blur/packed");
  }
}

TEST(PlanTest, ExplainsWhatCannotRun) {
  const auto refusal = [](const char* cause) { return ThrowsMessage<UsageError>(HasSubstr(cause)); };
  EXPECT_THAT([] { passes("blur", {.block = {64, 32}}); }, refusal("2048 threads"));
  EXPECT_THAT([] { passes("blur:variant=tensor", {}, kTuring); }, refusal("sm_80"));
  EXPECT_THAT([] { passes("none", {.scale = 5}); }, refusal("16384"));
  EXPECT_THAT([] { passes("blur:k=64:variant=halo-tile:block=1x1024", {}); }, refusal("shared memory"));
  EXPECT_THAT([] { passes("blur:k=64:variant=global:block=1x1", {}); }, refusal("freezes the display"));
}

TEST(PlanTest, KnowsWhenTheOutputIsAPalette) {
  EXPECT_EQ(output_palette(chain_of("quantize:palette=mono,steady,blur:enabled=off")), (Palette{0, kWhite}));
  EXPECT_EQ(output_palette(chain_of("quantize,multiply")), Palette());
}

}  // namespace
}  // namespace halotone::test
