#pragma once

#include <string_view>
#include <vector>

#include "kernels/image/image.hpp"

namespace halotone {

/// The first four stand for edges that run that way, and the others for tones.
inline constexpr std::string_view kGlyphs = "|/-\\ .:;+=*coxaeS#8@";
inline constexpr int kEdgeGlyphs = 4;

/// kGlyphs in the embedded font, each fitted to one box.
struct GlyphAtlas {
  explicit GlyphAtlas(Size box);

  std::vector<std::uint8_t> cover;  ///< Glyph after glyph, row after row.
  std::vector<int> for_gray;        ///< The glyph whose ink is nearest to that share of the heaviest one's.
};

}  // namespace halotone
