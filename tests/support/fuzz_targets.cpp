#include "tests/support/fuzz_targets.hpp"

#include <optional>
#include <stdexcept>

#include "app/files/palette_file.hpp"
#include "app/files/settings.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/motion.hpp"
#include "kernels/looks/cube_reader.hpp"
#include "tests/support/palette_files.hpp"

namespace halotone::test {
namespace {

/// Gives every name a value, so that no input opens a file.
class InventedResources final : public Resources {
 public:
  [[nodiscard]] NamedPalette palette(std::string_view name) const override {
    return {std::string(name), {0, kWhite}};
  }
  [[nodiscard]] NamedPicture picture(std::string_view path) const override { return {std::string(path)}; }
};

void insist(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

template <class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    insist(*error.what() != 0, "a refusal gives its cause");
    return std::nullopt;
  }
}

bool fuzz_palette(std::string_view bytes) {
  bool read = false;
  for (const char* extension : {".txt", ".pal", ".aco"}) {
    const auto colors = unless_refused([&] { return parse_palette(bytes, extension); });
    if (!colors) continue;
    insist(!colors->empty() && colors->size() <= kMaxColors, "a palette has 1 to 256 colours");
    insist(parse_palette(hex_lines(*colors)) == *colors, "a palette reads back");
    read = true;
  }
  return read;
}

bool fuzz_chain(std::string_view bytes) {
  const auto chain = unless_refused([&] { return parse_chain(as_text(bytes), InventedResources()); });
  if (!chain) return false;
  for (const char* separator : {",", "\n"})
    insist(parse_chain(chain_text(*chain, separator), InventedResources()) == *chain, "a chain reads back");
  insist(!moves(chain_at(*chain, Frame())), "every number has a value");
  return true;
}

bool fuzz_cube(std::string_view bytes) {
  const auto cube = unless_refused([&] { return parse_cube(as_text(bytes)); });
  if (!cube) return false;
  insist(std::ssize(cube->entries) == 1L * cube->side * cube->side * cube->side, "a cube is whole");
  for (const auto& places : cube->places.of) {
    for (const int place : places)
      insist(place >= 0 && place >> kCubeShareBits < cube->side - 1 && place % (2 * kCubeWhole) <= kCubeWhole,
             "a place is in a cell");
  }
  for (const Color color : {0x000000, 0xFF0080, 0x10FF30, 0xFFFFFF})
    insist(looked_up(color, cube->places, cube->entries.data(), cube->side) <= kWhite,
           "a result is a colour");
  return true;
}

bool fuzz_settings(std::string_view bytes) {
  const auto settings = unless_refused([&] { return parse_settings(bytes); });
  if (!settings) return false;
  const std::string text = settings_text(*settings);
  insist(settings_text(parse_settings(text)) == text && parse_settings(text).source == settings->source,
         "settings read back");
  unless_refused([&] { return restore_choices(*settings, InventedResources()).chain(); });
  return true;
}

}  // namespace

std::vector<FuzzTarget> fuzz_targets() {
  std::vector<std::string> palettes = in_every_format({0, 0x222126, 0xC84B31, kWhite});
  palettes.push_back(swatch_file(swatch("LAB ", {0.5F, 9, -9}) + swatch("CMYK", {0, 1, 1, 0.2F}), 2));
  palettes.push_back(
      photoshop_file({{1, 9, 9, 9, 0}, {2, 9, 9, 9, 9}, {7, 9, -9, 9, 0}, {8, 9, 0, 0, 0}}, 1));
  palettes.emplace_back(1536, '\7');
  const std::vector<std::string> chains{
      std::string(kDefaultChain),
      "none",
      "blur:k=0@0/20@2.5s,tone:gamma=0.5..2@4s,pixelate:cell=1%..3%@beat,blend:amount=0@1/1@1,none@3:fade=1",
      "# Inks\r\ntone:contrast=1.25:gamma=+2e-1\npixelate,steady",
      "blur:k=9:enabled=off:variant=packed:block=16x8\n",
      "quantize:palette=102030-#F0E0D0:match=luma:dither=bayer4,quantize:palette=auto:colors=3",
      R"(multiply:mask="./a, ""mask"".png":amount=0.5, morphology:op=open, outline, sharpen, threshold)",
      "levels:name=lit,background:fill=00FF00:name=scene,blur:k=1.5%,cartoon",
      "tone:name=a,threshold:name=b,blend:with=a:mask=b:mode=screen",
      "background:k=4%,hatch,halftone:inks=one,glyphs,tube:pitch=2%,tape,blend:mask=person",
      R"(custom:file="/a, b.cu":height=30:enabled=off,blur:variant=/mine.cu)"};
  Settings settings{.source = "caf\xE9",
                    .camera_mode = "1280x720@30",
                    .plan = {.block = {16, 8}},
                    .size = {640, 0},
                    .crop = {.shape = {16, 9}},
                    .output = {.options = {.fps = 12.5, .plays = 2, .matte = kWhite}, .ending = ".gif"}};
  remember_choices(settings, choices_for(parse_chain(chains[3], InventedResources())));
  return {
      {"palette", palettes, fuzz_palette},
      {"chain", chains, fuzz_chain},
      {"cube",
       {"TITLE \"a\"\r\nLUT_1D_SIZE 2\r\nDOMAIN_MIN 0 0 -1\r\nDOMAIN_MAX 1 2 1\r\n0 0 0\r\n1 1e-1 +1\r\n",
        "# b\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n2 2 2\n"
        "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 9\n0 -1 1\n1 1 1\n"},
       fuzz_cube},
      {"settings", {settings_text(settings), settings_text({})}, fuzz_settings},
      library_fuzz_target()};
}

}  // namespace halotone::test
