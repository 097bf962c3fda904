// The C interface.

#include <gmock/gmock.h>
#include <opencv2/imgcodecs.hpp>

#include <future>

#include "app/files/looks.hpp"
#include "kernels/api/boundary.hpp"
#include "kernels/backends/cpu/packer.hpp"
#include "kernels/palette/auto_palette.hpp"
#include "kernels/person/person.hpp"
#include "tests/support/other_cuda.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

using testing::HasSubstr;
using Guest = std::unique_ptr<halotone_pipeline, void (*)(halotone_pipeline*)>;

halotone_image c_image(ImageView view) {
  const int format = view.format == Format::Gray  ? HALOTONE_GRAY
                     : view.format == Format::Bgr ? HALOTONE_BGR
                                                  : HALOTONE_BGRA;
  return {sizeof(halotone_image), format, view.width, view.height, HALOTONE_HOST, {view.data}, {view.pitch}};
}

class LibraryTest : public BackendTest {
 protected:
  [[nodiscard]] static halotone_options options() {
    return {.size = sizeof(halotone_options),
            .backend = GetParam() == "cuda" ? HALOTONE_BACKEND_CUDA : HALOTONE_BACKEND_CPU};
  }

  static Guest create(const std::string& text) {
    const halotone_options given = options();
    halotone_pipeline* made = nullptr;
    EXPECT_EQ(halotone_create(text.c_str(), &given, &made), HALOTONE_OK) << halotone_error();
    return {made, halotone_destroy};
  }

  static Image through(const Guest& guest, const Image& picture, double time = 0) {
    Image result({picture.layout().size, Format::Bgra});
    const halotone_image in = c_image(picture.view()), out = c_image(result.view());
    EXPECT_EQ(halotone_run(guest.get(), &in, &out, time, nullptr), HALOTONE_OK) << halotone_error();
    return result;
  }

  static std::string text_of(const Guest& guest) {
    const char* text = "";
    EXPECT_EQ(halotone_chain(guest.get(), &text), HALOTONE_OK);
    return text;
  }

 private:
  Sandbox sandbox_;
};
HALOTONE_ON_BACKENDS(LibraryTest, "cpu", "cuda");

TEST_P(LibraryTest, EveryLookGivesTheEnginesBytesFrameAfterFrame) {
  for (const std::string& name : built_in_look_names()) {
    const Guest guest = create(name);
    Chain chain = built_in_look(name);
    resolve_auto_palettes(chain, single_picture(noise({97, 61}, 0).view()), pipeline());
    for (int frame = 0; frame < 3; ++frame) {
      const Image picture = noise({97, 61}, frame);
      Frame timed = picture.view();
      timed.time = frame / 30.0;
      EXPECT_TRUE(same(through(guest, picture, timed.time).view(),
                       run(chain, timed, {}, frame == 0 ? Continuity::Restart : Continuity::Next).view()))
          << name;
    }
  }
}

TEST_P(LibraryTest, TimeSaysHowFramesFollow) {
  const Guest guest = create("steady:tolerance=20");
  const auto level = [&](int gray, double time) {
    return through(guest, flat({8, 8}, gray_color(gray)), time).view().get(0, 0) & 255;
  };
  EXPECT_EQ(level(60, 1), 60);
  EXPECT_EQ(level(70, 1), 70) << "the same time is the same frame, so stills do not meet";
  EXPECT_EQ(level(80, 2), 70);
  EXPECT_EQ(level(80, 1.5), 80);
  halotone_reset(guest.get());
  EXPECT_EQ(level(85, 3), 85);
}

TEST_P(LibraryTest, AnAutomaticPaletteFitsEachStillAndOutlivesADarkStart) {
  const Guest guest = create("quantize:palette=auto:colors=2");
  for (const Color color : {0xFF0000, 0x020202})
    EXPECT_EQ(through(guest, flat({32, 32}, color)).view().get(0, 0), color);
  EXPECT_EQ(through(guest, flat({32, 32}, 0xC08060), 0.5).view().get(0, 0), 0xC08060);
}

TEST_P(LibraryTest, EveryFormatGoesInAndOutAtAnyAlignmentOnTheHostAndTheDevice) {
  std::optional<OtherCuda> other;
  if (GetParam() == "cuda") other.emplace();
  const Guest guest = create("blur:k=2,tone:gamma=1.5");
  for (const auto& [width, offset, padding] : {std::tuple{128, 0, 0}, {128, 1, 0}, {70, 3, 5}}) {
    for (int format = HALOTONE_GRAY; format <= HALOTONE_I444_10; ++format) {
      constexpr std::size_t kPlane = 8192;
      std::vector<std::uint8_t> given(4 * kPlane);
      cv::RNG(format).fill(given, cv::RNG::UNIFORM, 0, kLevels);
      const auto image_in = [&](std::uint8_t* bytes, int memory) {
        halotone_image image{sizeof image, format, width, 9, HALOTONE_HOST};
        for (int plane = 0; plane < 4; ++plane) image.data[plane] = bytes + plane * kPlane + offset;
        const Target tight = api::target_of(&image, "", {});
        for (int plane = 0; plane < 4; ++plane) image.pitch[plane] = tight.planes[plane].pitch + padding;
        image.memory = memory;
        return image;
      };
      std::vector<std::uint8_t> wanted = given;
      const halotone_image reference = image_in(wanted.data(), HALOTONE_HOST);
      const Target target = api::target_of(&reference, "", {});
      Frame frame = target.as_frame();
      frame.format.pixels.has_alpha = target.keeps_alpha();
      Packer().pack(run_on_cpu(chain_of(text_of(guest)), frame).view(), target);

      std::vector<std::uint8_t> got = given;
      const halotone_image in_place = image_in(got.data(), HALOTONE_HOST);
      ASSERT_EQ(halotone_run(guest.get(), &in_place, &in_place, 0, nullptr), HALOTONE_OK) << halotone_error();
      EXPECT_TRUE(got == wanted) << "format " << format << ", offset " << offset;
      for (int apart = 0; apart < 2 && other; ++apart) {
        std::uint8_t* from = other->allocate(given.size());
        std::uint8_t* to = apart == 1 ? other->allocate(given.size()) : from;
        for (std::uint8_t* bytes : {from, to}) other->copy(bytes, given.data(), given.size());
        const halotone_image in = image_in(from, HALOTONE_DEVICE), out = image_in(to, HALOTONE_DEVICE);
        ASSERT_EQ(halotone_run(guest.get(), &in, &out, 0, other->stream), HALOTONE_OK) << halotone_error();
        other->copy(got.data(), to, got.size());
        other->wait();
        EXPECT_TRUE(got == wanted) << "on the device: format " << format << ", offset " << offset
                                   << ", apart " << apart;
      }
    }
  }
}

TEST_P(LibraryTest, EveryFilterWritesStraightIntoBgr) {
  const Image picture = scene({128, 40});
  for (const Filter& filter : registry().filters()) {
    if (filter.finds_person != nullptr && !why_no_person().empty()) continue;
    for (const Format format : {Format::Gray, Format::Bgr}) {
      const Image given = converted(picture.view(), format);
      const Image result(given.layout());
      const halotone_image in = c_image(given.view()), out = c_image(result.view());
      ASSERT_EQ(halotone_run(create(std::string(filter.name) + ",").get(), &in, &out, 0, nullptr),
                HALOTONE_OK)
          << halotone_error();
      EXPECT_TRUE(same(result.view(),
                       converted(run_on_cpu(chain_of(filter.name), given.view()).view(), format).view()))
          << filter.name;
    }
  }
}

TEST_P(LibraryTest, WorkWaitsItsTurnOnTheCallersStreamsAndTheCallerDoesNot) {
  if (GetParam() != "cuda") GTEST_SKIP() << "no streams";
  const Image picture = scene({256, 64});
  const std::size_t bytes = picture.layout().bytes();
  OtherCuda first, second;
  std::uint8_t* source = first.allocate(bytes);
  halotone_image in = c_image(picture.view());
  in.memory = HALOTONE_DEVICE;
  halotone_image out = in;
  in.data[0] = first.allocate(bytes);
  out.data[0] = first.allocate(bytes);
  first.copy(source, picture.view().data, bytes);
  const Guest guest = create("tone:gamma=2,blur:k=3,multiply,quantize:palette=pico8:dither=bayer4");
  ASSERT_EQ(halotone_run(guest.get(), &in, &out, 0, first.stream), HALOTONE_OK) << halotone_error();
  first.wait();

  first.delay(1500);
  first.copy(in.data[0], source, bytes);
  for (const auto& [key, value] : {std::pair{"tone.gamma", "0.7"},
                                   {"blur.k", "2"},
                                   {"multiply.amount", "0.5"},
                                   {"quantize.strength", "0.4"}}) {
    ASSERT_EQ(halotone_set(guest.get(), key, value), HALOTONE_OK) << halotone_error();
    ASSERT_EQ(halotone_run(guest.get(), &in, &out, 0, first.stream), HALOTONE_OK) << halotone_error();
    EXPECT_TRUE(first.busy()) << key;
  }
  ASSERT_EQ(halotone_run(guest.get(), &in, &out, 0, second.stream), HALOTONE_OK);
  const Image result(picture.layout());
  second.copy(result.view().data, out.data[0], bytes);
  second.wait();
  EXPECT_TRUE(same(result.view(), run_on_cpu(chain_of(text_of(guest)), picture.view()).view()));

  in.memory = HALOTONE_HOST;
  EXPECT_EQ(halotone_run(guest.get(), &in, &out, 0, nullptr), HALOTONE_INVALID);
  in = c_image(picture.view());
  in.memory = HALOTONE_DEVICE;
  EXPECT_EQ(halotone_run(guest.get(), &in, &out, 0, nullptr), HALOTONE_INVALID);
  EXPECT_EQ(std::async([&] { return through(create("blur"), picture), OtherCuda::current_context(); }).get(),
            nullptr);
}

TEST_P(LibraryTest, SetsByKeyAndListsWhatCanBeSet) {
  const Guest guest = create("blur,tone:name=warm,blur:k=5");
  for (const auto& [key, value] : {std::pair{"blur2.k", "2%"},
                                   {"warm.gamma", "2"},
                                   {"cell", "4"},
                                   {"strength", "0.5"},
                                   {"background", "00FF00"}})
    EXPECT_EQ(halotone_set(guest.get(), key, value), HALOTONE_OK) << halotone_error();
  const std::string text = text_of(guest);
  EXPECT_EQ(text,
            "background:fill=00FF00,blur:k=3,tone:gamma=2:name=warm,blur:k=2%,pixelate:cell=4,blend:with="
            "source:amount=0.5");
  for (const auto& [key, value] : {std::pair{"blur.k", "65"},
                                   {"sharpen.k", "1"},
                                   {"blur", "1"},
                                   {"k", "x"},
                                   {"only", "cats"},
                                   {"background", ""},
                                   {"look", "x"}})
    EXPECT_EQ(halotone_set(guest.get(), key, value), HALOTONE_INVALID) << key;
  EXPECT_EQ(text_of(guest), text);

  halotone_param param{.size = sizeof param};
  int count = 0;
  for (; halotone_get_param(guest.get(), count, &param) == HALOTONE_OK; ++count)
    EXPECT_EQ(halotone_set(guest.get(), param.key, param.value), HALOTONE_OK) << param.key;
  EXPECT_GT(count, 8);
  halotone_get_param(guest.get(), 0, &param);
  EXPECT_EQ(
      std::tuple(std::string(param.key), std::string(param.value), param.kind, param.high, param.is_length),
      std::tuple("blur.k", "3", HALOTONE_INTEGER, 64, 1));
  halotone_set(guest.get(), "look", "none");
  EXPECT_THAT(text_of(guest), testing::StartsWith("background")) << "it stays hidden";

  save_look(saved_look_path("aa"), chain_of("threshold"));
  halotone_entry entry{.size = sizeof entry};
  ASSERT_EQ(halotone_list(HALOTONE_LOOKS, 0, &entry), HALOTONE_OK);
  EXPECT_EQ(text_of(create(entry.name)), "threshold:level=128");
  EXPECT_EQ(halotone_list(HALOTONE_FILTERS, 1000, &entry), HALOTONE_END);
}

TEST_P(LibraryTest, ALookFindsItsPngsBesideItAndRunsNoKernelUnasked) {
  std::filesystem::create_directory("there");
  cv::imwrite("there/mask.png", as_mat(scene({20, 12}).view()));
  cv::imwrite("there/mask.jpg", as_mat(scene({20, 12}).view()));
  write_file("there/inks.hex",
             "\xEF\xBB\xBF"
             "102030\r\nF0E0D0\r\n");
  write_file("there/my look.look", "multiply:mask=mask.png\nquantize:palette=inks.hex\n");
  const Image picture = noise({40, 30});
  EXPECT_TRUE(same(through(create("there/my look.look"), picture).view(),
                   run_on_cpu(load_look("there/my look.look"), picture.view()).view()));
  for (const auto& [text, cause] : {std::pair{"multiply:mask=there/mask.jpg", "must be a PNG"},
                                    {"custom:file=a.cu", "not allowed"},
                                    {"blur:variant=a.cu", "not allowed"},
                                    {"pico9", "pico8"},
                                    {"gone.look", "No such file"},
                                    {"", "empty"}}) {
    halotone_pipeline* made = nullptr;
    EXPECT_NE(halotone_create(text, nullptr, &made), HALOTONE_OK);
    EXPECT_THAT(halotone_error(), HasSubstr(cause));
    EXPECT_EQ(made, nullptr);
  }
  EXPECT_EQ(halotone_set(create("blur").get(), "blur.variant", "a.cu"), HALOTONE_INVALID);
}

TEST_P(LibraryTest, BadArgumentsGiveAStatusAndAMessage) {
  const Guest guest = create("blur");
  const Image picture = noise({9, 9});
  const halotone_image good = c_image(picture.view());
  const std::vector<std::pair<std::function<void(halotone_image&)>, const char*>> faults{
      {[](auto& image) { image.size = 0; }, "sizeof"},
      {[](auto& image) { image.format = 0; }, "format"},
      {[](auto& image) { image.width = -1; }, "a side"},
      {[](auto& image) { image.height = 1 << 20; }, "a side"},
      {[](auto& image) { image.height = 8; }, "differ"},
      {[](auto& image) { image.data[0] = nullptr; }, "plane"},
      {[](auto& image) { image.pitch[0] = -27; }, "pitch"},
      {[](auto& image) { image.pitch[0] = 26; }, "pitch"},
      {[](auto& image) { image.memory = 7; }, "memory"},
      {[](auto& image) { image.memory = HALOTONE_DEVICE; }, "pipeline"},
      {[](auto& image) { image.format = HALOTONE_NV12; }, "plane"},
      {[](auto& image) { image.format = HALOTONE_YUYV; }, "even"}};
  for (const auto& [spoil, cause] : faults) {
    halotone_image bad = good;
    spoil(bad);
    for (const auto& [in, out] : {std::pair{&good, &std::as_const(bad)}, {&bad, &good}}) {
      EXPECT_EQ(halotone_run(guest.get(), in, out, 0, nullptr), HALOTONE_INVALID);
      EXPECT_THAT(halotone_error(), HasSubstr(cause));
    }
  }
  EXPECT_THAT(
      (std::array{halotone_run(nullptr, &good, &good, 0, nullptr),
                  halotone_run(guest.get(), nullptr, &good, 0, nullptr),
                  halotone_run(guest.get(), &good, &good, NAN, nullptr),
                  halotone_create("blur", nullptr, nullptr), halotone_set(guest.get(), nullptr, nullptr),
                  halotone_chain(guest.get(), nullptr), halotone_reset(nullptr), halotone_list(0, 0, nullptr),
                  halotone_get_param(guest.get(), 0, nullptr)}),
      testing::Each(HALOTONE_INVALID));
  halotone_destroy(nullptr);
}

TEST_P(LibraryTest, PipelinesOnThreadsDoNotMeet) {
  const Image picture = scene({128, 72});
  std::vector<std::future<void>> threads;
  for (const char* look : {"pico8", "pencil", "crt", "pico8"}) {
    threads.push_back(std::async(std::launch::async, [&, look] {
      const Image expected = run_on_cpu(built_in_look(look), picture.view());
      for (int turn = 0; turn < 3; ++turn)
        EXPECT_TRUE(same(through(create(look), picture).view(), expected.view())) << look;
    }));
  }
}

}  // namespace
}  // namespace halotone::test
