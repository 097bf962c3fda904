#include "kernels/filters/glyphs/atlas.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "kernels/base/error.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/image/resample.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_fonts();

namespace {

/// Each pixel becomes the most in a disc of seven pixels across.
Image bolder(ConstImageView sheet, int top, int rows) {
  constexpr std::array kReachOfRow{0, 2, 3, 3, 3, 2, 0};
  Image bold({{sheet.width, rows}, Format::Gray});
  for_each_row(rows, [&](int y) {
    std::uint8_t* to = bold.view().row(y);
    for (int row = 0; row < std::ssize(kReachOfRow); ++row) {
      const std::uint8_t* from = sheet.row(top + y + row - 3);
      for (int shift = -kReachOfRow[row]; shift <= kReachOfRow[row]; ++shift) {
        for (int x = std::max(-shift, 0); x < std::min(sheet.width, sheet.width - shift); ++x)
          to[x] = std::max(to[x], from[x + shift]);
      }
    }
  });
  return bold;
}

/// Each glyph alone, large and bold, in a box three fifths as wide as it is high. The font is proportional,
/// so a glyph that needs more gets a wider box, and is squeezed later.
std::vector<Image> draw_master_glyphs() {
  constexpr int kHeight = 160;
  constexpr int kBaseline = 138;
  constexpr int kBolder = 7;
  const auto* file = reinterpret_cast<const unsigned char*>(embedded_fonts().begin()->second.data());
  stbtt_fontinfo font;
  if (stbtt_InitFont(&font, file, stbtt_GetFontOffsetForIndex(file, 0)) == 0)
    throw Error("the embedded font cannot be read. Build with another HALOTONE_FONT.");
  const float scale = stbtt_ScaleForMappingEmToPixels(&font, kHeight);
  std::vector<Image> glyphs;
  for (const char letter : kGlyphs) {
    Place low{}, high{};
    stbtt_GetCodepointBitmapBox(&font, letter, scale, scale, &low.x, &low.y, &high.x, &high.y);
    const Size inked{high.x - low.x, high.y - low.y};
    // With room above and below for what overhangs the box.
    const Image paper({{std::max(kHeight * 3 / 5, inked.width + 3 * kBolder), 3 * kHeight}, Format::Gray});
    const ImageView sheet = paper.view();
    stbtt_MakeCodepointBitmap(&font, sheet.row(kHeight + kBaseline + low.y) + (sheet.width - inked.width) / 2,
                              inked.width, inked.height, sheet.pitch, scale, scale, letter);
    glyphs.push_back(bolder(sheet, kHeight, kHeight));
  }
  return glyphs;
}

}  // namespace

GlyphAtlas::GlyphAtlas(Size box) : cover(kGlyphs.size() * box.area()) {
  static const std::vector<Image> kMasters = draw_master_glyphs();
  std::vector<double> inks;
  for (std::size_t glyph = 0; glyph < kGlyphs.size(); ++glyph) {
    const ImageView master = kMasters[glyph].view();
    shrink_by_area(master, {&cover[glyph * box.area()], box.width, box.height, box.width, Format::Gray});
    inks.push_back(std::accumulate(master.data, master.row(master.height), 0.0) /
                   static_cast<double>(master.size().area()));
  }
  const auto tones = inks.begin() + kEdgeGlyphs;
  const double heaviest = *std::max_element(tones, inks.end());
  for (int gray = 0; gray < kLevels; ++gray) {
    const auto miss = [&](double ink) { return std::abs(ink - heaviest * gray / 255); };
    for_gray.push_back(
        static_cast<int>(std::ranges::min_element(tones, inks.end(), {}, miss) - inks.begin()));
  }
}

}  // namespace halotone
