#pragma once

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

#include <optional>
#include <string>

#include "app/base/mat.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone::test {

/// Chain text with the program's own palettes and files.
Chain chain_of(std::string_view text);

Image noise(Size size, int seed = 1);
Image flat(Size size, Color color);

/// Smooth colour with some edges and grain: nearer to a photograph than noise is.
Image scene(Size size);

/// Rows of colours, top to bottom.
Image picture_of(const std::vector<Palette>& rows);
Palette colors_of(ImageView picture);

/// `count` scattered colours, as chain text.
std::string random_palette(int count, int seed = 1);

/// A stage with each parameter at one end of its range or anywhere between.
Stage random_stage(const Filter& filter, cv::RNG& random);

/// Says where two pictures first differ.
testing::AssertionResult same(ImageView actual, ImageView expected);

/// The GPU, or nothing. With HALOTONE_REQUIRE_GPU set, having none fails the test.
std::optional<Gpu> test_gpu();

/// A test that runs once on each backend. The CUDA run skips where there is no GPU.
class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  Pipeline& pipeline() { return *pipeline_; }

  Image run(const Chain& chain, const Image& picture, const PlanOptions& options = {},
            Continuity step = Continuity::Next);
  Image run(std::string_view chain, const Image& picture, const PlanOptions& options = {},
            Continuity step = Continuity::Next) {
    return run(chain_of(chain), picture, options, step);
  }

  Image run(const Chain& chain, const Frame& frame, const PlanOptions& options = {},
            Continuity step = Continuity::Next);

  /// The result for one row of colours.
  Palette run_row(std::string_view chain, const Palette& row) {
    return colors_of(run(chain, picture_of({row})).view());
  }

 private:
  std::unique_ptr<Pipeline> pipeline_;
};

#define HALOTONE_ON_BACKENDS(Suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__), [](const auto& run) { return run.param; })

}  // namespace halotone::test
