// Named stages and blends, relative lengths, and what --adapt, --background and --only make of a chain.

#include <gmock/gmock.h>

#include "app/files/looks.hpp"
#include "app/files/resources.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/adapt.hpp"
#include "kernels/chain/choices.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {
namespace {

using LayersTest = BackendTest;
HALOTONE_ON_BACKENDS(LayersTest, "cpu", "cuda");

TEST_P(LayersTest, BlendModes) {
  // The picture is 64, 255, 100 over the source's 192, 0, 100.
  const auto mode = [&](const std::string& rest) {
    return run_row("quantize:palette=40FF64,blend:" + rest, {0xC00064})[0];
  };
  EXPECT_EQ(mode("amount=1"), 0x40FF64);
  EXPECT_EQ(mode("amount=0"), 0xC00064);
  EXPECT_EQ(mode("amount=0.5"), 0x808064);
  EXPECT_EQ(mode("mode=add"), 0xFFFFC8);
  EXPECT_EQ(mode("mode=screen"), 0xD0FFA1);
  EXPECT_EQ(mode("mode=multiply"), 0x300027);
  EXPECT_EQ(mode("mode=overlay"), 0xA1004E);
  EXPECT_EQ(mode("mode=lighten"), 0xC0FF64);
  EXPECT_EQ(mode("mode=darken"), 0x400064);
  EXPECT_EQ(mode("mode=difference"), 0x80FF00);
}

TEST_P(LayersTest, ANamedResultOutlivesFusing) {
  const Image picture = picture_of({{0x102030, 0xF0E0D0}});
  for (const bool fuse : {false, true}) {
    const auto colors = [&](const char* chain) {
      return colors_of(run(chain, picture, {.fuse = fuse}).view());
    };
    EXPECT_EQ(colors("grayscale:name=Gray,threshold,blur:k=1,tone,blend:with=gray:amount=0"),
              (Palette{0x1D1D1D, 0xE3E3E3}));
    EXPECT_EQ(colors("threshold:name=bright,quantize:palette=FF0000,blend:mask=bright"),
              (Palette{0x102030, 0xFF0000}));
    EXPECT_EQ(colors("grayscale:name=off:enabled=off,threshold,blend:with=off:amount=0"),
              (Palette{0x102030, 0xF0E0D0}))
        << "a stage that is off passes its input on, under its name";
  }
}

TEST_P(LayersTest, PixelatedLayersAreEnlargedToMatch) {
  const Palette row{0, 0, 60, 60, 120, 120, 200};
  EXPECT_EQ(run_row("pixelate:cell=3,blend:amount=0.5", row), (Palette{10, 10, 40, 80, 110, 110, 200}));
  EXPECT_EQ(
      run_row("pixelate:cell=2:name=two,blend:amount=0,pixelate:cell=3,blend:with=two:mode=lighten", row),
      (Palette{20, 20, 60, 100, 120, 120, 200}));
  const Image cells = run("pixelate:cell=2:name=two,pixelate:cell=2,blend:with=two:amount=0.5",
                          picture_of({row}), {.native = true});
  EXPECT_EQ(colors_of(cells.view()), (Palette{15, 45, 140, 180}));
}

TEST_P(LayersTest, WhatIsHiddenInOneLayerDoesNotDarkenTheOther) {
  const Frame dot = make_frame(Layout{{5, 1}, Format::Bgra},
                               [](int channel, int x, int) { return x == 2 && channel != 1 ? 255 : 0; });
  const Image result = run(chain_of("blur:k=1,blend:amount=0.5"), dot);
  const auto* pixels = reinterpret_cast<const Color*>(result.view().data);
  EXPECT_EQ(Palette(pixels, pixels + 5), (Palette{0, 0x20FF00FF, 0xC0FF00FF, 0x20FF00FF, 0}));
}

TEST_P(LayersTest, SmoothSteadyHoldsNoiseAndFollowsWithoutJumping) {
  const Chain chain = chain_of("steady:mode=smooth");
  const auto next = [&](int level, Continuity step = Continuity::Next) {
    return static_cast<int>(run(chain, flat({5, 1}, gray_color(level)), {}, step).view().get(4, 0) & 255);
  };
  EXPECT_EQ(next(100), 100);
  for (const int level : {106, 94, 109, 93, 100}) EXPECT_EQ(next(level), 100);
  EXPECT_EQ(next(120), 110) << "4 * (20 - 10) * 819 >> 8 is 127, which is half of the way";
  EXPECT_EQ(next(200, Continuity::Again), 200);
  int last = next(50, Continuity::Restart);
  for (int level = 51; level < 120; ++level) {
    const int now = next(level);
    ASSERT_TRUE(now >= last && now <= last + 2 && now >= level - 8)
        << now << " after " << last << ", for " << level;
    last = now;
  }
  for (int frame = 0; frame < 30; ++frame) last = next(125);
  EXPECT_NEAR(last, 125, 3) << "a small change that lasts leaves no ghost";
}

TEST_P(LayersTest, RelativeLengthsFollowTheHeight) {
  for (const auto& [rows, pixels] : {std::pair{200, "blur:k=4,pixelate:cell=2"},
                                     {50, "blur:k=1,pixelate:cell=1"},
                                     {4, "blur:k=1,pixelate:cell=1"}}) {
    const Image picture = scene({37, rows});
    EXPECT_TRUE(same(run("blur:k=2%,pixelate:cell=1 %", picture).view(), run(pixels, picture).view()))
        << rows;
  }
  const Image picture = scene({9, 400});
  EXPECT_TRUE(same(run("blur:k=100%", picture).view(), run("blur:k=64", picture).view()));
  EXPECT_TRUE(same(run("pixelate,blur:k=2%", picture).view(), run("pixelate,blur:k=2", picture).view()));
}

TEST(LayerTextTest, MistakesAreExplained) {
  for (const auto& [text, cause] :
       {std::pair{"blend:with=base,tone:name=base", "no stage before it has name=base"},
        {"tone:name=person", "name cannot be 'person'"},
        {"tone:name=two words", "A name is"},
        {"blur:k=101%", "percentage of the height"},
        {"blur:k=nan%", "percentage of the height"},
        {"tone:gamma=50%", "gamma cannot be '50%'"}}) {
    EXPECT_THAT([chain = text] { chain_of(chain); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(cause)));
  }
}

TEST(ChoicesTest, AdaptScalesFrom480RowsOnce) {
  EXPECT_EQ(chain_text(adapted(chain_of("blur:k=3,pixelate,blur:k=1,steady,blend,blur:k=12"))),
            "levels,blur:k=0.625%,pixelate:cell=0.8333%,blur:k=1,steady:tolerance=10:mode=smooth,blend:with="
            "source,blur:k=2.5%");
  for (const std::string& look : built_in_look_names()) {
    const Chain once = adapted(built_in_look(look));
    EXPECT_EQ(adapted(once), once) << look;
    EXPECT_EQ(chain_text(chain_of(chain_text(once))), chain_text(once)) << look;
  }
  for (int pixels = 1; pixels <= 128; ++pixels) {
    const Stage stage = adapted(chain_of("pixelate:cell=" + std::to_string(pixels))).back();
    EXPECT_EQ(in_pixels(stage, kUsualRows).integer("cell"), pixels);
  }
}

TEST(ChoicesTest, TheChainIsDerivedAndEachChoiceCanBeTakenBack) {
  Choices choices{chain_of("levels,grayscale")};
  const Choices before = choices;
  choices.set_background("00ff00", Resources());
  EXPECT_EQ(chain_text(choices.chain()), "levels,background:fill=00FF00,grayscale");
  choices.set_scope("person");
  choices.mix["amount"] = 0.5;
  EXPECT_EQ(chain_text(choices.chain()),
            "background:fill=00FF00,levels,grayscale,blend:with=source:amount=0.5:mask=person");
  EXPECT_EQ(choices_for(choices.chain()), choices);
  choices.set_background("", Resources());
  choices.set_scope("all");
  choices.mix["amount"] = 1.0;
  EXPECT_EQ(choices, before);
}

TEST(ChoicesTest, AChainThatNoChoicesDeriveStaysAsItIs) {
  for (const char* text :
       {"tone,background,blur", "background,levels", "background:name=a,blur,blend:with=a:mode=add",
        "tube,blend:mask=person", "tone:name=a,blur,blend:with=a:mask=person", "blur,blend",
        "blur,blend:mask=source", "background:enabled=off"}) {
    const Choices choices = choices_for(chain_of(text));
    EXPECT_EQ(choices.look, chain_of(text)) << text;
    EXPECT_EQ(choices.chain(), chain_of(text)) << text;
  }
}

TEST(ChoicesTest, ATubeIsFlatOnThePersonAloneUnlessItWasSetByHand) {
  Choices choices{chain_of("tube,tube:curve=0.25")};
  choices.set_scope("person");
  EXPECT_EQ(chain_text(choices.chain()), "tube:curve=0,tube:curve=0.25,blend:with=source:mask=person");
  choices.set_scope("background");
  EXPECT_EQ(chain_text(choices.chain()), "tube,tube:curve=0.25,blend:with=source:mask=background");
}

}  // namespace
}  // namespace halotone::test
