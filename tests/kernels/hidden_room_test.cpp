// With a background set, nothing that is made from the room's own pixels reaches the result.

#include <opencv2/imgproc.hpp>

#include "app/files/looks.hpp"
#include "app/files/resources.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

/// One person in two rooms, whose wallpaper differs in every pixel. Each 2x2 square has the same mean in
/// both, so the person is found in the same place, and any difference between two results is the room.
class HiddenRoomTest : public BackendTest {
 protected:
  void SetUp() override {
    HALOTONE_NEEDS_PERSON_MODEL()
    BackendTest::SetUp();
    cv::Mat near_person;
    cv::extractChannel(as_mat(person_in(rooms_[0].view()).view()), near_person, 0);
    cv::dilate(near_person, near_person, cv::Mat::ones(61, 61, CV_8U));
    cv::RNG random(3);
    for (int y = 0; y < near_person.rows; y += 2) {
      for (int x = 0; x < near_person.cols; x += 2) {
        if (near_person.at<std::uint8_t>(y, x) > 0) continue;
        const int phase = random.uniform(0, 2);
        const cv::Scalar mean = cv::mean(as_mat(rooms_[0].view())(cv::Rect(x, y, 2, 2)));
        for (int i = 0; i < 24; ++i) {
          const int room = i / 12, pixel = i / 3 % 4, channel = i % 3;
          as_mat(rooms_[room].view()).at<cv::Vec3b>(y + pixel / 2, x + pixel % 2)[channel] =
              std::clamp(static_cast<int>(mean[channel]), 24, 231) +
              ((pixel + room + phase) % 2 == 0 ? 24 : -24);
        }
      }
    }
  }

  /// The second frame of a take in that room, which first runs with `before`.
  Image filmed_in(int room, Chain chain, const PlanOptions& options, const Chain& before) {
    resolve_auto_palettes(chain, single_picture(rooms_[room].view()), pipeline());
    run(before.empty() ? chain : before, rooms_[room], options, Continuity::Restart);
    return run(chain, rooms_[room], options);
  }

  testing::AssertionResult hides_room(const Chain& chain, const PlanOptions& options = {},
                                      const Chain& before = {}) {
    return same(filmed_in(0, chain, options, before).view(), filmed_in(1, chain, options, before).view())
           << "\n"
           << chain_text(chain);
  }

 private:
  std::array<Image, 2> rooms_{astronaut(), astronaut()};
};
HALOTONE_ON_BACKENDS(HiddenRoomTest, "cpu", "cuda");

TEST_P(HiddenRoomTest, TheTwoRoomsDifferWithNoBackground) {
  EXPECT_FALSE(hides_room(chain_of("grayscale,blend:mask=person:amount=0.9")));
}

TEST_P(HiddenRoomTest, NoRandomChainShowsIt) {
  const std::array fills{"blur", "00B140", "transparent"};
  const auto& filters = registry().filters();
  cv::RNG random(22);
  const auto below = [&](std::size_t count) { return random.uniform(0, static_cast<int>(count)); };
  for (int turn = 0; turn < 80; ++turn) {
    Chain chain;
    for (int place = 0, stages = 1 + below(5); place < stages; ++place) {
      const Filter& filter = below(3) == 0 ? registry().find("blend") : filters[below(filters.size())].get();
      Stage stage = random_stage(filter, random);
      stage.name = "layer" + std::to_string(place);
      stage.enabled = below(8) > 0;
      if (filter.name == "blend" && place > 0 && below(2) == 0) stage["with"] = chain[below(place)].name;
      // The face detector samples the wallpaper too, and would place a face a pixel apart in the two rooms.
      if (filter.name == "blend" && stage.choice("mask") == "faces") stage["mask"] = "person";
      if (filter.name == "follow") stage["zoom"] = 1.0;
      if (stage.palette() != nullptr && below(2) == 0) *stage.palette() = {.name = "auto"};
      chain.push_back(std::move(stage));
    }
    const std::string fill = fills[below(fills.size())];
    if (turn % 2 == 1)
      chain.insert(chain.begin() + below(chain.size() + 1), chain_of("background:fill=" + fill).front());
    Choices choices = choices_for(std::move(chain));
    if (turn % 2 == 0) choices.set_background(fill, FileResources());
    if (below(4) == 0) choices.set_scope(below(2) == 0 ? "person" : "background");
    if (below(4) == 0) choices.mix["amount"] = 0.5;
    if (below(4) == 0) choices.look = adapted(choices.look);
    chain = choices.chain();
    const bool blurs = chain_text(chain, ",", Defaults::Named).find("fill=blur") != std::string::npos;
    // How much light there is in the room is no secret.
    for (Stage& stage : chain) {
      if (stage.filter->name == "levels") stage["amount"] = 0.0;
      // A wider blur samples the wallpaper, so that it comes out in one colour or the other.
      if (stage.filter->name == "background") stage["k"] = 12.0;
      // After a curve, the two wallpapers no longer blur to the same colour.
      if (blurs && stage.filter->may_see_room && stage.filter->name != "background") stage.enabled = false;
    }
    ASSERT_TRUE(hides_room(chain, {.fuse = turn % 3 == 0})) << "turn " << turn;
  }
}

TEST_P(HiddenRoomTest, NeitherFollowingNorFacesShowIt) {
  for (const char* text : {"follow,background:fill=00B140", "background:fill=00B140,follow,blend:amount=0",
                           "background:fill=00B140,blend:mask=faces"}) {
    const Image result = filmed_in(0, chain_of(text), {}, {});
    EXPECT_EQ(colors_of(to_image(as_mat(result.view())(cv::Rect(0, 0, 12, 12))).view()),
              Palette(144, 0x00B140))
        << text;
  }
}

TEST_P(HiddenRoomTest, NoBuiltInLookShowsIt) {
  for (const std::string& name : built_in_look_names()) {
    EXPECT_TRUE(
        hides_room(Choices{.look = built_in_look(name), .background = built_in_stage("background")}.chain()))
        << name;
  }
}

TEST_P(HiddenRoomTest, AStageForgetsItWhenTheBackgroundComesOn) {
  const Chain before = chain_of("steady:tolerance=255");
  Chain after = before;
  after.push_back(chain_of("background:fill=transparent").front());
  EXPECT_TRUE(hides_room(after, {}, before));
}

TEST_P(HiddenRoomTest, ABlendKeepsTheLayerThatItNames) {
  const Chain chain =
      Choices{.look = chain_of("tone:gamma=2:name=bright,grayscale,blend:with=bright:mask=person"),
              .background = built_in_stage("background")}
          .chain();
  EXPECT_EQ(chain.back().choice("with"), "bright");
  EXPECT_TRUE(hides_room(chain));
}

}  // namespace
}  // namespace halotone::test
