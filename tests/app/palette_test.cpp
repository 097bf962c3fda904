#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <rapidcheck.h>

#include <algorithm>

#include "app/files/palette_file.hpp"
#include "app/files/resources.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/looks/built_in_palettes.hpp"
#include "tests/support/palette_files.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/sandbox.hpp"

namespace halotone::test {
namespace {

using namespace std::string_literals;
using PaletteTest = SandboxTest;

rc::Gen<Palette> any_palette() {
  return rc::gen::nonEmpty(
      rc::gen::unique<Palette>(rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Color>(0, kWhite + 1))));
}

TEST_F(PaletteTest, EveryFormatGivesTheColorsInOrder) {
  EXPECT_TRUE(rc::check([] {
    const Palette colors = *any_palette();
    for (const std::string& bytes : in_every_format(colors)) RC_ASSERT(parse_palette(bytes) == colors);
  }));
}

TEST_F(PaletteTest, DamageIsReadOrRefusedAndNeverCrashes) {
  EXPECT_TRUE(rc::check([] {
    std::string bytes = *rc::gen::elementOf(in_every_format(*any_palette()));
    bytes[*rc::gen::inRange<std::size_t>(0, bytes.size())] = *rc::gen::arbitrary<char>();
    if (*rc::gen::arbitrary<bool>()) bytes.resize(*rc::gen::inRange<std::size_t>(0, bytes.size()));
    try {
      const std::size_t count = parse_palette(bytes).size();
      RC_ASSERT(count >= 1 && count <= kMaxColors);
    } catch (const Error& error) {
      RC_ASSERT(std::string(error.what()).ends_with('.'));
    }
  }));
}

TEST_F(PaletteTest, TellsAColorTableFromTextOfItsLength) {
  EXPECT_EQ(parse_palette("\x10\x20\x30"s + std::string(765, '\xFF')), (Palette{0x102030, kWhite}));
  EXPECT_EQ(parse_palette(hex_lines(colors_of(noise({96, 1}).view())) + std::string(96, '\n')).size(), 96);
}

TEST_F(PaletteTest, ConvertsAdobesOtherModels) {
  const std::string swatches = swatch("Gray", {0.5F}) + swatch("CMYK", {0, 1, 1, 0.2F}) +
                               swatch("LAB ", {0.29568F, 68.287F, -112.03F});
  EXPECT_EQ(parse_palette(swatch_file(swatches, 3)), (Palette{0x808080, 0xCC0000, 0x0000FF}));
}

TEST_F(PaletteTest, ConvertsPhotoshopsOtherModels) {
  const std::vector<PhotoshopSwatch> swatches{{0, 0xFF00, 0x8000, 0, 0},
                                              {1, 21845, 65535, 32896, 0},
                                              {2, 65535, 0, 0, 52428},
                                              {7, 2957, 6829, -11203, 0},
                                              {8, 2500, 0, 0, 0}};
  for (const std::string& bytes : {photoshop_file(swatches, 1), photoshop_file(swatches, 2)}) {
    EXPECT_EQ(parse_palette(bytes), (Palette{0xFF8000, 0x008000, 0xCC0000, 0x0000FF, 0xBFBFBF}));
    EXPECT_THAT([&] { parse_palette(bytes.substr(0, 48), ".aco"); }, fails_with("cut short"));
  }
}

std::string raw_rgb(const Palette& colors) {
  return join(colors, "", [](Color color) { return big_endian(color, 3); });
}

TEST_F(PaletteTest, ReadsRawTablesOfEmulators) {
  for (const int count : {4, 16, 55, 64, 128, 256}) {
    Palette colors = colors_of(noise({count, 1}).view());
    colors[1] = 0;
    EXPECT_EQ(parse_palette(raw_rgb(colors), ".pal"), colors) << count;
  }
  const Palette tables = colors_of(noise({512, 1}).view());
  write_file("nes", raw_rgb(tables));
  const Outcome outcome = halotone("palette ./nes");
  EXPECT_EQ(outcome.out, hex_lines({tables.begin(), tables.begin() + 64}));
  EXPECT_THAT(outcome.err, testing::HasSubstr("emphasis"));
  EXPECT_THAT([&] { parse_palette(raw_rgb(tables).substr(0, 192), ".act"); }, fails_with("192 bytes"));
}

TEST_F(PaletteTest, DamagedTextIsNeverTakenForATable) {
  for (std::string bytes :
       {"JASC-PAL\n0100\n1\n1 2 3\n"s, "ff0000\n00ff00\n"s, "f\0f\0f\0f\0f\0f\0\n\0"s, ""s}) {
    bytes.resize(48);
    EXPECT_THAT([&] { parse_palette(bytes, ".pal"); }, fails_with("damaged"));
  }
}

TEST_F(PaletteTest, ScalesVgasSixBitsAndSaysSo) {
  const std::string table = "\x3F\x17\x0C\1\2\3"s + std::string(762, '\0');
  write_file("vga.pal", table);
  const Outcome outcome = halotone("palette vga.pal");
  EXPECT_EQ(outcome.out, "FF5D30\n04080C\n000000\n");
  EXPECT_THAT(outcome.err, testing::HasSubstr("6 bits"));
  EXPECT_EQ(parse_palette(table, ".act").front(), 0x3F170C) << "Photoshop's is just dark";
}

TEST_F(PaletteTest, FindsTheAlphaOfEightDigitsAndTheEndOfEachLine) {
  const std::vector<std::pair<std::string, Palette>> files{
      {"5e315bBB\n8c3f5dBB\n", {0x5E315B, 0x8C3F5D}},
      {"ff0000ff 00ff00ff 12345600", {0xFF0000, 0x00FF00}},
      {"ff0000BB 00ff00BB", {0xFF0000, 0x00FF00}},
      {"#ff0000ff", {0xFF0000}},
      {"#ff123456 #ff654321", {0x123456, 0x654321}},
      {"FF0000FF", {0x0000FF}},
      {"0xFF102030, 0x80405060, 0x00708090, 0xFFA0B0C0", {0x102030, 0x405060, 0xA0B0C0}},
      {"; RRGGBBAA\n12345678", {0x123456}},
      {"; paint.net Palette File\n800000FF;FFFFFFFF\n40FF00FF ; pink", {0x0000FF, 0xFF00FF}},
      {"; Picked in Paint.NET\nff0000;00ff00", {0xFF0000, 0x00FF00}},
      {"FFFF0000 ; red\nFF0000FF ; facade\n", {0xFF0000, 0x0000FF}},
      {"ff0000;00ff00; 0000ff ; 123456;", {0xFF0000, 0x00FF00, 0x0000FF, 0x123456}},
      {"ff0000; red, as in 123456\n00ff00 // green\n# 0000ff # blue; 123456", {0xFF0000, 0x00FF00, 0x0000FF}},
      {"JASC-PAL\n0100\n3\n1 2 3 ; 0\n; none\n4;5;6\n7 8 9 # last one", {0x010203, 0x040506, 0x070809}},
      {R"x({"colors": [{"color": "(1, 0, 0, 1)", "index": 5}, {"color": "(0, 0, 0, 0)", "index": 0},
                       {"color": "0,0,1,1", "index": 2}]})x",
       {0x0000FF, 0xFF0000}}};
  for (const auto& [text, colors] : files) EXPECT_EQ(parse_palette(text), colors) << text;
  write_file("rgba.hex", files.front().first);
  EXPECT_THAT(halotone("palette rgba.hex").err, testing::HasSubstr("It is read as RRGGBBAA"));
}

TEST_F(PaletteTest, ColorsKeepsSomeOfALongPalettesOwn) {
  const Palette all = colors_of(noise({729, 1}).view());
  write_file("big", hex_lines(all));
  const Palette kept = parse_palette(halotone("palette ./big --colors 12").out);
  ASSERT_EQ(kept.size(), 12);
  Palette in_order = all;
  std::erase_if(in_order, [&](Color color) { return std::ranges::count(kept, color) == 0; });
  EXPECT_EQ(kept, in_order);
  ASSERT_TRUE(succeeded(halotone("render demo --size 64 --palette big --colors 12 -o a.png")));
  EXPECT_THAT(read_palette("a.png"), testing::IsSubsetOf(kept));
  write_file("few.hex", "ffffff 000000");
  EXPECT_EQ(read_reduced_palette("few.hex", 12), (Palette{kWhite, 0}));
  write_file("bad.gpl", "GIMP Palette\n1 2\n");
  EXPECT_TRUE(refused(halotone("palette bad.gpl --colors 4"), 1, "line 2"));
}

TEST_F(PaletteTest, AColorMayStartAsAColorBookDoes) {
  EXPECT_EQ(parse_palette("8BCB4F\n000000\n"), (Palette{0x8BCB4F, 0}));
}

TEST_F(PaletteTest, RefusesWithTheCauseAndTheLine) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"", "is empty"},
      {"GIMP Palette\n", "no colours"},
      {"GIMP Palette\n\n1 2 3\n1 2 300\n", "line 4"},
      {"JASC-PAL\r\n0100\r\n2\r\n1 2 3\r\n1 2", "line 5"},
      {"000000\nfff\n", "line 2"},
      {"12345678\n9abcdef0\n", "345678 as AARRGGBB, and 123456 as RRGGBBAA"},
      {"ff0000;00ff0;0000ff\n", "'00ff0'"},
      {"{\"colors\": [\n\"ff0000\",", "line 2"},
      {"{\"colors\": [{\"data\": \"ff000000\"}]}", "Export the palette as .gpl"},
      {"<?xml version=\"1.0\"?>", "XML"},
      {"8BCB\0\1"s, "colour book"},
      {photoshop_file({{3, 1, 2, 3, 4}}, 1), "Pantone"},
      {"\1\2\3\0\5"s, "no palette of a known format"},
      {"PK\3\4zip", ".gpl"},
      {"\1\2\3\4\xE0\xA5\1\1", "Aseprite sprite"},
      {swatch_file(swatch("Gray", {0}), 9), "cut short"},
      {"\xFF\xFE"
       "0\0000\0"s,
       "UTF-16"},
      {hex_lines(colors_of(noise({257, 1}).view())), "--colors 64"},
      {std::string(kMaxTextBytes + 1, '\n'), "1 MiB"}};
  for (const auto& [bytes, cause] : files) {
    write_file("palette", bytes);
    EXPECT_THAT([] { read_palette("palette"); }, fails_with(cause));
  }
}

TEST_F(PaletteTest, ReadsAGridImageWhateverItsName) {
  cv::Mat grid;
  cv::resize(as_mat(picture_of({{1, 0xFF0000}, {3, 1}}).view()), grid, {}, 8, 8, cv::INTER_NEAREST);
  cv::imwrite("grid.png", grid);
  std::filesystem::rename("grid.png", "grid%d.gpl");
  EXPECT_EQ(read_palette("grid%d.gpl"), (Palette{1, 0xFF0000, 3}));
}

TEST_F(PaletteTest, WhatIsWrittenReadsBack) {
  for (const NamedPalette& palette : built_in_palettes()) {
    for (const char* name : {"a.gpl", "a.hex", "a.PNG"}) {
      write_file(name, palette_file_bytes(name, palette.colors));
      EXPECT_EQ(read_palette(name), palette.colors) << palette.name << name;
    }
  }
  EXPECT_THAT(read_file("a.gpl"), testing::HasSubstr("Name: a\n"));
  EXPECT_EQ(built_in_palettes().size(), 13);
}

}  // namespace
}  // namespace halotone::test
