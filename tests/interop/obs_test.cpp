#include <malloc.h>
#include <opencv2/imgcodecs.hpp>

#include "kernels/looks/looks.hpp"
#include "tests/support/faces.hpp"
#include "tests/support/obs_host.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/screen.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;

class ObsTest : public SandboxTest {
 protected:
  ObsTest() { show(astronaut({322, 182})); }

  void show(const Image& picture) {
    source = converted(picture.view(), Format::Bgra);
    cv::imwrite("in.png", as_mat(source.view()));
  }

  static Image rendered(const std::string& options) {
    EXPECT_TRUE(succeeded(halotone("render in.png --overwrite -o out.png " + options)));
    return converted(to_image(cv::imread("out.png")).view(), Format::Bgra);
  }

  /// A camera keeps sending.
  Image drawn(const ObsSource& shown) {
    ObsHost::feed(shown, source.view());
    return ObsHost::drawn(shown);
  }

  testing::AssertionResult comes_to(const ObsSource& shown, const Image& expected) {
    testing::AssertionResult result = testing::AssertionFailure();
    eventually([&] { return bool(result = same(drawn(shown).view(), expected.view())); });
    return result;
  }

  bool says(const ObsSource& filter, const std::string& text) {
    return eventually([&] {
      drawn(camera);
      return ObsHost::status_of(filter).find(text) != std::string::npos;
    });
  }

  bool shows_nothing() { return cv::norm(as_mat(drawn(camera).view()), cv::NORM_INF) == 0; }

  Screen screen;
  ObsHost host{built("lib/obs-plugins/halotone.so")};
  ObsSource camera = ObsHost::camera();
  Image source;
};

TEST_F(ObsTest, EachControlGivesRendersBytes) {
  const ObsSource filter = ObsHost::add_filter(camera, "{}");
  EXPECT_TRUE(comes_to(camera, rendered("--look toon")));
  EXPECT_THAT(ObsHost::status_of(filter),
              HasSubstr(std::getenv("HALOTONE_REQUIRE_GPU") ? "frames never leave" : "On the "));
  for (const auto& [settings, options] :
       {std::pair{R"({"look": "pico8", "cell": 5, "palette": "nes"})", "--look pico8 --cell 5 --palette nes"},
        {R"({"cell": 3, "strength": 0.25})", "--look pico8 --cell 3 --palette nes --strength 0.25"},
        {R"({"cell": 0, "strength": 1, "palette": "", "chain": "blur:k=7"})", "--chain blur:k=7"},
        {R"({"only": "faces"})", "--chain blur:k=7 --only faces"},
        {R"({"only": "all", "follow": true})", "--chain blur:k=7 --follow"},
        {R"({"follow": false, "chain": "quantize:palette=auto:follow=off"})",
         "--chain quantize:palette=auto"}}) {
    ObsHost::change(filter, settings);
    EXPECT_TRUE(comes_to(camera, rendered(options))) << options;
  }
}

TEST_F(ObsTest, TheBackgroundIsRemovedOrColored) {
  HALOTONE_NEEDS_PERSON_MODEL()
  const ObsSource filter = ObsHost::add_filter(camera, R"({"look": "none", "background": "removed"})");
  const auto pixel = [&](int x, int y) {
    return reinterpret_cast<const Color*>(drawn(camera).view().row(y))[x];
  };
  ASSERT_TRUE(says(filter, "On the "));
  EXPECT_EQ(pixel(310, 5), 0);
  EXPECT_EQ(pixel(140, 80), source.view().get(140, 80) | 0xFF000000);
  ObsHost::change(filter, R"({"background": "color", "color": 4278190335})");
  EXPECT_TRUE(eventually([&] {
    EXPECT_THAT(pixel(310, 5), testing::AnyOf(0, 0xFFFF0000)) << "never the room";
    return pixel(310, 5) == 0xFFFF0000;
  }));
}

TEST_F(ObsTest, ASourcesOwnAlphaComesThroughStraight) {
  as_mat(source.view()).setTo(cv::Scalar(40, 200, 250, 128));
  const ObsSource filter = ObsHost::add_filter(camera, R"({"chain": "grayscale"})");
  ASSERT_TRUE(says(filter, "On the "));
  const int gray = luma(Rgb{250, 200, 40});
  EXPECT_LE(
      cv::norm(cv::mean(as_mat(drawn(camera).view())) - cv::Scalar(gray, gray, gray, 128), cv::NORM_INF), 0);
  const ObsSource second = ObsHost::add_filter(camera, R"({"chain": "none"})");
  ASSERT_TRUE(says(second, "On the "));
  EXPECT_LE(
      cv::norm(cv::mean(as_mat(drawn(camera).view())) - cv::Scalar(gray, gray, gray, 128), cv::NORM_INF), 1)
      << "by way of premultiplied";
}

TEST_F(ObsTest, ABadChainKeepsTheLastGoodOneAndNeverShowsTheRoom) {
  const ObsSource filter = ObsHost::add_filter(camera, R"({"chain": "<b>blur"})");
  EXPECT_TRUE(says(filter, "&lt;b>blur"));
  EXPECT_TRUE(comes_to(camera, source)) << "nothing was to be hidden";
  ObsHost::change(filter, R"({"chain": "grayscale"})");
  EXPECT_TRUE(comes_to(camera, rendered("--chain grayscale")));
  ObsHost::change(filter, R"({"chain": "blur:k=900"})");
  EXPECT_TRUE(says(filter, "k cannot be"));
  show(astronaut({200, 120}));
  EXPECT_TRUE(comes_to(camera, rendered("--chain grayscale"))) << "at a new size too";
  EXPECT_THAT(ObsHost::status_of(filter), HasSubstr("k cannot be"));
  for (const char* hiding :
       {R"({"background": "blur"})", R"({"background": "none", "chain": "background:fill=gone.png"})",
        R"({"chain": "pixelat", "only": "faces"})"}) {
    ObsHost::change(filter, hiding);
    sleep_seconds(0.2);
    EXPECT_TRUE(shows_nothing()) << hiding;
  }
}

TEST_F(ObsTest, ALostLookShowsNothingAndAKernelFileIsNotRun) {
  const ObsSource filter = ObsHost::add_filter(camera, R"({"look": "deleted"})");
  EXPECT_TRUE(says(filter, "deleted"));
  EXPECT_TRUE(shows_nothing()) << "it may have had a background";
  write_file("mine.cu", "");
  ObsHost::change(filter, R"({"chain": "custom:file=mine.cu"})");
  EXPECT_TRUE(says(filter, "not allowed"));
}

TEST_F(ObsTest, HotkeysSwitchLooksAndLoseNoChain) {
  std::filesystem::create_directories(saved_look_file("mine").parent_path());
  write_file(saved_look_file("mine"), "threshold");
  const ObsSource filter = ObsHost::add_filter(camera, R"({"chain": "blur:k=9"})");
  ASSERT_TRUE(says(filter, "On the "));
  for (const auto& [key, options] : {std::pair{"look.gameboy", "--look gameboy"},
                                     {"previous", "--look crt"},
                                     {"next", "--look gameboy"},
                                     {"look.mine", "--chain threshold"},
                                     {"chain", "--chain blur:k=9"}}) {
    ObsHost::press(std::string("halotone.fx.") + key);
    EXPECT_TRUE(comes_to(camera, rendered(options))) << key;
  }
}

TEST_F(ObsTest, TwoInstancesAndNewSizes) {
  const ObsSource other = ObsHost::camera("other");
  const ObsSource first = ObsHost::add_filter(camera, R"({"look": "gameboy"})");
  const ObsSource second = ObsHost::add_filter(other, R"({"look": "sepia"})");
  for (const Size size : {Size{640, 360}, Size{33, 17}, Size{256, 256}}) {
    show(astronaut(size));
    EXPECT_TRUE(comes_to(camera, rendered("--look gameboy")));
    EXPECT_TRUE(comes_to(other, rendered("--look sepia")));
  }
}

TEST_F(ObsTest, AHundredComingsAndGoingsLeaveMemoryFlat) {
  const auto held_after = [&](int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      const ObsSource filter = ObsHost::add_filter(camera, R"({"look": "pico8"})");
      EXPECT_TRUE(turn % 4 == 0 || says(filter, "On the "));  // Some go while they are being built.
    }
    obs_wait_for_destroy_queue();
    const struct mallinfo2 heap = mallinfo2();
    return std::tuple(heap.uordblks + heap.hblkhd, bnum_allocs(), files_in("/proc/self/task").size());
  };
  const auto [bytes, blocks, threads] = held_after(10);
  const auto [later_bytes, later_blocks, later_threads] = held_after(100);
  EXPECT_LT(later_bytes, bytes + 2'000'000);
  EXPECT_LT(later_blocks, blocks + 50);
  EXPECT_LE(later_threads, threads + 1);
}

}  // namespace
}  // namespace halotone::test
