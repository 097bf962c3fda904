#include "interop/gl/display.hpp"
#include <glad/gl.h>

#include "app/ui/window/window.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/screen.hpp"

namespace halotone::test {
namespace {

Image read_back(const Texture& texture) {
  Image image({texture.size(), Format::Bgra});
  glBindTexture(GL_TEXTURE_2D, texture.name());
  glPixelStorei(GL_PACK_ROW_LENGTH, image.layout().pitch() / 4);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_BGRA, GL_UNSIGNED_BYTE, image.view().data);
  return image;
}

class DisplayTest : public testing::TestWithParam<std::string> {
  Screen screen_;
  Window window_{{64, 64}, Window::Visibility::Hidden};
};
HALOTONE_ON_BACKENDS(DisplayTest, "cpu", "copy", "interop");

TEST_P(DisplayTest, TheTextureEqualsTheCpusPicture) {
  const std::optional<Gpu> gpu = GetParam() == "cpu" ? std::nullopt : test_gpu();
  if (GetParam() != "cpu" && !gpu) GTEST_SKIP() << "no GPU";
  Display display({gpu}, GetParam() == "copy" ? std::optional(Route::Copy) : std::nullopt);
  if (GetParam() == "interop" && display.route() == Route::Copy &&
      std::getenv("HALOTONE_TEST_DISPLAY") == nullptr) {
    EXPECT_THAT([&] { Display({gpu}, Route::Interop); }, fails_with(display.why()));
    GTEST_SKIP() << display.why() << ". Set HALOTONE_TEST_DISPLAY to a display on the GPU.";
  }
  ASSERT_EQ(to_text(display.route()), GetParam());

  Pipeline pipeline(make_backend(gpu));
  for (const Size size : {Size{333, 127}, Size{1920, 1080}, Size{1, 1}}) {
    for (const std::string_view text :
         {kDefaultChain, std::string_view("blur:k=9,pixelate,quantize:palette=pico8:dither=bayer4")}) {
      const Image picture = noise(size, static_cast<int>(text.size()));
      pipeline.configure(chain_of(text), picture.layout(), {});
      Targets targets = display.targets(pipeline.bgra_layout());
      EXPECT_EQ(targets.pictures.empty(), GetParam() == "interop")
          << "with interop, no pixel returns to the host";
      const Image recorded(pipeline.bgra_layout());
      targets.pictures.push_back(recorded.view());
      pipeline.run(picture.view(), targets);
      display.present();
      const Image expected = run_on_cpu(chain_of(text), picture.view());
      EXPECT_TRUE(same(read_back(display.texture()).view(), expected.view()));
      EXPECT_TRUE(same(recorded.view(), expected.view()));
    }
  }
}

}  // namespace
}  // namespace halotone::test
