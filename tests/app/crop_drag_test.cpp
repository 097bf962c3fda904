#include "app/ui/panels/crop_drag.hpp"

#include <gtest/gtest.h>

#include <random>

namespace halotone::test {
namespace {

constexpr Size kUncropped{400, 300};

Rect after_drag(Rect crop, ui::PicturePoint from, ui::PicturePoint to, Size shape = {}) {
  return ui::CropDrag(kUncropped, crop, from, 5).to(to, shape);
}

TEST(CropDragTest, DrawsMovesAndResizes) {
  const Rect crop{100, 100, {80, 60}};
  EXPECT_EQ(after_drag({0, 0, kUncropped}, {180, 160}, {100, 100}), crop);
  EXPECT_EQ(after_drag(crop, {-20, 250}, {30, 900}), (Rect{0, 250, {30, 50}}));
  EXPECT_EQ(after_drag(crop, {140, 130}, {150, 900}), (Rect{110, 240, {80, 60}}));
  EXPECT_EQ(after_drag(crop, {182, 130}, {202, 0}), (Rect{100, 100, {100, 60}})) << "an edge, with no jump";
  EXPECT_EQ(after_drag(crop, {100, 100}, {200, 90}), (Rect{180, 90, {20, 70}}))
      << "a corner, past the far edge";
}

TEST(CropDragTest, KeepsAShape) {
  const Rect crop{100, 100, {80, 60}};
  EXPECT_EQ(after_drag(crop, {180, 160}, {900, 170}, {1, 1}), (Rect{100, 100, {200, 200}}));
  EXPECT_EQ(after_drag(crop, {180, 130}, {220, 130}, {4, 3}), (Rect{100, 85, {120, 90}}));
}

TEST(CropDragTest, NeverLeavesThePicture) {
  std::mt19937 random(1);
  const auto anywhere = [&] {
    return ui::PicturePoint{random() % 5000 / 10.0 - 50, random() % 4000 / 10.0 - 50};
  };
  Rect crop{0, 0, kUncropped};
  for (int i = 0; i < 5000; ++i) {
    const ui::PicturePoint corner{1.0 * crop.x, 1.0 * crop.y};
    const ui::PicturePoint from = i % 3 == 0 ? corner : anywhere();
    crop = after_drag(crop, from, anywhere(), i % 2 == 0 ? Size() : Size{9, 16});
    ASSERT_TRUE(crop.x >= 0 && crop.y >= 0 && !crop.empty() && crop.x + crop.size.width <= kUncropped.width &&
                crop.y + crop.size.height <= kUncropped.height)
        << i;
  }
}

}  // namespace
}  // namespace halotone::test
