// The looks on a real face.

#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "app/files/looks.hpp"
#include "app/files/resources.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "kernels/palette/skin.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

class PortraitTest : public BackendTest {
 protected:
  Image wearing(Chain chain, const Image& picture) {
    resolve_auto_palettes(chain, single_picture(picture.view()), pipeline());
    return run(chain, picture, {.fuse = true}, Continuity::Restart);
  }
};
HALOTONE_ON_BACKENDS(PortraitTest, "cpu", "cuda");

/// The astronaut, as close as a webcam would be.
Image portrait(int rows) {
  cv::Mat scaled;
  cv::resize(as_mat(astronaut().view())(cv::Rect(70, 10, 320, 240)), scaled, {rows * 4 / 3, rows}, 0, 0,
             cv::INTER_CUBIC);
  return to_image(scaled);
}

/// The mean colour of a part of a portrait, whose place is given for 480 rows.
Rgb mean_of_part(const Image& picture, const cv::Rect& part) {
  const int scale = picture.view().height / 480;
  const cv::Scalar mean = cv::mean(as_mat(picture.view())(cv::Rect(part.tl() * scale, part.br() * scale)));
  return {cvRound(mean[2]), cvRound(mean[1]), cvRound(mean[0])};
}

/// How many levels apart two pictures are, seen from too far for their patterns to show.
double distance_from_afar(const Image& a, const Image& b) {
  const Size small{40, 30};
  return cv::norm(as_mat(scaled_to(a.view(), small).view()), as_mat(scaled_to(b.view(), small).view()),
                  cv::NORM_L1) /
         (3.0 * static_cast<double>(small.area()));
}

TEST_P(PortraitTest, ToonKeepsEyesAndTeethWhite) {
  for (const int rows : {480, 960}) {
    const Image face = wearing(built_in_look("toon"), portrait(rows));
    for (const cv::Rect& part :
         {cv::Rect(300, 271, 16, 5), cv::Rect(276, 185, 2, 2), cv::Rect(341, 187, 2, 2)}) {
      const Rgb white = mean_of_part(face, part);
      EXPECT_GT(std::min({white.r, white.g, white.b}), 215) << part << " of " << rows;
    }
    EXPECT_LT(luma(mean_of_part(face, {262, 160, 6, 1})), 80) << "an eyebrow is inked in its middle";
  }
}

TEST_P(PortraitTest, LooksAreAlikeAtAnySizeAndInAnyLight) {
  const Image usual = portrait(480);
  const Image large = portrait(960);
  const Image dim = filmed(usual, 0.3);
  for (const std::string& look : built_in_look_names()) {
    const Chain chain = built_in_look(look);
    EXPECT_EQ(adapted(chain), chain) << look << " fits as it is";
    const Image expected = wearing(chain, usual);
    EXPECT_LT(distance_from_afar(wearing(chain, large), expected), 8) << look;
    EXPECT_LT(distance_from_afar(wearing(chain, dim), wearing(chain, filmed(usual, 0.6))), 10) << look;
  }
}

TEST_P(PortraitTest, NoisyFramesGiveTheSameBytesFusedAndOnTheCpu) {
  const Image face = astronaut({161, 91});
  for (const char* look : {"toon", "pencil", "halftone", "ascii", "arcade", "vhs"}) {
    const Chain chain = built_in_look(look);
    Pipeline cpu(make_cpu_backend());
    cpu.configure(chain, face.layout(), {});
    const Image expected(cpu.bgra_layout());
    for (int seed = 1; seed <= 4; ++seed) {
      const Image frame = filmed(face, 0.7, 6, seed);
      const Continuity step = seed == 1 ? Continuity::Restart : Continuity::Next;
      cpu.run(frame.view(), {.pictures = {expected.view()}}, step);
      EXPECT_TRUE(same(run(chain, frame, {.fuse = true}, step).view(), expected.view())) << look << seed;
    }
  }
}

TEST_P(PortraitTest, AtAnInstantPaceAVhsFrameIsTheSameWhereverARenderStarts) {
  Chain chain = built_in_look("vhs");
  chain[0]["pace"] = "instant";
  const Image face = filmed(astronaut({96, 54}), 0.5);
  Frame frame = face.view();
  frame.time = 2;
  const Image alone = run(chain, frame, {}, Continuity::Restart);
  run(chain, filmed(face, 0.5), {}, Continuity::Restart);
  EXPECT_TRUE(same(run(chain, frame).view(), alone.view()));
}

TEST_P(PortraitTest, AnAutomaticPaletteKeepsColorsForSkinAndLips) {
  const Image whole = astronaut();
  const auto warmth = [&](const char* chain) {
    const Rgb cheek = channels_of(wearing(chain_of(chain), whole).view().get(205, 135));
    return cheek.r - cheek.b;
  };
  EXPECT_LT(warmth("quantize:palette=auto:colors=8"), 25) << "the wall's colour";
  EXPECT_GT(warmth("quantize:palette=auto:colors=8:skin=0.35"), 40);
  const Image face = wearing(built_in_look("comic"), portrait(480));
  const Rgb lips = mean_of_part(face, {296, 281, 20, 4});
  EXPECT_GT(lips.r - lips.g, 2 * (lips.g - lips.b)) << "pink, where skin is orange";
}

TEST_P(PortraitTest, SkinTakesNothingFromAPictureWithoutAny) {
  const Image blue = picture_of({{0x000040, 0x0000C0, 0x00C0C0, 0xF0F0F0}});
  const Image face = flat({1, 1}, 0xD0A080);
  EXPECT_EQ(extract_palette({}, single_picture(blue.view()), 4, pipeline(), 0.5), colors_of(blue.view()));
  EXPECT_EQ(extract_palette({}, single_picture(face.view()), 16, pipeline(), 1), Palette{0xD0A080});
  for (const Color skin : {0xF1D0B5, 0xC68642, 0x8D5535, 0x4A2C20, 0xC06070})
    EXPECT_TRUE(has_skin_color(skin)) << skin;
  for (const Color other : {0xD8CCC4, 0xFF6020, 0xA00020, 0x80A060, 0x200800})
    EXPECT_FALSE(has_skin_color(other)) << other;
}

TEST_P(PortraitTest, ToonAndComicHoldStillInDimLight) {
  const Image face = portrait(480);
  for (const char* look : {"toon", "comic"}) {
    Chain chain = built_in_look(look);
    resolve_auto_palettes(chain, single_picture(filmed(face, 0.3, 3).view()), pipeline());
    Image last;
    for (int frame = 0; frame < 8; ++frame) {
      Image now = converted(run(chain, filmed(face, 0.3, 3, frame + 1), {.fuse = true}).view(), Format::Gray);
      if (frame == 7) {
        cv::Mat change;
        cv::absdiff(as_mat(now.view()), as_mat(last.view()), change);
        EXPECT_LT(cv::countNonZero(change > 8), 0.01 * 640 * 480) << look;
      }
      last = std::move(now);
    }
  }
}

TEST_P(PortraitTest, C64KeepsSkinWarm) {
  const Rgb cheek = mean_of_part(wearing(built_in_look("c64"), portrait(480)), {250, 205, 40, 40});
  EXPECT_GT(cheek.r - cheek.g, 8);
}

}  // namespace
}  // namespace halotone::test
