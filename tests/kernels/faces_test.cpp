// Finding faces, and the three things that are done with them: light, following and covering.

#include "tests/support/faces.hpp"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "kernels/chain/choices.hpp"
#include "kernels/faces/faces.hpp"
#include "kernels/filters/levels/face_light.hpp"
#include "kernels/network/network.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

constexpr Size kRoom{640, 360};

/// A head with its middle there, and a face of about that side.
struct Head {
  int x, y, side;
};

/// Red and green say where each pixel is, as far as no head hides it.
Image room_with(const std::vector<Head>& heads, int blue = 120) {
  Image room({kRoom, Format::Bgr});
  for (int y = 0; y < kRoom.height; ++y) {
    for (int x = 0; x < kRoom.width; ++x) room.view().set(x, y, pack({x * 2 / 5, y / 2, blue}));
  }
  for (const Head& head : heads) {
    const double scale = head.side / 90.0;
    cv::Mat part;
    cv::resize(as_mat(astronaut().view())(cv::Rect(150, 20, 150, 190)), part, {}, scale, scale,
               cv::INTER_AREA);
    const cv::Point corner(head.x - cvRound(75 * scale), head.y - cvRound(105 * scale));
    const cv::Rect place = cv::Rect(corner, part.size()) & cv::Rect(0, 0, kRoom.width, kRoom.height);
    part(place - corner).copyTo(as_mat(room.view())(place));
  }
  return room;
}

class FacesTest : public BackendTest {
 protected:
  void SetUp() override {
    HALOTONE_NEEDS_PERSON_MODEL()
    BackendTest::SetUp();
  }

  /// As the next frame of a video with ten a second.
  Frame next(const Image& picture) {
    Frame frame = picture.view();
    frame.format.framing = framing_;
    frame.time = frames_++ / 10.0;
    return frame;
  }

  Faces faces_in(const Image& picture, FaceSearch search = FaceSearch::ToCover,
                 Continuity step = Continuity::Next) {
    return reported_faces(pipeline(), {face_report(search)}, next(picture), step);
  }

  /// The columns of the room that `follow` shows, from its top row.
  std::pair<int, int> followed(const Image& room) {
    const Frame frame = next(room);
    const Image result = run(follow_, frame);
    EXPECT_EQ(result.layout().size, frame.format.framed_size());
    return {byte_of(result.view().get(0, 0), 2) * 5 / 2,
            byte_of(result.view().get(result.view().width - 1, 0), 2) * 5 / 2};
  }

  Framing framing_;

 private:
  Chain follow_ = chain_of("follow");
  int frames_ = 0;
};
HALOTONE_ON_BACKENDS(FacesTest, "cpu", "cuda");

TEST_P(FacesTest, ScoresAgreeWithGooglesRuntime) {
  // What LiteRT gives for these 192x192 pictures: the best anchor's chance, and its box's middle and side.
  const Image portrait = to_image(as_mat(astronaut().view())(cv::Rect(130, 20, 192, 192)));
  for (const auto& [light, chance, x, y, side] : {std::array{1.0, 0.838, 95.8, 100.3, 117.4},
                                                  {0.25, 0.828, 95.9, 97.4, 114.3},
                                                  {0.1, 0.811, 96.4, 97.2, 113.2}}) {
    const Faces all = faces_in(filmed(portrait, light), FaceSearch::ToMeter, Continuity::Restart);
    ASSERT_EQ(all.count, 1);
    EXPECT_NEAR(1 / (1 + std::exp(-1.0 * all.faces[0].score / nn::kOne)), chance, 0.01) << light;
    EXPECT_LT(
        std::hypot(all.faces[0].x / 16.0 - x, all.faces[0].y / 16.0 - y, all.faces[0].side / 16.0 - side), 4)
        << light;
  }
}

TEST_P(FacesTest, SmallDimAndHalvedFacesAreFoundAsOnTheCpu) {
  const std::vector<Head> heads{{100, 100, 20}, {300, 200, 110}, {638, 150, 80}};
  const Image room = filmed(room_with(heads), 0.4, 2);
  const Faces all = faces_in(room);
  for (const Head& head : heads) {
    EXPECT_TRUE(std::any_of(all.faces, all.faces + all.count, [&](const Face& face) {
      return std::hypot(face.x / 16 - head.x, face.y / 16 - head.y) < head.side / 2.0;
    })) << head.x;
  }
  Pipeline cpu(make_cpu_backend());
  const Faces expected =
      reported_faces(cpu, {face_report(FaceSearch::ToCover)}, room.view(), Continuity::Restart);
  EXPECT_EQ(std::memcmp(&all, &expected, sizeof all), 0);
  EXPECT_EQ(faces_in(room_with({}), FaceSearch::ToCover, Continuity::Restart).count, 0);
}

TEST_P(FacesTest, ATrackHoldsThroughMissesAndThenEnds) {
  const int id = faces_in(room_with({{300, 180, 70}})).faces[0].id;
  for (int turn = 0; turn < 3; ++turn) EXPECT_EQ(faces_in(room_with({})).count, 1);
  const Faces again = faces_in(room_with({{340, 180, 70}}));
  EXPECT_EQ(std::pair(again.count, again.faces[0].id), std::pair(1, id));
  run(chain_of("levels"), room_with({{300, 180, 70}}));
  EXPECT_THAT(pipeline().run(room_with({{300, 180, 70}}).view(), {}).counts, testing::ElementsAre(1, -1));
  for (int turn = 0; turn < 18; ++turn)
    EXPECT_EQ(faces_in(room_with(turn == 0 ? std::vector<Head>{{300, 180, 70}} : std::vector<Head>()),
                       FaceSearch::ToFollow)
                  .count,
              turn < 15 ? 1 : 0)
        << turn;
}

TEST_P(FacesTest, EveryFaceIsCoveredWithAMarginAndTheRestIsNot) {
  Choices choices{chain_of("threshold:level=0,tone:brightness=1")};
  choices.set_scope("faces");
  const std::vector<Head> heads{{120, 120, 60}, {636, 200, 70}};
  for (const std::vector<Head>& shown : {heads, {}}) {
    const Image room = room_with(shown);
    const Image result = run(choices.chain(), next(room));
    for (const Head& head : heads) {
      for (const int corner : {0, 1, 2, 3})
        EXPECT_EQ(result.view().get(std::min(head.x + (corner % 2 * 2 - 1) * head.side * 6 / 10, 639),
                                    head.y + (corner / 2 * 2 - 1) * head.side / 2),
                  kWhite);
    }
    EXPECT_EQ(result.view().get(380, 180), room.view().get(380, 180));
  }
  choices.look = chain_of("tone:name=faces");
  EXPECT_THROW(std::ignore = choices.chain(), UsageError);
  const Image picture = scene({40, 30});
  EXPECT_TRUE(same(run("tone:name=faces,blur,blend:mask=faces", picture).view(),
                   run("tone:name=a,blur,blend:mask=a", picture).view()));
}

double skin_level(const Image& picture) {
  return cv::mean(as_mat(converted(picture.view(), Format::Gray).view())(cv::Rect(200, 95, 50, 55)))[0];
}

TEST(FaceLightTest, TheCurveIsALineAndThenAShoulderThatBurnsNothing) {
  // Highlights at 60 make a gain of 3. At 152, half way to 244, the line would have risen by 276, and the
  // shoulder rises by 276 * 64 / (32 + 276) = 57.
  const auto curve = [](int byte) { return exposed(byte, 60 * 256, 180 * 256); };
  EXPECT_EQ((std::vector{curve(0), curve(20), curve(60), curve(152), curve(243), curve(250)}),
            (std::vector{0, 60, 180, 237, 244, 250}));
}

TEST_P(FacesTest, LightLeavesEachLitSkinAsItIsAndBringsADimOneBack) {
  const Image light = astronaut();
  // Dark skin under the same lamp: the mean falls by a third, and the highlights hardly at all.
  const Image dark = run_on_cpu(chain_of("tone:gamma=0.45"), light.view());
  ASSERT_LT(skin_level(dark), 0.75 * skin_level(light));
  for (const Image* face : {&light, &dark}) {
    EXPECT_NEAR(skin_level(run("levels", *face, {}, Continuity::Restart)), skin_level(*face), 3);
    const double back =
        skin_level(run("levels", filmed(*face, 0.25), {}, Continuity::Restart)) / skin_level(*face);
    EXPECT_THAT(back, testing::AllOf(testing::Gt(0.7), testing::Lt(1.1)));
  }
}

TEST_P(FacesTest, LightGlidesAfterADarkStartHoldsStillAndLeavesAnEmptySceneAlone) {
  const Chain chain = chain_of("levels");
  const Image night = filmed(scene({512, 288}), 0.2);
  EXPECT_TRUE(same(run(chain, next(night)).view(), night.view()));
  std::vector<double> levels(50);
  for (int turn = 0; turn < 50; ++turn)
    levels[turn] = skin_level(run(chain, next(filmed(astronaut(), 0.3, 2, turn + 1))));
  EXPECT_GT(levels.back(), 0.7 * skin_level(astronaut()));
  EXPECT_NEAR(levels[44], levels.back(), 1);
  const Image other = filmed(noise({512, 288}), 0.9);
  for (int turn = 0; turn < 3; ++turn) run(chain, next(other));
  EXPECT_TRUE(same(run(chain, next(other)).view(), other.view())) << "just after a cut";
}

TEST_P(FacesTest, FollowingHoldsThroughSwaySettlesAndWidens) {
  const auto with_head_at = [&](int x) { return followed(room_with({{x, 220, 44}})); };
  const auto [left, right] = with_head_at(200);
  EXPECT_LT(right - left, 330) << "it zooms at once";
  EXPECT_NEAR((left + right) / 2.0, 200, 12);
  for (const int sway : {10, -10, 6, -8}) EXPECT_EQ(with_head_at(200 + sway), std::pair(left, right));
  std::vector<int> lefts(16);
  for (int turn = 0; int& place : lefts) place = with_head_at(std::min(230 + 30 * turn++, 290)).first;
  EXPECT_TRUE(std::ranges::is_sorted(lefts)) << "no overshoot";
  EXPECT_GT(lefts.back() - left, 60);
  EXPECT_NEAR(lefts[12], lefts.back(), 3);
  std::pair<int, int> shown;
  for (int turn = 0; turn < 12; ++turn) shown = followed(room_with({{290, 220, 44}, {540, 220, 44}}));
  EXPECT_TRUE(shown.first < 260 && shown.second > 570) << "it takes in a second person";
  for (int turn = 0; turn < 44; ++turn) {
    const auto now = followed(room_with({}));
    EXPECT_TRUE(turn > 12 || std::abs(now.first - shown.first) < 8) << "it holds";
    EXPECT_TRUE(turn < 43 || (now.first < 4 && now.second > 632)) << "and then widens";
  }
}

TEST_P(FacesTest, ATallCropStaysWithOneOfTwoAndJumpsAtACut) {
  framing_ = {kRoom, {219, 0, {202, 360}}, {202, 360}, false, true};
  const auto middle = [&](const Image& room) {
    const auto [left, right] = followed(room);
    EXPECT_NEAR(right - left, 202, 4);
    return (left + right) / 2;
  };
  for (const int side : {50, 70, 70, 70})
    EXPECT_NEAR(middle(room_with({{140, 200, 60}, {500, 200, side}})), 140, 12);
  EXPECT_NEAR(middle(room_with({{420, 200, 60}}, 20)), 420, 12);

  framing_ = {kRoom, {0, 0, {300, 360}}, {150, 180}};
  for (int turn = 0; turn < 8; ++turn)
    EXPECT_LT(followed(room_with({{500, 200, 60}})).second, 302) << "a rectangle is never left";
}

TEST_P(FacesTest, LightFusesIntoCellsAndGivesTheSameBytes) {
  const Image dim = filmed(astronaut(), 0.25);
  for (const char* text : {"levels,pixelate:cell=3,tone:gamma=2", "levels:meter=scene,pixelate:cell=18",
                           "levels,pixelate:cell=7,blur"}) {
    const Image expected = run_on_cpu(chain_of(text), dim.view());
    EXPECT_TRUE(
        same(BackendTest::run(text, dim, {.fuse = true}, Continuity::Restart).view(), expected.view()))
        << text;
    EXPECT_FALSE(same(run_on_cpu(chain_of(std::strchr(text, ',')), dim.view()).view(), expected.view()))
        << text;
  }
}

}  // namespace
}  // namespace halotone::test
