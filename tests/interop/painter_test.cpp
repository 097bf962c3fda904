#include "interop/gl/painter.hpp"

#include <set>

#include "app/ui/window/window.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/screen.hpp"

namespace halotone::test {
namespace {

TEST(PainterTest, TransparencyIsACheckerboardWithNoDarkFringe) {
  constexpr Size kSize{64, 32};
  const Screen screen;
  Window window(kSize);
  // Columns of opaque red and of nothing by turns on the left, and nothing on the right.
  cv::Mat pixels(2 * kSize.height, 2 * kSize.width, CV_8UC4, cv::Scalar::all(0));
  for (int x = 0; x < kSize.width; x += 2) pixels.col(x) = cv::Scalar(0, 0, 255, 255);
  Texture texture;
  texture.upload(to_image(pixels).view());
  Painter painter;
  const Area whole{0, 0, kSize.width, kSize.height};
  Screen::act("search --sync --name halotone windowmove --sync 0 0");
  Image shown;
  ASSERT_TRUE(eventually([&] {
    window.wait(0);
    painter.begin(kSize, 0);
    painter.draw(texture, {.picture = whole, .clip = whole, .checker_side = 8});
    window.swap();
    finish_drawing();
    shown = Screen::capture(kSize);
    return shown.view().get(0, 0) != 0;
  }));
  EXPECT_EQ((std::set{shown.view().get(44, 4), shown.view().get(52, 4)}),
            (std::set<Color>{0x666666, 0x999999}));
  for (const int x : {4, 12}) {
    const int half_gray = luma(shown.view().get(x + 32, 4)) / 2;
    EXPECT_LE(color_distance(shown.view().get(x, 4), pack({128 + half_gray, half_gray, half_gray})), 2);
  }
}

}  // namespace
}  // namespace halotone::test
