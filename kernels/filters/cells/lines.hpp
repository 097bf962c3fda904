#pragma once

// Single ink lines. Ink goes where the picture is darker than what lies around it: on a dark line once, on
// the dark side of an edge, and never on an eye's white or a tooth. That measure is then averaged along the
// way in which the edge runs, which joins lines up and lets noise cancel.

#include "kernels/filters/cells/smoothing.hpp"

namespace halotone {

inline constexpr int kLineReach = 5;  ///< In cells: of the two blurs, and of the average along a line.

/// The side of the cells on which lines of that size, in pixels, are found.
inline int line_cell(double size) { return static_cast<int>(std::ceil(size / 1.2)); }

/// Two Gaussians by distance, each 256 in all: the narrow one in the low half, and the wide one in the high.
struct LineBlurs {
  explicit LineBlurs(double size);

  std::uint32_t weights[kLineReach + 1] = {};
};

/// Both blurs of the top byte, at one multiplication a tap.
struct BlursAcross {
  Field<Bytes4> from;
  LineBlurs blurs;

  HALOTONE_PORTABLE std::uint32_t operator()(int x, int y) const {
    std::uint32_t sums = 0;
    HALOTONE_UNROLLED
    for (int tap = -kLineReach; tap <= kLineReach; ++tap)
      sums += (from(x + tap, y) >> 24) * blurs.weights[magnitude(tap)];
    return sums;
  }
};

/// Finishes the blurs. The high half is how much darker the narrow one is, in 1/16 of a level and counting
/// for more in shadow. The low half is the narrow one, in quarter levels.
struct Darkness {
  Field<std::uint32_t> from;
  LineBlurs blurs;

  HALOTONE_PORTABLE int operator()(int x, int y) const {
    int narrow = 0;
    int wide = 0;
    HALOTONE_UNROLLED
    for (int tap = -kLineReach; tap <= kLineReach; ++tap) {
      const std::uint32_t sums = from(x, y + tap);
      const std::uint32_t weights = blurs.weights[magnitude(tap)];
      narrow += static_cast<int>((sums & 0xFFFF) * (weights & 0xFFFF));
      wide += static_cast<int>((sums >> 16) * (weights >> 16));
    }
    return (((wide - narrow) >> 8) * (384 - (wide >> 16)) >> 12) * 65536 + (narrow >> 14);
  }
};

/// The colours, with a line's strength in the top byte: 128 at its edge.
template <class Colors>
struct Tracing {
  Field<int> darkness;
  Colors colors;
  int level;

  /// Which of eight ways the edge runs. Gradients are summed at twice their angle, so that a line's two sides
  /// agree.
  [[nodiscard]] HALOTONE_PORTABLE int heading_at(int x, int y) const {
    const auto gray = [&](int column, int row) {
      return darkness(x + 2 * column - 3, y + 2 * row - 3) & 0xFFFF;
    };
    int upright = 0;
    int slanted = 0;
    HALOTONE_UNROLLED
    for (int square = 0; square < 9; ++square) {
      const int falling = gray(square % 3 + 1, square / 3 + 1) - gray(square % 3, square / 3);
      const int rising = gray(square % 3 + 1, square / 3) - gray(square % 3, square / 3 + 1);
      upright += 2 * falling * rising;
      slanted += falling * falling - rising * rising;
    }
    // Each fit carries its way in its low bits, so the best is a maximum, with no branch.
    const int fits[4] = {7 * upright, 5 * (upright + slanted), 7 * slanted, 5 * (slanted - upright)};
    int best = 0;
    HALOTONE_UNROLLED
    for (int way = 0; way < 8; ++way) {
      const int key = (way < 4 ? 8 : -8) * fits[way % 4] + 7 - way;
      best = key > best ? key : best;
    }
    return 7 - (best & 7);
  }

  HALOTONE_PORTABLE Bytes4 operator()(int x, int y) const {
    // A step that way, in 1/16 of a cell: 21 times the sine and cosine of a multiple of 22.5 degrees.
    const int way = heading_at(x, y);
    const int sine = byte_of(0x130F0800, way & 3);
    const int cosine = byte_of(0x080F1315, way & 3);
    const int step_x = way < 4 ? -sine : cosine;
    const int step_y = way < 4 ? cosine : sine;
    int sum = 8 * (darkness(x, y) >> 16);
    HALOTONE_UNROLLED
    for (int step = 1; step <= 4; ++step) {
      const int across = (step * step_x + 8) >> 4;
      const int down = (step * step_y + 8) >> 4;
      sum += (step == 1 ? 6 : 5 - step) *
             ((darkness(x + across, y + down) >> 16) + (darkness(x - across, y - down) >> 16));
    }
    return with_top_byte(colors(x, y) & kWhite, capped(112 + (sum >> 5) - 2 * level, 255));
  }
};

/// `color` under the ink of a traced value, whose edge is about a pixel wide at any size of cell. `strength`
/// is in 1/257, so that all of it leaves nothing.
HALOTONE_PORTABLE Color inked(Color color, Bytes4 traced, int cell, int strength) {
  const int ink = capped(128 + (byte_of(traced, 3) - 128) * 8 * cell, 255);
  return between(0, color, 256 - ((ink * strength + 128) >> 8));
}

/// The steps from a picture's cells to its lines.
class LineFinder {
 public:
  static constexpr int kCleanMargin = 1 + 3 * kLineReach;

  template <class Renderer>
  LineFinder(Renderer& renderer, Size picture, double size, int level)
      : blurs_(size),
        level_(level),
        cells_(renderer.template field<Bytes4>(cells_in(picture, line_cell(size)), kCleanMargin + 1)),
        clean_(renderer.template field<Bytes4>({cells_.width, cells_.height}, kCleanMargin)),
        across_(renderer.template field<std::uint32_t>({cells_.width, cells_.height}, 1 + 2 * kLineReach)),
        darkness_(renderer.template field<int>({cells_.width, cells_.height}, 1 + kLineReach)),
        traced_(renderer.template field<Bytes4>({cells_.width, cells_.height}, 1)) {}

  /// Returns the cells, less their noise.
  template <class Renderer>
  Field<Bytes4> study(Renderer& renderer, ConstImageView cells) const {
    constexpr int kNoiseLimit = 96;
    renderer.fill(cells_, RepeatedCells{cells});
    renderer.fill(clean_, Smoothing{cells_, 1, kNoiseLimit});
    renderer.fill(across_, BlursAcross{clean_, blurs_});
    renderer.fill(darkness_, Darkness{across_, blurs_});
    return clean_;
  }

  /// After `study`: `colors(x, y)`, with the lines.
  template <class Renderer, class Colors>
  Field<Bytes4> trace(Renderer& renderer, const Colors& colors) const {
    renderer.fill(traced_, Tracing<Colors>{darkness_, colors, level_});
    return traced_;
  }

 private:
  LineBlurs blurs_;
  int level_;
  Field<Bytes4> cells_, clean_;
  Field<std::uint32_t> across_;
  Field<int> darkness_;
  Field<Bytes4> traced_;
};

}  // namespace halotone
