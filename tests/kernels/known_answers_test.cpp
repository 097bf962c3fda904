#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "kernels/filters/blur/blur.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using KnownAnswerTest = BackendTest;
HALOTONE_ON_BACKENDS(KnownAnswerTest, "cpu", "cuda");

TEST_P(KnownAnswerTest, Grayscale) {
  EXPECT_EQ(run_row("grayscale", {0xFF0000, 0x00FF00, 0x0000FF, 0xFFFFFF, 0x123456}),
            (Palette{0x4C4C4C, 0x969696, 0x1D1D1D, 0xFFFFFF, 0x2E2E2E}));
  EXPECT_EQ(run_row("grayscale:gain=1.5", {0x010101, 0x656565, 0xC8C8C8}),
            (Palette{0x020202, 0x989898, 0xFFFFFF}));
}

TEST_P(KnownAnswerTest, Blur) {
  // Weights 64, 128, 64, and the border reflects without repeating the edge.
  EXPECT_EQ(run_row("blur:k=1", {0, 0xFF0000, 0, 0, 0x0000FF}),
            (Palette{0x800000, 0x800000, 0x400000, 0x000040, 0x000080}));
  EXPECT_EQ(run_row("blur:k=64", {0x123456}), Palette{0x123456});
  EXPECT_EQ(run_row("blur:k=5:sigma=0.01", {1, 200, 3}), (Palette{1, 200, 3}));
}

TEST_P(KnownAnswerTest, BlurIsTheDocumentedSum) {
  const Image picture = noise({9, 4});
  for (int k = 0; k <= kMaxBlurRadius; ++k) {
    const Chain chain = chain_of(fmt::format("blur:k={}:sigma={}", k, k % 3 == 0 ? 0 : k * 0.77));
    const BlurWeights weights = blur_weights(chain[0]);
    const Image expected(picture.layout());
    for (int place = 0; place < 36; ++place) {
      Rgb sum{};
      for (int dy = -k; dy <= k; ++dy) {
        for (int dx = -k; dx <= k; ++dx) {
          sum =
              sum + channels_of(picture.view().get(reflect(place % 9 + dx, 9), reflect(place / 9 + dy, 4))) *
                        (weights.at(dx) * weights.at(dy));
        }
      }
      expected.view().set(place % 9, place / 9, pack(shift_rounded(sum, 16)));
    }
    ASSERT_TRUE(same(run(chain, picture).view(), expected.view())) << "k=" << k;
  }
}

TEST_P(KnownAnswerTest, BlurIsOpenCvs) {
  const Image picture = noise({75, 37});
  as_mat(picture.view()).colRange(40, 75) = cv::Scalar::all(255);  // The largest sums.
  const Image expected(picture.layout());
  for (int k = 0; k <= kMaxBlurRadius; ++k) {
    for (const double sigma : {0.0, 0.25 * k, 100.0}) {
      cv::GaussianBlur(as_mat(picture.view()), as_mat(expected.view()), {2 * k + 1, 2 * k + 1}, sigma, sigma,
                       cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
      const std::string chain = fmt::format("blur:k={}:sigma={}", k, sigma);
      ASSERT_TRUE(same(run(chain, picture).view(), expected.view())) << chain;
    }
  }
}

TEST_P(KnownAnswerTest, Sharpen) {
  // Blurred, the row is 100, 125, 175, 200.
  EXPECT_EQ(run_row("sharpen:k=1", {100, 100, 200, 200}), (Palette{100, 75, 225, 200}));
  EXPECT_EQ(run_row("sharpen:k=1:amount=3", {100, 100, 200, 200}), (Palette{100, 25, 255, 200}));
}

TEST_P(KnownAnswerTest, Quantize) {
  EXPECT_EQ(run_row("quantize:palette=gameboy", {0, 0x406050, 0x90C080, kWhite}),
            (Palette{0x081820, 0x346856, 0x88C070, 0xE0F8D0}));
  EXPECT_EQ(run_row("quantize:palette=000002-000000", {1}), Palette{2}) << "the first wins a tie";
  EXPECT_EQ(run_row("quantize:palette=ffffff-0000ff-ff0000:match=luma", {0, 0x808080, 0xF0F0F0}),
            (Palette{0x0000FF, 0xFF0000, kWhite}));
  // Oklab's midpoint between black and white is sRGB 99.
  EXPECT_EQ(run_row("quantize:palette=mono:match=oklab", {0x616161, 0x656565}), (Palette{0, kWhite}));
}

TEST_P(KnownAnswerTest, Dithers) {
  EXPECT_EQ(colors_of(run("quantize:palette=mono:dither=bayer2", flat({2, 2}, 0x404040)).view()),
            (Palette{0, 0, kWhite, 0}));
  // 96, then 96 + 42 = 138, then 96 - 51 = 45, then 96 + 20 = 116.
  EXPECT_EQ(run_row("quantize:palette=mono:dither=floyd-steinberg", Palette(4, 0x606060)),
            (Palette{0, kWhite, 0, 0}));
  // 96, then 96 + 16 = 112, then 96 + 35 = 131, then 96 - 2 = 94.
  EXPECT_EQ(run_row("quantize:palette=mono:dither=atkinson", Palette(4, 0x606060)),
            (Palette{0, 0, kWhite, 0}));
}

TEST_P(KnownAnswerTest, Threshold) {
  EXPECT_EQ(run_row("threshold:level=100", {0x636465, 0}), (Palette{0x00FFFF, 0}));
}

TEST_P(KnownAnswerTest, Morphology) {
  const Palette row{5, 5, 9, 5, 5, 1, 5, 5};
  EXPECT_EQ(run_row("morphology:op=erode", row), (Palette{5, 5, 5, 5, 1, 1, 1, 5}));
  EXPECT_EQ(run_row("morphology:op=dilate", row), (Palette{5, 9, 9, 9, 5, 5, 5, 5}));
  EXPECT_EQ(run_row("morphology:op=open", row), (Palette{5, 5, 5, 5, 5, 1, 5, 5}));
  EXPECT_EQ(run_row("morphology:op=close", row), (Palette{5, 5, 9, 5, 5, 5, 5, 5}));
}

TEST_P(KnownAnswerTest, Multiply) {
  EXPECT_EQ(run_row("multiply:mask=grid:amount=0.5", Palette(3, 0xFF6400)),
            (Palette{0xFF6400, 0xFF6400, 0x803200}));
  EXPECT_EQ(run_row("multiply:mask=vignette", Palette(3, kWhite)), (Palette{0xB8B8B8, kWhite, 0xB8B8B8}));
  EXPECT_EQ(colors_of(run("multiply:mask=scanlines:period=2", flat({1, 4}, 7)).view()),
            (Palette{7, 0, 7, 0}));
  EXPECT_EQ(run_row("multiply:mask=grid:period=4:thickness=2", Palette(5, 7)), (Palette{7, 7, 0, 0, 7}));
  EXPECT_EQ(run_row("multiply:mask=grid:period=3:thickness=9", Palette(4, 7)), (Palette{7, 0, 0, 7}));
}

TEST_P(KnownAnswerTest, MultiplyRoundsEveryProduct) {
  const Image picture({{kLevels, kLevels}, Format::Bgr});
  const Image expected(picture.layout());
  const auto mask = std::make_shared<Image>(picture.layout());
  for (int y = 0; y < kLevels; ++y) {
    for (int x = 0; x < kLevels; ++x) {
      picture.view().set(x, y, gray_color(x));
      mask->view().set(x, y, pack({y, 255, 0}));
      expected.view().set(x, y, pack({cvRound(x * y / 255.0), x, 0}));
    }
  }
  Chain chain = chain_of("grayscale,multiply");
  chain[1]["mask"] = NamedPicture{"mask", mask};
  EXPECT_TRUE(same(run(chain, picture).view(), expected.view()));
}

TEST_P(KnownAnswerTest, Tone) {
  EXPECT_EQ(run_row("tone", {0x0180FE}), Palette{0x0180FE});
  EXPECT_EQ(run_row("tone:brightness=0.2", {0x0064F0}), Palette{0x3397FF});
  EXPECT_EQ(run_row("tone:contrast=3", {0x108096}), Palette{0x0081C3});
  EXPECT_EQ(run_row("tone:gamma=2", {0x0040FF}), Palette{0x0080FF});
  EXPECT_EQ(run_row("tone:saturation=0.5", {0xFF0000}), Palette{0xA62626});
}

TEST_P(KnownAnswerTest, Pixelate) {
  const Image picture = picture_of({{0, 1, 10}, {2, 3, 21}, {100, 101, 7}});
  EXPECT_EQ(colors_of(run("pixelate:cell=2", picture).view()), (Palette{2, 2, 16, 2, 2, 16, 101, 101, 7}));
  EXPECT_EQ(colors_of(run("pixelate:cell=2", picture, {.native = true}).view()), (Palette{2, 16, 101, 7}));
}

TEST_P(KnownAnswerTest, Outline) {
  // A step of 32 levels: the Sobel sum is 128, and the ink 4 * (128 - 96).
  EXPECT_EQ(run_row("outline", {0x808080, 0x808080, 0xA0A0A0, 0xA0A0A0}),
            (Palette{0x808080, 0x404040, 0x505050, 0xA0A0A0}));
}

TEST_P(KnownAnswerTest, Steady) {
  const Chain chain = chain_of("steady:tolerance=4");
  const auto next = [&](Color color, Continuity step) {
    return run(chain, flat({1, 1}, color), {}, step).view().get(0, 0);
  };
  EXPECT_EQ(next(100, Continuity::Next), 100);
  EXPECT_EQ(next(104, Continuity::Next), 100);
  EXPECT_EQ(next(105, Continuity::Next), 105);
  EXPECT_EQ(next(103, Continuity::Again), 100) << "running a frame again starts from the same past";
  EXPECT_EQ(next(101, Continuity::Restart), 101);
  EXPECT_EQ(next(0x050065, Continuity::Next), 0x050065) << "one channel moving is enough";
}

TEST_P(KnownAnswerTest, AChangeLeavesOtherStagesTheirPast) {
  Chain chain = chain_of("steady:tolerance=4,blur:k=1,threshold:enabled=off");
  const auto next = [&](Color color, Continuity step = Continuity::Next, bool fuse = false) {
    return run(chain, flat({5, 3}, color), {.fuse = fuse}, step).view().get(4, 2);
  };
  EXPECT_EQ(next(100), 100);
  chain[1]["k"] = 2.0;
  EXPECT_EQ(next(103), 100);
  std::swap(chain[0], chain[1]);
  EXPECT_EQ(next(103, Continuity::Again, true), 100) << "moved, fused and run again";
  EXPECT_EQ(next(102), 100);
  chain[1]["tolerance"] = 5.0;
  EXPECT_EQ(next(3), 3) << "the stage that changed starts afresh, with no black to hold";
  EXPECT_EQ(next(6), 3);
}

TEST_P(KnownAnswerTest, Scale) {
  const Image picture = picture_of({{1, 3, 8}});
  EXPECT_EQ(colors_of(run("pixelate:cell=2", picture, {.scale = 2}).view()),
            (Palette{2, 2, 2, 2, 8, 8, 2, 2, 2, 2, 8, 8}));
  EXPECT_EQ(colors_of(run("pixelate:cell=2", picture, {.native = true, .scale = 2}).view()),
            (Palette{2, 2, 8, 8, 2, 2, 8, 8}));
}

}  // namespace
}  // namespace halotone::test
