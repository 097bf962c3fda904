// Numbers that move, and looks that combine and change.
#include "kernels/chain/motion.hpp"

#include <fmt/format.h>

#include "app/files/looks.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

Frame at_moment(const Image& picture, double time, SoundLevels sound = {}) {
  Frame frame = picture.view();
  frame.time = time;
  frame.sound = sound;
  return frame;
}

std::string text_at(std::string_view chain, double time, SoundLevels sound = {}) {
  return chain_text(chain_at(chain_of(chain), at_moment(flat({1, 1}, 0), time, sound)));
}

TEST(MotionTest, KeysSwingsAndSoundGiveTheirValues) {
  for (const auto& [time, k] :
       {std::pair{0.0, 4}, {1.0, 4}, {1.5, 12}, {2.0, 20}, {3.0, 10}, {3.99, 0}, {4.0, 7}, {99.0, 7}})
    EXPECT_EQ(text_at("blur:k=20@2/4@1/0@4s/7@4", time), fmt::format("blur:k={}", k)) << time;
  for (const auto& [time, k] : {std::pair{0.0, 2}, {1.0, 11}, {2.0, 20}, {4.0, 2}})
    EXPECT_EQ(text_at("blur:k=2..20@4s", time), fmt::format("blur:k={}", k)) << time;
  EXPECT_EQ(text_at("blur:k=0..8@sound,blur:k=0..8@bass,blur:k=8..0@treble,blur:k=0..2%@BEAT", 0,
                    {0.25F, 0.5F, 1, 0.5F}),
            "blur:k=2,blur:k=4,blur:k=0,blur:k=1%");
  EXPECT_EQ(chain_text(adapted(chain_of("levels,blur:k=0@0/48@1"))), "levels,blur:k=0%@0/10%@1");
}

TEST(MotionTest, AMistakeIsNamed) {
  for (const auto& [text, cause] : {std::pair{"blur:k=2..20", "by a swing"},
                                    {"blur:k=2..20@drums", "@beat"},
                                    {"blur:k=2..99@bass", "0 to 64"},
                                    {"blur:k=1@0/2", "by keys"},
                                    {"blur:k=1@-1", "by keys"},
                                    {"blur:k=2..4@0s", "by a swing"},
                                    {"blur:k=1@0/2%@1", "every one with %"},
                                    {"quantize:skin=0..1@beat", "cannot move"},
                                    {"blur@4", "no look 'blur'"},
                                    {"toon:k=3", "is a look"},
                                    {"toon@soon", "time"}})
    EXPECT_THAT([given = text] { chain_of(given); }, fails_with(cause)) << text;
}

TEST(MotionTest, AChangeAfterAnyFilterReadsBack) {
  for (const Filter& filter : registry().filters()) {
    const Chain chain = chain_of(std::string(filter.name) + ",none@3");
    EXPECT_EQ(chain_of(chain_text(chain)), chain) << filter.name;
  }
}

TEST(MotionTest, AnAutomaticPaletteIsTakenAtItsLargestAndMergedDown) {
  Chain chain = chain_of("quantize:palette=auto:colors=2@0/16@1");
  const Image picture = scene({64, 48});
  Pipeline cpu(make_cpu_backend());
  resolve_auto_palettes(chain, single_picture(picture.view()), cpu);
  EXPECT_EQ(output_palette(chain_at(chain, at_moment(picture, 0))).size(), 2);
  EXPECT_EQ(output_palette(chain_at(chain, at_moment(picture, 1))).size(), 16);
}

class LookStageTest : public BackendTest {
 protected:
  Image shown(const Chain& chain, double time = 0) {
    const Frame frame = at_moment(picture, time);
    return run(chain_at(chain, frame), frame, {.fuse = true}, Continuity::Restart);
  }
  Image shown(std::string_view chain, double time = 0) { return shown(chain_of(chain), time); }

  Sandbox sandbox;
  Image picture = scene({320, 240});
};
HALOTONE_ON_BACKENDS(LookStageTest, "cpu", "cuda");

TEST_P(LookStageTest, ALookIsItsStagesOnThePictureSoFar) {
  EXPECT_EQ(chain_text(chain_of("Toon,vhs")),
            chain_text(built_in_look("toon")) + "," + chain_text(built_in_look("vhs")));
  EXPECT_EQ(chain_of("halftone").size(), 1) << "a filter hides a look";
  EXPECT_TRUE(same(shown("sepia:strength=0.5").view(), shown("sepia,blend:amount=0.5").view()));
  write_file("Half.look", "threshold:name=a,blend:with=a,blend:amount=0.5");
  EXPECT_TRUE(
      same(shown("grayscale:name=a,Half.look,blend:with=a:mode=darken").view(),
           shown("grayscale:name=a,threshold,blend:with=a:amount=0.5,blend:with=a:mode=darken").view()));
}

TEST_P(LookStageTest, ALookMayBuildOnTheOneThatItHidesButNotOnItself) {
  std::filesystem::create_directories(saved_look_file("vhs").parent_path());
  write_file(saved_look_file("vhs"), "vhs,grayscale");
  write_file(saved_look_file("loop"), "loop");
  EXPECT_EQ(chain_of("vhs").size(), built_in_look("vhs").size() + 1);
  EXPECT_THAT([] { chain_of("loop"); }, fails_with("names itself"));
}

TEST_P(LookStageTest, AChangeFadesFromOneLooksBytesToTheOthers) {
  const Chain chain = chain_of("pico8,toon@4:fade=1,none@8:fade=0");
  EXPECT_EQ(chain_of(chain_text(chain)), chain);
  EXPECT_TRUE(same(shown(chain, 4).view(), shown("pico8").view()));
  EXPECT_TRUE(same(shown(chain, 5).view(), shown("toon").view()));
  EXPECT_TRUE(std::ranges::none_of(pipeline().plan().passes,
                                   [](const Pass& pass) { return pass.name.starts_with("pixelate"); }));
  EXPECT_TRUE(same(shown(chain, 8).view(), shown("none").view()));
  cv::Mat half;
  cv::addWeighted(as_mat(shown("pico8").view()), 0.5, as_mat(shown("toon").view()), 0.5, 0, half);
  EXPECT_LE(cv::norm(half, as_mat(shown(chain, 4.5).view()), cv::NORM_INF), 1);
}

TEST_P(LookStageTest, TheBackgroundStaysThroughEveryChange) {
  HALOTONE_NEEDS_PERSON_MODEL()
  picture = astronaut();
  write_file("green.look", "background:fill=00FF00");
  write_file("plain.look", "tone:gamma=1");
  for (const char* text : {"green.look,plain.look@1,none@2", "plain.look,green.look@1,none@2"}) {
    for (const double time : {0.0, 1.2, 1.5, 2.2, 3.0})
      EXPECT_EQ(shown(text, time).view().get(2, 2), 0x00FF00) << text << time;
  }
}

// A flash is a change in light of a tenth of white's, and back, over a quarter of the picture (WCAG 2).
TEST(MotionTest, NoBuiltInLookFlashesWhateverTheSound) {
  const Image face = astronaut();
  for (const std::string& name : built_in_look_names()) {
    const Chain chain = built_in_look(name);
    if (!moves(chain)) continue;
    const auto light = [&](double time, float level) {
      cv::Mat levels, patches;
      as_mat(converted(run_on_cpu(chain, at_moment(face, time, {level, level, level, level})).view(),
                       Format::Gray)
                 .view())
          .convertTo(levels, CV_32F, 1 / 255.0);
      cv::pow(levels, 2.2, levels);
      cv::resize(levels, patches, {12, 12}, 0, 0, cv::INTER_AREA);
      return patches;
    };
    for (const double time : {0.0, 1.5, 3.0})
      EXPECT_LT(cv::countNonZero(cv::abs(light(time, 0) - light(time + 1.0 / 6, 1)) > 0.1), 144 / 8) << name;
  }
}

}  // namespace
}  // namespace halotone::test
