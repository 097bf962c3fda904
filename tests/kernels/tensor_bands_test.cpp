// The tensor blur's matrices, read back as the tensor cores read them. No GPU is needed.

#include "kernels/filters/blur/tensor_bands.hpp"

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "app/bench/recorded.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

/// The weight of each pixel of a row, from `halo` before the picture, in the sum for column `x`.
std::vector<int> weights_for_column(const TensorBands& bands, TensorShape shape, int x, int length) {
  // Rows g and g + 8 of a band make the columns 4 * (g / 2) + g % 2 and two further on.
  const int g = x % 16 / 4 * 2 + x % 2;
  std::vector<int> weights(length);
  for (int place = 0; place < 16 * shape.window; ++place) {
    const BandPiece piece = bands.pieces.at(
        (bands.choice.band_of(x / 16) * shape.window + place / 16) * kWarp + 4 * g + place / 4 % 4);
    weights.at(x / 16 * 16 + place) =
        static_cast<int>((x % 4 < 2 ? piece.upper : piece.lower) >> 8 * (place % 4) & 255);
  }
  return weights;
}

TEST(TensorBandsTest, EachColumnGetsItsReflectedTapsAndNothingBesideThePicture) {
  for (const char* stage : {"blur:k=1", "blur:k=2:sigma=0.35", "blur:k=8:sigma=100", "blur:k=9:sigma=100",
                            "blur:k=32:sigma=100", "blur:k=64:sigma=100"}) {
    const BlurWeights weights = blur_weights(chain_of(stage).front());
    const TensorShape shape = tensor_shape(weights.reach);
    for (const int width : {2, 3, 15, 16, 17, 24, 33, 40, 79, 80, 81, 127, 143, 144, 145, 160, 203}) {
      const TensorBands bands = make_tensor_bands(weights, shape, width);
      const int length = round_up(width, 16) + 2 * shape.halo();
      for (int x = 0; x < width; ++x) {
        std::vector<int> expected(length);
        for (int offset = -weights.reach; offset <= weights.reach; ++offset)
          expected[shape.halo() + cv::borderInterpolate(x + offset, width, cv::BORDER_REFLECT_101)] +=
              weights.at(offset);
        ASSERT_EQ(weights_for_column(bands, shape, x, length), expected)
            << fmt::format("{}, column {} of {}", stage, x, width);
      }
    }
  }
}

TEST(TensorBandsTest, ASingleColumnHasNoneAndIsLaunchedAsPackedIs) {
  const auto footprint = [](const std::string& variant) {
    const Plan plan = make_plan(chain_of("blur:k=20:variant=" + variant), Layout{{1, 300}, Format::Bgr},
                                {.block = {32, 8}}, kRecordedLimits);
    const Footprint made = plan.passes.back().footprint(kRecordedLimits);
    return std::tuple(made.tile.width, made.tile.height, made.shared_bytes);
  };
  EXPECT_EQ(footprint("tensor"), footprint("packed"));
}

}  // namespace
}  // namespace halotone::test
