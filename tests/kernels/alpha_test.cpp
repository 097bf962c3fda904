#include "kernels/image/alpha.hpp"

#include "app/files/looks.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using AlphaTest = BackendTest;
HALOTONE_ON_BACKENDS(AlphaTest, "cpu", "cuda");

/// A row of AARRGGBB.
Frame transparent_row(const Palette& pixels) {
  return make_frame(Layout{{static_cast<int>(pixels.size()), 1}, Format::Bgra}, [&](int channel, int x, int) {
    return static_cast<int>(pixels[x] >> (channel == PixelFormat::kAlphaChannel ? 24 : 16 - 8 * channel) &
                            255);
  });
}

Palette with_alphas(const Image& picture) {
  const auto* first = reinterpret_cast<const Color*>(picture.view().data);
  return {first, first + picture.view().width};
}

/// A disc with a soft edge. What lies under alpha 0 depends on `seed`.
Frame soft_disc(int seed) {
  return make_frame(Layout{{45, 37}, Format::Bgra}, [=](int channel, int x, int y) {
    const int alpha = clamped(2 * (220 - (x - 22) * (x - 22) - (y - 18) * (y - 18)), 0, 255);
    return channel == PixelFormat::kAlphaChannel ? alpha
                                                 : random_samples(8, alpha == 0 ? seed : 0)(channel, x, y);
  });
}

TEST_P(AlphaTest, MixingWeighsColorByAlpha) {
  Frame row = transparent_row({0xFFFF0000, 0xFFFF0000, 0x0000FF00, 0x0000FF00, 0x330000FF, 0xCCFF0000});
  EXPECT_EQ(with_alphas(run({}, row)), (Palette{0xFFFF0000, 0xFFFF0000, 0, 0, 0x330000FF, 0xCCFF0000}));
  EXPECT_EQ(with_alphas(run(chain_of("threshold:level=0"), row)),
            (Palette{0xFFFFFFFF, 0xFFFFFFFF, 0, 0, 0x33FFFFFF, 0xCCFFFFFF}));
  EXPECT_EQ(with_alphas(run(chain_of("blur:k=1"), row)),
            (Palette{0xFFFF0000, 0xBFFF0000, 0x40FF0000, 0x0D0000FF, 0x4DA90056, 0x80CB0034}));
  const Palette halved{0xFFFF0000, 0, 0x80CB0034};
  EXPECT_EQ(with_alphas(run(chain_of("pixelate:cell=2"), row, {.native = true})), halved);
  row.format.framing.size = {3, 1};
  EXPECT_EQ(with_alphas(run({}, row)), halved);
  const Palette edge{0xFF806040, 0xFF806040, 0, 0};
  EXPECT_EQ(with_alphas(run(chain_of("sharpen:k=1"), transparent_row(edge))), edge)
      << "no halo beside what is hidden";
}

TEST_P(AlphaTest, HiddenPixelsChangeNothing) {
  std::vector<Chain> chains{chain_of("morphology:op=dilate,outline,sharpen"),
                            chain_of("pixelate:cell=3,blur:k=2,tone:brightness=0.3")};
  for (const std::string& look : built_in_look_names()) chains.push_back(built_in_look(look));
  for (Chain& chain : chains) {
    Chain other = chain;
    resolve_auto_palettes(chain, single_picture(soft_disc(1)), pipeline());
    resolve_auto_palettes(other, single_picture(soft_disc(2)), pipeline());
    EXPECT_TRUE(same(run(chain, soft_disc(1), {.fuse = true, .scale = 2}, Continuity::Restart).view(),
                     run_on_cpu(other, soft_disc(2), {.scale = 2}).view()))
        << chain_text(chain);
  }
}

TEST_P(AlphaTest, FullAlphaGivesTheOpaquePicture) {
  const Image picture = scene({40, 30});
  const Chain chain = chain_of("tone:gamma=2,blur,sharpen,morphology,pixelate:cell=3,quantize:palette=nes");
  EXPECT_TRUE(same(run(chain, converted(picture.view(), Format::Bgra), {.fuse = true}).view(),
                   run_on_cpu(chain, picture.view()).view()));
}

TEST_P(AlphaTest, VideoWithoutAlphaLiesOnTheMatte) {
  const Frame row = transparent_row({0xFFFF0000, 0x80FF0000, 0x0000FF00});
  const Image opaque = picture_of({{0xFF0000, 0x80007F, 0x0000FF}});
  Image kept = run({}, row);
  lay_on_matte(kept.view(), 0x0000FF);
  EXPECT_TRUE(same(kept.view(), opaque.view()));
  const Image laid(pipeline().bgra_layout());
  Target target = laid.view();
  target.matte = 0x0000FF;
  pipeline().run(row, {.pictures = {target}});
  EXPECT_TRUE(same(laid.view(), opaque.view()));
}

TEST_P(AlphaTest, AnAutomaticPaletteTakesOnlyWhatShows) {
  EXPECT_EQ(extract_palette({}, single_picture(transparent_row({0xFFFF0000, 0x0000FF00, 0x80FFFFFF})), 4,
                            pipeline()),
            (Palette{0xFF0000, kWhite}));
}

}  // namespace
}  // namespace halotone::test
