#include <fmt/format.h>
#include <rapidcheck.h>

#include <cmath>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/registry.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

/// Takes any name for a file, so that paths can be arbitrary text.
class AnyFile : public Resources {
 public:
  [[nodiscard]] NamedPalette palette(std::string_view name) const override {
    return {std::string(name), {0}};
  }
  [[nodiscard]] NamedPicture picture(std::string_view path) const override { return {std::string(path)}; }
};

Stage arbitrary_stage() {
  const auto filters = registry().filters();
  const Filter& filter = filters[*rc::gen::inRange<std::size_t>(0, filters.size())];
  Stage stage = make_stage(filter, AnyFile());
  for (const Param& param : filter.params) {
    const double number = param.low + (param.high - param.low) * *rc::gen::inRange(0, 1001) / 1000;
    std::string text = fmt::format(
        "{}", param.kind == Param::Kind::Integer ? std::floor(number) : std::min(number, param.high));
    if (param.is_length() && *rc::gen::arbitrary<bool>())
      text = fmt::format("{}%", *rc::gen::inRange(0, 801) / 8.0);
    if (!param.choices.empty()) text = *rc::gen::elementOf(param.choices);
    if (param.kind == Param::Kind::Colors || param.kind == Param::Kind::Picture) {
      text = "/" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a \",:=#\n\\%")));
    }
    set_value(stage, param.key, text, AnyFile());
  }
  stage.enabled = *rc::gen::arbitrary<bool>();
  if (*rc::gen::arbitrary<bool>())
    stage.variant = filter.variants[*rc::gen::inRange<std::size_t>(0, filter.variants.size())].name;
  if (*rc::gen::arbitrary<bool>()) stage.block = {*rc::gen::inRange(1, 33), *rc::gen::inRange(1, 33)};
  return stage;
}

TEST(ChainTextTest, AnyChainSurvivesItsText) {
  EXPECT_TRUE(rc::check([] {
    Chain chain(*rc::gen::inRange(0, 6));
    for (Stage& stage : chain) stage = arbitrary_stage();
    RC_ASSERT(parse_chain(chain_text(chain, *rc::gen::element(",", "\n", " ,\r\n")), AnyFile()) == chain);
  }));
}

TEST(ChainTextTest, AnyTextIsReadOrRefused) {
  EXPECT_TRUE(rc::check([] {
    const auto pieces = *rc::gen::container<Words>(
        rc::gen::element<std::string>("blur", "quantize", ":", ":", "k", "palette", "=", "3", "-1", ",", "\n",
                                      "\"", "#", " ", "none", "\xFF"));
    try {
      const Chain chain = parse_chain(join(pieces, ""), AnyFile());
      RC_ASSERT(parse_chain(chain_text(chain), AnyFile()) == chain);
    } catch (const UsageError& error) {
      RC_ASSERT(std::string(error.what()).ends_with('.'));
    }
  }));
}

TEST(ChainTextTest, ReadsTextAsPeopleTypeIt) {
  const Chain expected = chain_of(kDefaultChain);
  EXPECT_EQ(chain_text(expected), kDefaultChain);
  EXPECT_EQ(chain_of("# mine, with: marks\r\n\r\n  Grayscale ,\r\n\tblur : K = 3.0\r\n  # "
                     "more\r\nquantize:palette=\"GameBoy\",\r\n"),
            expected);
  EXPECT_EQ(chain_of("none"), Chain());
  EXPECT_EQ(chain_of("quantize:palette=#000000-FF004d")[0].palette()->colors, (Palette{0, 0xFF004D}));
}

TEST(RegistryTest, AFilterAddedAtRunTimeParsesAndRuns) {
  struct WithOwnFilters final : AnyFile {
    [[nodiscard]] const Registry& filters() const override { return own; }
    Registry own{built_in_filters()};
  } resources;
  const Chain earlier = parse_chain("threshold", resources);
  const auto negate = [](const Stage& stage, Layout) {
    return PixelOps{make_curve([top = stage.integer("top")](int level) { return top - level; })};
  };
  const Filter negative{.name = "negative",
                        .params = {{"top", "", Param::Kind::Integer, "255", 0, 255}},
                        .variants = {kVectorized},
                        .pixel_ops = negate};
  resources.own.add(negative);
  EXPECT_EQ(
      run_on_cpu(parse_chain("negative:top=200", resources), flat({1, 1}, 0x0064FF).view()).view().get(0, 0),
      0xC86400);
  EXPECT_EQ(earlier[0].filter, &resources.own.find("threshold"));
  EXPECT_THAT([&] { resources.own.add(negative); }, fails_with("already"));
}

TEST(ChainTextTest, NamesEachMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "'none'"},
      {"blurr", "no filter 'blurr'"},
      {"blur:radius=3", "no parameter 'radius'"},
      {"blur:k=65", "0 to 64"},
      {"blur:k=2.5", "whole number"},
      {"blur:sigma=nan", "0 to 100"},
      {"blur:3", "key=value"},
      {"blur=3", "blur:key=value"},
      {"blur:k=1:k=2", "twice"},
      {"tone:gamma=1,5", "with a point"},
      {"blur:variant=fast", "no variant"},
      {"blur:block=64x64", "4096 threads"},
      {"blur:block=99999x99999", "threads"},
      {"blur:enabled=2", "on or off"},
      {"quantize:palette=\"a", "never closed"},
      {"quantize:palette=nope", "no palette 'nope'"},
      {"multiply:mask=nope", "no mask"},
      {"blur\n\nblur:k=x", "line 3"},
      {"quantize:palette=" + random_palette(257), "at most 256"},
      {join(Words(129, "tone")), "at most 128"}};
  for (const auto& [text, cause] : mistakes)
    EXPECT_THAT([&chain = text] { chain_of(chain); }, fails_with(cause));
}

}  // namespace
}  // namespace halotone::test
