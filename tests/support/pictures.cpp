#include "tests/support/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "app/files/resources.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/person/person.hpp"

namespace halotone::test {

Chain chain_of(std::string_view text) { return parse_chain(text, FileResources()); }

Image noise(Size size, int seed) {
  Image image({size, Format::Bgr});
  cv::RNG(seed).fill(as_mat(image.view()), cv::RNG::UNIFORM, 0, kLevels);
  return image;
}

Image flat(Size size, Color color) {
  Image image({size, Format::Bgr});
  const Rgb rgb = channels_of(color);
  as_mat(image.view()).setTo(cv::Scalar(rgb.b, rgb.g, rgb.r));
  return image;
}

Image scene(Size size) {
  Image image({size, Format::Bgr});
  cv::RNG random(7);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Rgb smooth{255 * x / size.width, 128 + static_cast<int>(110 * std::sin(y / 17.0 + x / 41.0)),
                       255 * y / size.height};
      image.view().set(x, y,
                       pack_clamped(smooth + ((x / 23 + y / 19) % 5 == 0 ? -70 : 0) + random.uniform(-6, 7)));
    }
  }
  return image;
}

Image picture_of(const std::vector<Palette>& rows) {
  Image image({{static_cast<int>(rows.front().size()), static_cast<int>(rows.size())}, Format::Bgr});
  for (int y = 0; y < image.view().height; ++y) {
    for (int x = 0; x < image.view().width; ++x) image.view().set(x, y, rows[y][x]);
  }
  return image;
}

Palette colors_of(ImageView picture) {
  Palette colors;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) colors.push_back(picture.get(x, y));
  }
  return colors;
}

std::string random_palette(int count, int seed) {
  return join(colors_of(noise({count, 1}, seed).view()), "-", color_text);
}

Stage random_stage(const Filter& filter, cv::RNG& random) {
  std::string text(filter.name);
  for (const Param& param : filter.params) {
    const int draw = random.uniform(0, 8);
    double number =
        draw == 0 ? param.low
                  : random.uniform(param.low, param.low + (param.high - param.low) / (draw < 5 ? 8 : 1));
    if (draw == 1) number = param.high;
    std::string value = fmt::format("{:.{}f}", number, param.kind == Param::Kind::Integer ? 0 : 2);
    if (!param.choices.empty())
      value = param.choices[random.uniform(0, static_cast<int>(param.choices.size()))];
    if (param.kind == Param::Kind::Colors)
      value = random_palette(std::array{1, 2, 4, 5, 16, 17, 100, 256}[draw], random.uniform(0, 1000));
    if (param.kind != Param::Kind::Real || random.uniform(0, 2) == 0)
      text += fmt::format(":{}={}", param.key, value);
  }
  const Chain chain = chain_of(text);
  return finds_person(chain) && !why_no_person().empty() ? chain_of("tone").front() : chain.front();
}

testing::AssertionResult same(ImageView actual, ImageView expected) {
  if (same_picture(actual, expected)) return testing::AssertionSuccess();
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure()
           << to_text(actual.size()) << " instead of " << to_text(expected.size());
  }
  const Palette got = colors_of(actual);
  const Palette wanted = colors_of(expected);
  const auto [first, other] = std::ranges::mismatch(got, wanted);
  if (first == got.end()) return testing::AssertionFailure() << "alpha differs";
  const auto place = first - got.begin();
  return testing::AssertionFailure() << color_text(*first) << " instead of " << color_text(*other) << " at "
                                     << place % actual.width << "," << place / actual.width << " of "
                                     << to_text(actual.size());
}

std::optional<Gpu> test_gpu() {
  const GpuSearch search = find_gpu();
  if (!search.gpu && std::getenv("HALOTONE_REQUIRE_GPU") != nullptr)
    ADD_FAILURE() << "no GPU: " << search.why_not;
  return search.gpu;
}

void BackendTest::SetUp() {
  const std::optional<Gpu> gpu = GetParam() == "cuda" ? test_gpu() : std::nullopt;
  if (GetParam() == "cuda" && !gpu) GTEST_SKIP() << "no GPU";
  pipeline_ = std::make_unique<Pipeline>(make_backend(gpu));
}

Image BackendTest::run(const Chain& chain, const Image& picture, const PlanOptions& options,
                       Continuity step) {
  return run(chain, picture.view(), options, step);
}

Image BackendTest::run(const Chain& chain, const Frame& frame, const PlanOptions& options, Continuity step) {
  pipeline().configure(chain, frame.format, options);
  Image result(pipeline().bgra_layout());
  pipeline().run(frame, {.pictures = {result.view()}}, step);
  return result;
}

}  // namespace halotone::test
