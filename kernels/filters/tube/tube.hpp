#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/field.hpp"

namespace halotone {

inline constexpr int kGlowCell = 4;  ///< The side of the glow's own cells, in the picture's.

/// What curvature does along one side of the picture.
struct TubeAxis {
  const int* offsets;  ///< Of each pixel from the middle, in 1/256 of a cell.
  const int* bends;    ///< How far it pushes the other axis outwards, in 1/65536.
  int half;            ///< From the middle to the picture's edge, as `offsets`.

  /// Where the pixel looks, from the middle, if the other axis has that bend.
  [[nodiscard]] HALOTONE_PORTABLE int bent(int pixel, int bend) const {
    const int offset = fetch(offsets + pixel);
    return offset + ((offset >> 4) * bend >> 12);
  }
};

std::vector<int> tube_offsets(int length, int cell);
std::vector<int> tube_bends(int length, double curve);

/// How much of each pixel the glass lets through: none beyond its rounded corners, and less near its edges.
/// That never changes, so it is worked out once.
struct Glass {
  TubeAxis across, down;
  int cell;
  int corner;    ///< Its radius, in 1/256 of a cell.
  int vignette;  ///< In 1/256.

  HALOTONE_PORTABLE std::uint8_t operator()(int x, int y) const {
    const int u = magnitude(across.bent(x, fetch(down.bends + y)));
    const int v = magnitude(down.bent(y, fetch(across.bends + x)));
    int face = 255;
    if (corner > 0) {
      const long long past_x = capped(u - across.half + corner, 1 << 30);
      const long long past_y = capped(v - down.half + corner, 1 << 30);
      const long long inside = (1LL * corner * corner - past_x * past_x - past_y * past_y) / (2 * corner);
      face = inside < 0 ? 0 : capped(static_cast<int>(inside > 255 ? 255 : inside) * cell, 255);
    }
    const auto light = [&](int place, int half) {
      const int share = capped(256 * place / half, 256);
      return 256 - ((share * share >> 8) * (share * share >> 8) * vignette >> 17);
    };
    return static_cast<std::uint8_t>(face * light(u, across.half) * light(v, down.half) >> 16);
  }
};

/// The light of a square of cells. Squaring it leaves little but the highlights.
struct GlowSource {
  RepeatedCells cells;

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    ByteSums sums;
    HALOTONE_UNROLLED
    for (int place = 0; place < kGlowCell * kGlowCell; ++place)
      sums.add(cells(x * kGlowCell + place % kGlowCell, y * kGlowCell + place / kGlowCell), 16);
    return multiplied(sums.mean(), sums.mean());
  }
};

struct GlowSpread {
  Field<Color> from;

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    ByteSums sums;
    HALOTONE_UNROLLED
    for (int down = -3; down <= 3; ++down) {
      HALOTONE_UNROLLED
      for (int across = -3; across <= 3; ++across)
        sums.add(from(x + across, y + down), (4 - magnitude(across)) * (4 - magnitude(down)));
    }
    return sums.mean();
  }
};

/// The glow at each of the picture's cells.
struct GlowAtCells {
  Field<Color> from;
  Zoom zoom;
  int bloom;  ///< In 1/256.

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    return between(0, from.among(zoom(x), zoom(y)), bloom);
  }
};

struct TubeBrush {
  TubeAxis across, down;
  Field<Color> cells, glow;
  Field<std::uint8_t> glass;
  const Color* phosphors;   ///< For each column, each channel's gain, in 1/128.
  std::uint32_t line_rate;  ///< Scanlines a cell, in 1/65536.
  int scanlines;            ///< In 1/256.

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    const int u = across.half + across.bent(x, fetch(down.bends + y));
    const int v = down.half + down.bent(y, fetch(across.bends + x));
    const int column = capped(u - 128, 256 * (cells.width - 1));
    const int row = capped(v - 128, 256 * (cells.height - 1));
    const Color mixed = cells.among(column, row);
    const Rgb color = channels_of(mixed);
    // Close to a cosine, so that curved lines of three pixels make no moire. A bright beam is a wider one.
    const int off_beam = magnitude(static_cast<int>(v * line_rate >> 15 & 511) - 256);
    const int gap = off_beam * off_beam * (768 - 2 * off_beam) >> 16;
    const int beam = 256 + ((96 - gap) * (384 - luma(mixed)) * scanlines >> 16);
    const Rgb gain = channels_of(fetch(phosphors + x)) * beam;
    const Rgb lit = shift_rounded({color.r * gain.r, color.g * gain.g, color.b * gain.b}, 15);
    const int through = glass(x, y);
    const Color shown = pack_clamped(lit + channels_of(glow((column + 128) >> 8, (row + 128) >> 8)));
    return between(0, shown, share_of(through));
  }
};

std::vector<Color> tube_phosphors(const Stage& stage, int width);

class Tube {
 public:
  static int cell_of(const Stage& stage) { return stage.integer("pitch") / 2; }

  template <class Renderer>
  Tube(Renderer& renderer, const Stage& stage, Size size) : bloom_(fixed_point(stage.real("bloom"))) {
    const int cell = cell_of(stage);
    const double curve = stage.real("curve");
    const auto [across, down] = renderer.keep(std::tuple(size, cell, curve), [&] {
      const auto axis = [&](int length) {
        return TubeAxis{renderer.table(tube_offsets(length, cell)), renderer.table(tube_bends(length, curve)),
                        fixed_point(length / 2.0 / cell)};
      };
      return std::array{axis(size.width), axis(size.height)};
    });
    const Size cells = cells_in(size, cell);
    source_ = renderer.template field<Color>(cells_in(cells, kGlowCell), 4);
    spread_ = renderer.template field<Color>(cells_in(cells, kGlowCell), 1);
    brush_ = {across,
              down,
              renderer.template field<Color>(cells, 1),
              renderer.template field<Color>(cells, 0),
              {},
              renderer.keep(std::tuple(size, stage.real("pitch"), stage.real("mask"), stage.real("bloom")),
                            [&] { return renderer.table(tube_phosphors(stage, size.width)); }),
              static_cast<std::uint32_t>(fixed_point(cell / stage.real("pitch"), 65536)),
              fixed_point(stage.real("scanlines"))};
    const int corner = fixed_point(curve / 5, std::min(brush_.across.half, brush_.down.half));
    brush_.glass = renderer.keep(std::tuple(size, cell, curve, stage.real("vignette")), [&] {
      const Field<std::uint8_t> glass = renderer.template field<std::uint8_t>(size, 0);
      renderer.fill(glass,
                    Glass{brush_.across, brush_.down, cell, corner, fixed_point(stage.real("vignette"))});
      return glass;
    });
  }

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    renderer.fill(brush_.cells, RepeatedCells{in.second});
    renderer.fill(source_, GlowSource{{in.second}});
    renderer.fill(spread_, GlowSpread{source_});
    renderer.fill(brush_.glow, GlowAtCells{spread_, Zoom(kGlowCell), bloom_});
    renderer.paint(out, brush_);
  }

 private:
  int bloom_;
  Field<Color> source_, spread_;
  TubeBrush brush_{};
};

namespace cuda {
Launcher tube_launcher;
}  // namespace cuda

}  // namespace halotone
