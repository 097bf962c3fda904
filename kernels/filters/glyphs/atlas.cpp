#include "kernels/filters/glyphs/atlas.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <opencv2/imgproc.hpp>
#include <stb_truetype.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/base/error.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_fonts();

namespace {

/// Each glyph alone, large and bold, in a box three fifths as wide as it is high. The font is proportional,
/// so a glyph that needs more gets a wider box, and is squeezed later.
std::vector<cv::Mat> draw_master_glyphs() {
  constexpr int kHeight = 160;
  constexpr int kBaseline = 138;
  constexpr int kBolder = 7;
  const auto* file = reinterpret_cast<const unsigned char*>(embedded_fonts().begin()->second.data());
  stbtt_fontinfo font;
  if (stbtt_InitFont(&font, file, stbtt_GetFontOffsetForIndex(file, 0)) == 0)
    throw Error("the embedded font cannot be read. Build with another HALOTONE_FONT.");
  const float scale = stbtt_ScaleForMappingEmToPixels(&font, kHeight);
  std::vector<cv::Mat> glyphs;
  for (const char letter : kGlyphs) {
    cv::Point low;
    cv::Point high;
    stbtt_GetCodepointBitmapBox(&font, letter, scale, scale, &low.x, &low.y, &high.x, &high.y);
    const cv::Size inked = high - low;
    // With room above and below for what overhangs the box.
    cv::Mat sheet = cv::Mat::zeros(3 * kHeight, std::max(kHeight * 3 / 5, inked.width + 3 * kBolder), CV_8U);
    stbtt_MakeCodepointBitmap(&font, sheet.ptr(kHeight + kBaseline + low.y, (sheet.cols - inked.width) / 2),
                              inked.width, inked.height, sheet.cols, scale, scale, letter);
    cv::dilate(sheet.rowRange(kHeight, 2 * kHeight), glyphs.emplace_back(),
               cv::getStructuringElement(cv::MORPH_ELLIPSE, {kBolder, kBolder}));
  }
  return glyphs;
}

}  // namespace

GlyphAtlas::GlyphAtlas(Size box) : cover(kGlyphs.size() * box.area()) {
  static const std::vector<cv::Mat> kMasters = draw_master_glyphs();
  std::vector<double> inks;
  for (std::size_t glyph = 0; glyph < kGlyphs.size(); ++glyph) {
    const cv::Mat fitted(box.height, box.width, CV_8U, &cover[glyph * box.area()]);
    cv::resize(kMasters[glyph], fitted, fitted.size(), 0, 0, cv::INTER_AREA);
    inks.push_back(cv::mean(kMasters[glyph])[0]);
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
