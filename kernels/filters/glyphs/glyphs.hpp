#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/field.hpp"
#include "kernels/filters/glyphs/atlas.hpp"

namespace halotone {

// A glyph's box, in cells.
inline constexpr int kGlyphColumns = 3;
inline constexpr int kGlyphRows = 5;

/// A box's mean colour. The top byte is the glyph for an edge that crosses it, or else kEdgeGlyphs.
struct GlyphBoxes {
  RepeatedCells cells;
  int level;

  HALOTONE_PORTABLE Bytes4 operator()(int column, int row) const {
    ByteSums sums;
    int across = 0;
    int down = 0;
    HALOTONE_UNROLLED
    for (int place = 0; place < kGlyphColumns * kGlyphRows; ++place) {
      const int x = place % kGlyphColumns;
      const int y = place / kGlyphColumns;
      const Color color = cells(column * kGlyphColumns + x, row * kGlyphRows + y);
      sums.add(color, x == 1 && y == 2 ? 18 : 17);
      across += 3 * (x - 1) * luma(color);
      down += (y - 2) * luma(color);
    }
    const int wide = magnitude(across);
    const int tall = magnitude(down);
    int glyph = (across > 0) == (down > 0) ? 1 : 3;
    if (wide > 2 * tall) glyph = 0;
    if (tall > 2 * wide) glyph = 2;
    return with_top_byte(sums.mean(), wide + tall > 15 * level ? glyph : kEdgeGlyphs);
  }
};

/// A box's colour, with its glyph in the top byte.
struct GlyphChoice {
  Field<Bytes4> boxes;
  const int* for_gray;

  HALOTONE_PORTABLE Bytes4 operator()(int x, int y) const {
    const Bytes4 box = boxes(x, y);
    // An eye is a box or two, and would be lost without more contrast against its neighbours.
    const int around =
        luma(boxes(x - 1, y)) + luma(boxes(x + 1, y)) + luma(boxes(x, y - 1)) + luma(boxes(x, y + 1));
    const Rgb color = clamped(channels_of(box) + (luma(box) - ((around + 2) >> 2)), 0, 255);
    const int glyph = byte_of(box, 3) < kEdgeGlyphs ? byte_of(box, 3) : fetch(for_gray + luma(color));
    // A glyph covers less than half of its box, so its colour is brighter than the picture's.
    const Color lit = pack_clamped(shift_rounded(color * (256 + 2 * (255 - brightest(color))), 8));
    return with_top_byte(lit, glyph);
  }
};

/// The cells, dimmed. They show a face's features, which are finer than a box.
struct GlyphBackdrop {
  RepeatedCells cells;
  int share;  ///< In 1/256.

  HALOTONE_PORTABLE Color operator()(int x, int y) const { return between(0, cells(x, y), share); }
};

struct GlyphBrush {
  Field<Bytes4> choices;
  const std::uint8_t* cover;
  const int *columns, *rows;  ///< For each pixel: its box in the high half, and its place in a glyph.
  int glyph_pixels;

  HALOTONE_PORTABLE Color operator()(int x, int y, Color backdrop) const {
    const int column = fetch(columns + x);
    const int row = fetch(rows + y);
    const Bytes4 choice = choices(column >> 16, row >> 16);
    const int ink = fetch(cover + (byte_of(choice, 3) * glyph_pixels + ((column + row) & 0xFFFF)));
    return between(backdrop, choice & kWhite, share_of(ink));
  }
};

/// GlyphBrush's table for `length` pixels, in boxes of that side, whose pixels are `stride` apart in a glyph.
std::vector<int> glyph_places(int length, int side, int stride);

class Glyphs {
 public:
  static int cell_of(const Stage& stage) { return fixed_point(stage.real("size") / kGlyphRows, 1); }

  template <class Renderer>
  Glyphs(Renderer& renderer, const Stage& stage, Size size)
      : level_(stage.integer("level")),
        share_(fixed_point(stage.real("backdrop"))),
        zoom_(cell_of(stage)),
        backdrop_(renderer.template field<Color>(cells_in(size, cell_of(stage)), 1)) {
    const Size box{kGlyphColumns * cell_of(stage), kGlyphRows * cell_of(stage)};
    const Size boxes{divide_up(size.width, box.width), divide_up(size.height, box.height)};
    std::tie(choice_, brush_) = renderer.keep(std::pair(box, size), [&] {
      const GlyphAtlas atlas(box);
      return std::pair(GlyphChoice{renderer.template field<Bytes4>(boxes, 1), renderer.table(atlas.for_gray)},
                       GlyphBrush{renderer.template field<Bytes4>(boxes, 0), renderer.table(atlas.cover),
                                  renderer.table(glyph_places(size.width, box.width, 1)),
                                  renderer.table(glyph_places(size.height, box.height, box.width)),
                                  box.width * box.height});
    });
  }

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    renderer.fill(choice_.boxes, GlyphBoxes{{in.second}, level_});
    renderer.fill(brush_.choices, choice_);
    renderer.fill(backdrop_, GlyphBackdrop{{in.second}, share_});
    renderer.paint(out, backdrop_, zoom_, brush_);
  }

 private:
  int level_, share_;
  Zoom zoom_;
  Field<Color> backdrop_;
  GlyphChoice choice_{};
  GlyphBrush brush_{};
};

namespace cuda {
Launcher glyphs_launcher;
}  // namespace cuda

}  // namespace halotone
