#pragma once

#include <cstdlib>

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/lines.hpp"

namespace halotone {

struct Outline {
  int level;
  int width;
  int strength;  ///< In 1/255.

  explicit Outline(const Stage& stage)
      : level(stage.integer("level")),
        width(fixed_point(stage.real("width"), 1)),
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
        strength(static_cast<int>(stage.real("strength") * 255 + 0.5)) {}

  /// How much of a pixel the ink leaves, out of 255, given its two Sobel sums.
  [[nodiscard]] HALOTONE_PORTABLE int kept(int across, int along) const {
    return 255 - byte_product(clamped(4 * (abs(across) + abs(along) - 4 * level), 0, 255), strength);
  }

  /// `pixel`, darkened by the edge at (x, y). `gray_at(x, y)` gives the picture's luma.
  template <class GrayAt>
  HALOTONE_PORTABLE Color operator()(Color pixel, int x, int y, const ConstImageView& image,
                                     const GrayAt& gray_at) const {
    const int left = clamped(x - width, 0, image.width - 1);
    const int right = clamped(x + width, 0, image.width - 1);
    const int up = clamped(y - width, 0, image.height - 1);
    const int down = clamped(y + width, 0, image.height - 1);
    const int falling = gray_at(right, down) - gray_at(left, up);
    const int rising = gray_at(right, up) - gray_at(left, down);
    const int across = falling + rising + 2 * (gray_at(right, y) - gray_at(left, y));
    const int along = falling - rising + 2 * (gray_at(x, down) - gray_at(x, up));
    const int share = kept(across, along);
    return share == 255 ? pixel : multiplied(pixel, gray_color(share));
  }
};

struct InkBrush {
  ConstImageView picture;
  int cell;
  int strength;  ///< In 1/257.

  [[nodiscard]] HALOTONE_PORTABLE Color over(Color pixel, Bytes4 traced) const {
    return inked(pixel, traced, cell, strength);
  }
  HALOTONE_PORTABLE Color operator()(int x, int y, Bytes4 traced) const {
    return over(picture.get(x, y), traced);
  }
};

/// The stage with `lines=single`.
class SingleOutline {
 public:
  static int cell_of(const Stage& stage) { return line_cell(stage.real("width")); }

  template <class Renderer>
  SingleOutline(Renderer& renderer, const Stage& stage, Size size)
      : cell_(cell_of(stage)),
        strength_(fixed_point(stage.real("strength"), 257)),
        lines_(renderer, size, stage.real("width"), stage.integer("level")) {}

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    renderer.paint(out, lines_.trace(renderer, lines_.study(renderer, in.second)), Zoom(cell_),
                   InkBrush{in.first, cell_, strength_});
  }

 private:
  int cell_, strength_;
  LineFinder lines_;
};

namespace cuda {
Launcher outline_launcher, outline_vectorized_launcher, single_outline_launcher;
}  // namespace cuda

}  // namespace halotone
