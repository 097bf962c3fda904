#pragma once

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/lines.hpp"

namespace halotone {

/// Draws gray towards the nearest of a few even shades.
class Shades {
 public:
  explicit Shades(int count) : steps_(count - 1), step_(fixed_point(255.0 / steps_)) {}

  /// The slope from one shade to the next is `steepness`.
  [[nodiscard]] HALOTONE_PORTABLE int operator()(int gray, int steepness) const {
    const int place = (gray * steps_ * 257 + 128) >> 8;
    const int shade = (place & ~255) + capped(((place & 255) - 128) * steepness + 128, 256);
    return (shade * step_ + 32768) >> 16;
  }

 private:
  int steps_;
  int step_;  // In 1/256 of a level.
};

/// A cell as 128 plus half of what red has over gray, then gray, then the same for blue. Gray is drawn some
/// way to its shade already: in whole levels, a slow slope would show the cells' corners.
struct CartoonTones {
  Field<Bytes4> clean, flat;
  Shades shades;

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    const auto gray_at = [&](int down) { return byte_of(clean(x, y + down), 3); };
    // Eyes and teeth lie in shadow, but are drawn white: they are pale slits between darker things.
    const Rgb own = channels_of(clean(x, y));
    const int over_upper = gray_at(0) - least(gray_at(-4), gray_at(-8));
    const int over_lower = gray_at(0) - least(gray_at(4), gray_at(8));
    const int slit = least(4 * least(over_upper, over_lower) - 24, over_upper + over_lower - 56);
    const int pale = gray_at(0) + least(-9 * magnitude(own.r - own.g), -3 * magnitude(own.r - own.b));
    const int white = capped(least(slit, pale) - 24, 64);
    const int gray = byte_of(flat(x, y), 3);
    const Rgb hue = shift_rounded((channels_of(flat(x, y)) + -gray) * (64 - white), 7) + 128;
    return pack_clamped({hue.r, shades(least(gray + white, 255), 3), hue.b});
  }
};

/// Shades and lines are cut for each pixel from values between cells, so their edges are crisp at any size.
struct CartoonBrush {
  Shades shades;
  int cell;
  int saturation;  ///< In 1/256.
  int ink;         ///< In 1/257.

  HALOTONE_PORTABLE Color operator()(int /*x*/, int /*y*/, Bytes4 traced) const {
    const int red = (byte_of(traced, 2) - 128) * saturation;
    const int blue = (byte_of(traced, 0) - 128) * saturation;
    const Rgb hue = shift_rounded({red, -(130 * red + 50 * blue) >> 8, blue}, 7);
    return inked(pack_clamped(hue + shades(byte_of(traced, 1), 4)), traced, cell, ink);
  }
};

class Cartoon {
 public:
  static int cell_of(const Stage& stage) { return line_cell(stage.real("size")); }

  template <class Renderer>
  Cartoon(Renderer& renderer, const Stage& stage, Size size)
      : brush_{Shades(stage.integer("shades")), cell_of(stage), fixed_point(stage.real("saturation")),
               fixed_point(stage.real("ink"), 257)},
        limit_(stage.integer("smoothing")),
        lines_(renderer, size, stage.real("size"), stage.integer("level")),
        near_(renderer.template field<Bytes4>(cells_in(size, brush_.cell), 9)),
        far_(renderer.template field<Bytes4>(cells_in(size, brush_.cell), 3)),
        flat_(renderer.template field<Bytes4>(cells_in(size, brush_.cell), 1)) {}

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    const Field<Bytes4> clean = lines_.study(renderer, in.second);
    renderer.fill(near_, Smoothing{clean, 3, limit_});
    renderer.fill(far_, Smoothing{near_, 6, limit_});
    renderer.fill(flat_, Smoothing{far_, 2, limit_});
    renderer.paint(out, lines_.trace(renderer, CartoonTones{clean, flat_, brush_.shades}), Zoom(brush_.cell),
                   brush_);
  }

 private:
  CartoonBrush brush_;
  int limit_;
  LineFinder lines_;
  Field<Bytes4> near_, far_, flat_;
};

namespace cuda {
Launcher cartoon_launcher;
}  // namespace cuda

}  // namespace halotone
