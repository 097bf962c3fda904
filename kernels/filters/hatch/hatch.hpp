#pragma once

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/lines.hpp"
#include "kernels/palette/hash.hpp"

namespace halotone {

inline constexpr int kHatchLayers = 3;

/// The strokes that could cross each pixel, and the paper's grain: four bits for each layer, and four more.
/// They are fixed to the paper, so they are drawn once.
class Strokes {
 public:
  Strokes(double spacing, int grain);

  HALOTONE_PORTABLE std::uint16_t operator()(int x, int y) const {
    std::uint32_t bits = scramble((x * grain_ >> 16) + 16384 * (y * grain_ >> 16)) & 0xF000;
    HALOTONE_UNROLLED
    for (int layer = 0; layer < kHatchLayers; ++layer) {
      const int across = x * sines_[layer] + y * cosines_[layer];
      const std::uint32_t track = scramble(4 * (across >> 16) + layer);
      // A stroke is 16 spacings long, and each track starts its own somewhere else.
      const int along = ((x * cosines_[layer] - y * sines_[layer]) >> 4) + static_cast<int>(track & 0xFFFF);
      const std::uint32_t stroke = scramble(track + (along >> 16));
      const int from_middle = (along >> 8 & 255) - 128;
      const int centre = 96 + byte_of(stroke, 0) / 4 + ((byte_of(stroke, 1) - 128) * from_middle >> 9);
      const int depth = 104 - magnitude((across >> 8 & 255) - centre) - (from_middle * from_middle >> 8);
      bits |= (capped(depth, 64) * (128 + byte_of(stroke, 2) / 2) >> 10) << 4 * layer;
    }
    return static_cast<std::uint16_t>(bits);
  }

 private:
  int sines_[kHatchLayers] = {};  // Over the spacing, in 1/65536.
  int cosines_[kHatchLayers] = {};
  int grain_;  // Grains a pixel, in 1/65536.
};

struct HatchBrush {
  Field<std::uint16_t> strokes;
  int cell;
  int shading;  ///< In 1/768.
  int tint;     ///< In 1/256.

  HALOTONE_PORTABLE Color operator()(int x, int y, Bytes4 traced) const {
    constexpr Color kGraphite = 0x24242C;
    constexpr Color kPaper = 0xFAF6EC;
    const int bits = strokes(x, y);
    const Rgb color = channels_of(traced);
    const int gray = luma(traced);
    // Each darker tone brings in a further layer, and presses harder on it.
    const int hatching = (bits & 15) * capped(215 - gray, 80) + (bits >> 4 & 15) * capped(130 - gray, 70) +
                         (bits >> 8 & 15) * capped(70 - gray, 60);
    const int shade = (hatching + 2 * (255 - gray)) * shading >> 12;
    const int line = capped((byte_of(traced, 3) - 112) * (4 + cell), 255);
    const int grain = 49 + (bits >> 12);
    const int kept = (256 - capped(shade * grain >> 6, 220)) * (256 - (line * grain >> 6)) >> 8;
    return pack_clamped(channels_of(between(kGraphite, kPaper, kept)) +
                        shift_rounded((color + -gray) * tint, 8));
  }
};

class Hatch {
 public:
  static int cell_of(const Stage& stage) { return line_cell(stage.real("size")); }

  template <class Renderer>
  Hatch(Renderer& renderer, const Stage& stage, Size size)
      : brush_{renderer.template field<std::uint16_t>(size, 0), cell_of(stage),
               fixed_point(stage.real("shading"), 768), fixed_point(stage.real("tint"))},
        lines_(renderer, size, stage.real("size"), stage.integer("level")) {
    renderer.fill(brush_.strokes, Strokes(stage.real("spacing"), divide_up(brush_.cell, 2)));
  }

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    renderer.paint(out, lines_.trace(renderer, lines_.study(renderer, in.second)), Zoom(brush_.cell), brush_);
  }

 private:
  HatchBrush brush_;
  LineFinder lines_;
};

namespace cuda {
Launcher hatch_launcher;
}  // namespace cuda

}  // namespace halotone
