#include "kernels/filters/levels/levels.hpp"

#include <algorithm>

#include "tests/support/faces.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using LevelsTest = BackendTest;
HALOTONE_ON_BACKENDS(LevelsTest, "cpu", "cuda");

double face_level(const Image& picture) {
  return cv::mean(as_mat(converted(picture.view(), Format::Gray).view())(cv::Rect(190, 80, 70, 80)))[0];
}

TEST(LevelsCurveTest, IsALineAndThenAShoulder) {
  // Black at 8 and the subject at 52 make a gain of 132 / 44 = 3. At 146, half way to white, the line would
  // have risen by 282, and the shoulder rises by 282 * 123 / (61.5 + 282) = 101.
  const Light light{{8 * 256 + 1, 52 * 256 + 1, 240 * 256 + 1}};
  const auto curve = [&](int byte, int amount = 256) {
    return levelled(byte, light, {amount, 132 * 256, 6 * 256});
  };
  EXPECT_EQ((std::vector{curve(0), curve(8), curve(18), curve(52), curve(146), curve(240), curve(255)}),
            (std::vector{0, 0, 30, 132, 233, 255, 255}));
  EXPECT_EQ(curve(52, 128), 92);
}

TEST(LevelsCurveTest, NeverFallsOrJumps) {
  for (int key = 0; key <= 255; key += 5) {
    for (const Light& light :
         {Light{{1, 256 * key + 1, kWhiteLevel + 1}}, Light{{256 * key + 1, 256 * key + 1, 256 * key + 1}}}) {
      for (int byte = 1; byte <= 255; ++byte) {
        const LevelsSettings settings{256, 132 * 256, 6 * 256};
        const int rise = levelled(byte, light, settings) - levelled(byte - 1, light, settings);
        ASSERT_TRUE(rise >= 0 && rise <= 7) << "by " << rise << " at " << byte << ", for " << key;
      }
    }
  }
}

TEST_P(LevelsTest, TheSceneMeterRaisesADimFaceAndLeavesAGoodOne) {
  const Image face = astronaut();
  const auto level_in = [&](double light) {
    return face_level(run("levels:meter=scene", filmed(face, light), {}, Continuity::Restart));
  };
  EXPECT_NEAR(level_in(1), face_level(face), 5);
  for (const double light : {0.2, 0.3, 0.5})
    EXPECT_NEAR(level_in(light), face_level(face), light < 0.25 ? 20 : 12) << light;
}

TEST_P(LevelsTest, LeavesDarknessDark) {
  const Image night = filmed(flat({160, 90}, 0x050505), 1, 2);
  EXPECT_LE(
      cv::norm(as_mat(converted(run("levels:meter=scene", night).view(), Format::Bgr).view()), cv::NORM_INF),
      cv::norm(as_mat(night.view()), cv::NORM_INF) + 2);
}

TEST_P(LevelsTest, DoesNotPump) {
  const Chain chain = chain_of("levels:meter=scene");
  const Image face = astronaut();
  const auto probe = [&](Image picture) {
    picture.view().set(0, 0, 0x282828);
    return static_cast<int>(run(chain, picture).view().get(0, 0) & 255);
  };
  const int first = probe(filmed(face, 0.3, 3));
  for (int frame = 0; frame < 20; ++frame) {
    EXPECT_EQ(probe(filmed(face, frame % 2 == 0 ? 0.29 : 0.31, 3, frame + 2)), first)
        << "under a flickering lamp";
  }
  const Image waving = filmed(face, 0.3, 3);
  as_mat(waving.view())(cv::Rect(280, 60, 60, 100)) = cv::Scalar(120, 150, 200);
  EXPECT_NEAR(probe(converted(waving.view(), Format::Bgr)), first, 2) << "as a hand goes by";
}

TEST_P(LevelsTest, FollowsAChangeSmoothlyAndWithinTwoSeconds) {
  const Chain chain = chain_of("levels:meter=scene");
  const Image face = astronaut();
  const Image dim = filmed(face, 0.25);
  const double settled = face_level(run(chain, dim));
  run(chain, face, {}, Continuity::Restart);
  std::vector<double> levels(60);
  for (double& level : levels) level = face_level(run(chain, dim));
  EXPECT_TRUE(std::ranges::is_sorted(levels));
  EXPECT_EQ(std::ranges::adjacent_find(levels, [](double a, double b) { return b - a > 10; }), levels.end());
  EXPECT_NEAR(levels.back(), settled, 12);
  EXPECT_EQ(face_level(run(chain, dim, {}, Continuity::Again)), levels.back());

  run(chain, flat(face.layout().size, 0), {}, Continuity::Restart);
  for (double& level : levels) level = face_level(run(chain, dim));
  EXPECT_NEAR(levels.back(), settled, 12) << "from a camera's dark start";
}

TEST_P(LevelsTest, DoesNotMeterWhatIsTransparent) {
  const Frame sprite = make_frame(Layout{{40, 40}, Format::Bgra}, [](int channel, int x, int) {
    return channel == PixelFormat::kAlphaChannel ? (x < 4 ? 255 : 0) : 66;
  });
  EXPECT_EQ(run(chain_of("levels:meter=scene"), sprite).view().get(0, 0), gray_color(173))
      << "132, and a third of the way to white";
}

}  // namespace
}  // namespace halotone::test
