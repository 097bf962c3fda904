#include "app/files/looks.hpp"
#include "kernels/base/text.hpp"
#include "kernels/person/mask.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/reference.hpp"

namespace halotone::test {
namespace {

class PersonTest : public BackendTest {
 protected:
  void SetUp() override {
    HALOTONE_NEEDS_PERSON_MODEL()
    BackendTest::SetUp();
  }

  cv::Mat mask_of(const Image& picture, Continuity step = Continuity::Next) {
    cv::Mat mask;
    cv::extractChannel(as_mat(run(cut_out_, picture, {}, step).view()), mask, 3);
    return mask;
  }

 private:
  Chain cut_out_ = chain_of("background:fill=transparent");
};
HALOTONE_ON_BACKENDS(PersonTest, "cpu", "cuda");

/// The share of pixels that are the person in one mask and not in the other.
double share_apart(const cv::Mat& a, const cv::Mat& b) {
  return cv::countNonZero((a > 127) != (b > 127)) / static_cast<double>(a.total());
}

Image panned(const Image& picture, int left) {
  return to_image(as_mat(picture.view()).colRange(left, left + 416));
}

TEST_P(PersonTest, TheNetworkAgreesWithMediaPipe) {
  // Where MediaPipe 0.10.21's own runtime has the person, on every fourth row of the 256x144 mask from row 2.
  const std::vector<std::pair<int, int>> runs{
      {0, 0},    {0, 0},    {104, 128}, {96, 136}, {92, 142}, {85, 145}, {81, 147}, {78, 149}, {77, 150},
      {77, 151}, {77, 151}, {77, 151},  {78, 150}, {80, 148}, {84, 146}, {87, 142}, {90, 139}, {91, 134},
      {90, 133}, {74, 131}, {69, 129},  {65, 129}, {61, 132}, {59, 138}, {59, 142}, {57, 145}, {51, 148},
      {48, 150}, {44, 152}, {38, 156},  {34, 162}, {31, 166}, {28, 170}, {27, 173}, {25, 175}, {24, 176}};
  const Filter rough{
      .wire = [](const Stage&, Wiring& wiring) { return ColorAndAlpha{rough_person_mask(wiring)}; }};
  const Image mask = run(Chain{{.filter = &rough}, built_in_stage("grayscale")}, astronaut());
  double both = 0;
  double either = 0;
  for (int row = 0; row < std::ssize(runs); ++row) {
    for (int x = 0; x < person::kWideInput.width; ++x) {
      const bool ours =
          luma(mask.view().get(x * mask.view().width / 256, (4 * row + 2) * mask.view().height / 144)) > 127;
      const bool theirs = x >= runs[row].first && x < runs[row].second;
      both += ours && theirs ? 1 : 0;
      either += ours || theirs ? 1 : 0;
    }
  }
  EXPECT_GE(both / either, 0.97);
}

TEST_P(PersonTest, EveryBackendGivesTheSameBytesFrameAfterFrame) {
  const Chain chain = chain_of(
      "levels,background:name=scene,pixelate:cell=1%,steady:mode=smooth,blend:with=scene:mask=person");
  Pipeline reference(make_cpu_backend());
  int seed = 0;
  for (const Size size :
       {Size{641, 479}, Size{97, 211}, GetParam() == "cuda" ? Size{3840, 2160} : Size{1280, 720}}) {
    const Image face = astronaut(size);
    for (const Continuity step :
         {Continuity::Restart, Continuity::Next, Continuity::Again, Continuity::Next}) {
      ++seed;
      const Image picture = filmed(face, 0.2 + 0.2 * (seed % 4), 4, seed);
      reference.configure(chain, picture.layout(), {});
      const Image expected(reference.bgra_layout());
      reference.run(picture.view(), {.pictures = {expected.view()}}, step);
      EXPECT_TRUE(same(run(chain, picture, {.fuse = true}, step).view(), expected.view()))
          << "frame " << seed;
    }
  }
}

TEST_P(PersonTest, BackgroundsAndMasksAreTheirFormulas) {
  const Image picture = astronaut({203, 131});
  for (const char* text :
       {"background", "background:k=40", "grayscale,background:k=1", "tone:gamma=3,blend:mask=person",
        "grayscale,blend:mask=background:amount=0.7:mode=screen"}) {
    const Chain chain = chain_of(text);
    EXPECT_TRUE(same(run(chain, picture, {}, Continuity::Restart).view(),
                     by_the_formulas(chain, picture.view()).view()))
        << text;
  }
}

TEST_P(PersonTest, ANoisyStillDoesNotFlicker) {
  constexpr int kFrames = 24;
  const Image face = astronaut();
  cv::Mat last;
  double flicker = 0;
  for (int frame = -6; frame < kFrames; ++frame) {
    const cv::Mat mask = mask_of(filmed(face, 1, 3, 10 + frame));
    if (frame >= 0) flicker += share_apart(mask, last) / kFrames;
    last = mask;
  }
  EXPECT_LT(flicker, 0.0002);
}

TEST_P(PersonTest, TheMaskIsItsOwnFrames) {
  const Image face = astronaut();
  for (const int left : {0, 8, 16, 24, 96}) {
    const Image picture = panned(face, left);
    const Image own = person_in(picture.view());
    EXPECT_LT(share_apart(mask_of(picture), as_mat(own.view())), 0.004) << "at " << left;
  }
  EXPECT_EQ(cv::countNonZero(mask_of(flat({416, 288}, 0x707070))), 0) << "as soon as they have left";
}

TEST_P(PersonTest, NobodyInViewGivesAnEmptyMask) {
  const Size size{320, 180};
  const Image shuttle = to_image(as_mat(astronaut().view())(cv::Rect(330, 0, 182, 200)));
  EXPECT_EQ(cv::countNonZero(mask_of(shuttle, Continuity::Restart)), 0);
  for (const Color color : {0x000000, 0xFFFFFF, 0x00FF00, 0xDCAA8C})
    EXPECT_EQ(cv::countNonZero(mask_of(filmed(flat(size, color), 1, 3), Continuity::Restart)), 0) << color;
  EXPECT_EQ(cv::countNonZero(mask_of(noise(size), Continuity::Restart)), 0);
}

TEST_P(PersonTest, TheBlurHasNoHalo) {
  // An orange suit before a gray wall: what the blur adds to the wall came from the person.
  const Image picture = flat({512, 288}, 0x808080);
  as_mat(astronaut().view())
      .copyTo(as_mat(picture.view()), as_mat(person_in(astronaut().view()).view()) > 200);
  const cv::Mat near =
      (as_mat(person_in(picture.view()).view()) == 0) &
      (as_mat(
           run_on_cpu(chain_of("morphology:op=dilate:radius=6"), person_in(picture.view()).view()).view()) >
       0);
  const auto halo = [&](const char* chain) {
    const Image gray = flat(picture.layout().size, 0x808080);
    const Image result = converted(run(chain, picture, {}, Continuity::Restart).view(), Format::Bgr);
    return cv::norm(as_mat(result.view()), as_mat(gray.view()), cv::NORM_L1, near) /
           (3 * cv::countNonZero(near));
  };
  EXPECT_LT(halo("background:k=12"), 1.5);
  EXPECT_GT(halo("blur:k=12"), 8);
}

TEST_P(PersonTest, ColoursPicturesAndClipsStandBehind) {
  struct Counting final : PictureClip {
    [[nodiscard]] Player play(Size size) const override {
      return [size](double time) { return std::make_shared<Image>(flat(size, static_cast<Color>(time))); };
    }
  };
  const Image face = astronaut();
  Chain chain = chain_of("grayscale,background:fill=#00ff7f");
  const auto behind = [&](double time) {
    Frame frame = face.view();
    frame.time = time;
    const Image result = run(chain, frame);
    EXPECT_EQ(result.view().get(225, 130), gray_color(luma(face.view().get(225, 130))));
    return result.view().get(500, 10);
  };
  EXPECT_EQ(behind(0), 0x00FF7F);
  chain[1]["fill"] =
      NamedPicture{.name = "/still", .image = std::make_shared<Image>(flat({3, 40}, 0x123456))};
  EXPECT_EQ(behind(0), 0x123456);
  chain[1]["fill"] = NamedPicture{.name = "/clip", .clip = std::make_shared<Counting>()};
  EXPECT_EQ(behind(7), 7);
  EXPECT_EQ(behind(200), 200);
}

TEST_P(PersonTest, TheNetworkRunsOnceAndOnTheSource) {
  const Image face = astronaut();
  run("quantize:palette=mono,levels:meter=scene,background,blend:mask=person", face, {.fuse = true});
  EXPECT_EQ(join(pipeline().plan().passes, " ", &Pass::name),
            "shrink person edge quantize levels background blend");
  cv::Mat alpha;
  cv::extractChannel(
      as_mat(run("threshold:level=0,background:fill=transparent", face, {}, Continuity::Restart).view()),
      alpha, 3);
  EXPECT_EQ(cv::norm(alpha, as_mat(person_in(face.view()).view())), 0);
  for (const std::string& look : built_in_look_names())
    EXPECT_FALSE(finds_person(built_in_look(look))) << look;
}

TEST_P(PersonTest, LevelsFavoursThePersonOnceThereIsAMask) {
  // A dim person stands aside, and a bright warm wall fills the middle.
  const Image dim = filmed(astronaut(), 0.35);
  const Image picture = flat({512, 288}, 0xE8C8A8);
  const cv::Rect part(120, 0, 230, 288);
  as_mat(dim.view())(part).copyTo(as_mat(picture.view()).colRange(0, part.width),
                                  as_mat(person_in(dim.view()).view())(part));
  const auto cheek = [&](const char* chain) {
    return luma(run(chain, picture, {}, Continuity::Restart).view().get(85, 128));
  };
  EXPECT_GT(cheek("levels:meter=scene,background"), cheek("levels:meter=scene") + 40);
}

/// The astronaut before a flat wall, at that share of her size, and where she then is.
std::pair<Image, cv::Mat> before_a_wall(Color wall, Size size, double scale, cv::Point corner) {
  cv::Mat person, matte;
  cv::resize(as_mat(astronaut().view()), person, {}, scale, scale, cv::INTER_AREA);
  cv::resize(as_mat(person_in(astronaut().view()).view()), matte, person.size());
  cv::erode(matte, matte, cv::Mat());
  cv::GaussianBlur(matte, matte, {}, 1.5 * scale);
  const cv::Rect place = cv::Rect(corner, person.size()) & cv::Rect(0, 0, size.width, size.height);
  const cv::Rect part = place - corner;
  cv::Mat share, whole = cv::Mat::zeros(size.height, size.width, CV_8U);
  matte(part).convertTo(share, CV_32F, 1.0 / 255);
  Image picture = flat(size, wall);
  cv::blendLinear(person(part), as_mat(picture.view())(place), share, 1 - share,
                  as_mat(picture.view())(place));
  matte(part).copyTo(whole(place));
  return {std::move(picture), whole};
}

double overlap_of(const cv::Mat& a, const cv::Mat& b) {
  return cv::countNonZero((a > 127) & (b > 127)) /
         static_cast<double>(cv::countNonZero((a > 127) | (b > 127)));
}

TEST_P(PersonTest, FindsThemInDimLightInATallPictureAndAcrossTheRoom) {
  const Image face = astronaut();
  EXPECT_GT(
      overlap_of(mask_of(filmed(face, 0.12, 1), Continuity::Restart), as_mat(person_in(face.view()).view())),
      0.93);
  const auto [tall, tall_matte] = before_a_wall(0xB0B8C0, {360, 640}, 1.2, {-70, 295});
  EXPECT_GT(overlap_of(mask_of(tall, Continuity::Restart), tall_matte), 0.9);
  const auto [far, far_matte] = before_a_wall(0xB0B8C0, {1280, 720}, 0.6, {800, 547});
  for (const Continuity step : {Continuity::Restart, Continuity::Next})
    EXPECT_GT(overlap_of(mask_of(far, step), far_matte), 0.85);
}

TEST_P(PersonTest, TheWindowFollowsAWalkerAndTakesInASecondPerson) {
  Pipeline cpu(make_cpu_backend());
  const Chain chain = chain_of("background:fill=transparent");
  const auto [other, other_matte] = before_a_wall(0xB0B8C0, {640, 360}, 0.5, {400, 216});
  for (int turn = 0; turn < 14; ++turn) {
    auto [picture, matte] = before_a_wall(0xB0B8C0, {640, 360}, 0.5, {6 * turn, 216});
    if (turn >= 7) {
      as_mat(other.view()).colRange(400, 640).copyTo(as_mat(picture.view()).colRange(400, 640));
      matte = matte | other_matte;
    }
    Frame frame = picture.view();
    frame.time = turn / 10.0;
    const Image result = run(chain, frame);
    cpu.configure(chain, frame.format, {});
    const Image expected(cpu.bgra_layout());
    cpu.run(frame, {.pictures = {expected.view()}});
    EXPECT_TRUE(same(result.view(), expected.view())) << turn;
    cv::Mat alpha;
    cv::extractChannel(as_mat(result.view()), alpha, 3);
    EXPECT_GT(overlap_of(alpha, matte), turn >= 7 && turn < 12 ? 0.4 : 0.8) << turn;
  }
}

TEST_P(PersonTest, AGreenScreenLeavesNoRim) {
  const auto [picture, matte] = before_a_wall(0x20D040, {1024, 576}, 2, {0, 0});
  const auto green_pixels = [](const Image& image) {
    std::vector<cv::Mat> planes;
    cv::split(as_mat(image.view()), planes);
    return cv::countNonZero(planes[1] - cv::max(planes[0], planes[2]) > 16);
  };
  EXPECT_LT(green_pixels(run("background:fill=808080", picture)), 40);
}

}  // namespace
}  // namespace halotone::test
