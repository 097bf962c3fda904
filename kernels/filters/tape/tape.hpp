#pragma once

#include <algorithm>

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/field.hpp"
#include "kernels/palette/hash.hpp"

namespace halotone {

/// What is wrong with the tape at one moment. It follows from the frame's time alone.
class TapeFaults {
 public:
  TapeFaults(double seconds, int rows);

  [[nodiscard]] HALOTONE_PORTABLE std::uint32_t row_seed(int y) const { return scramble(seed_ + y); }

  /// How deep a row lies in the band of bad tracking that rolls down the picture, from 0 to 256.
  [[nodiscard]] HALOTONE_PORTABLE int tracking(int y) const {
    return clamped(256 - magnitude(y - band_) * slope_, 0, 256);
  }

  /// How far right a row lies, in 1/256 of a cell: it sways, shakes, and tears where the heads switch.
  [[nodiscard]] HALOTONE_PORTABLE int shift(int y) const {
    const auto knot = [&](int place) { return byte_of(scramble(seed_ + 65536 + place), 0); };
    const int sway = ((knot(y >> 5) * (32 - (y & 31)) + knot((y >> 5) + 1) * (y & 31)) >> 5) - 128;
    const int shake = byte_of(row_seed(y), 0) / 2 - 64;
    const int tear = clamped(256 - (last_row_ - y) * slope_, 0, 256);
    return sway + shake + ((shake + 32) * (tracking(y) + tear) >> 4) + 10 * tear;
  }

 private:
  std::uint32_t seed_;
  int band_;   // Its middle row.
  int slope_;  // How much of 256 the band and the tear lose with each row.
  int last_row_;
};

/// The cells with each row moved, and their gray in the top byte.
struct TapeRows {
  RepeatedCells cells;
  TapeFaults faults;
  int jitter;  ///< In 1/512.

  HALOTONE_PORTABLE Bytes4 operator()(int x, int y) const {
    const int across = 256 * x - (faults.shift(y) * jitter >> 8);
    const Color color = between(cells(across >> 8, y), cells((across >> 8) + 1, y), across & 255);
    return with_top_byte(color, luma(color));
  }
};

/// A tape keeps brightness and colour apart, and has far less room for colour.
struct TapeSignal {
  Field<Bytes4> rows;
  TapeFaults faults;
  int smear;  ///< In 1/16 of a cell.
  int noise;  ///< In 1/512.

  HALOTONE_PORTABLE Color operator()(int x, int y) const {
    ByteSums sums;
    HALOTONE_UNROLLED
    for (int tap = -3; tap <= 12; ++tap) sums.add(rows(x - ((tap * smear + 128) >> 8), y), 16);
    const Rgb smeared = channels_of(sums.mean());
    // Soft, and ringing after an edge.
    const auto gray = [&](int offset) { return byte_of(rows(x + offset, y), 3); };
    const int bright = 2 * gray(2) + 4 * gray(1) + 7 * gray(0) + 6 * gray(-1) + 2 * gray(-2) - 2 * gray(-3) -
                       2 * gray(-4) - gray(-5);

    const std::uint32_t seed = faults.row_seed(y);
    const int place = x + byte_of(seed, 1);
    const std::uint32_t streak = scramble(seed + 65536 + (place >> 5));
    const int grain = byte_of(scramble(seed + (place >> 1)), 0) - 128;
    const bool dropout = static_cast<int>(streak >> 16) < (8 + 40 * faults.tracking(y)) * noise >> 8;
    const Rgb stain{byte_of(streak, 0) - 128, 0, byte_of(streak, 1) - 128};
    const int level = 12 + (bright * 15 >> 8) + (dropout ? 5 * (31 - (place & 31)) : 0);
    return pack_clamped(smeared + (level - luma(smeared)) + shift_rounded((stain + grain) * noise, 12));
  }
};

struct PlainBrush {
  HALOTONE_PORTABLE Color operator()(int /*x*/, int /*y*/, Color color) const { return color; }
};

class Tape {
 public:
  static int cell_of(const Stage& stage) { return static_cast<int>(std::ceil(stage.real("size") / 1.2)); }

  template <class Renderer>
  Tape(Renderer& renderer, const Stage& stage, Size size)
      : cell_(cell_of(stage)),
        smear_(fixed_point(stage.real("smear") * stage.real("size") / cell_, 16)),
        jitter_(fixed_point(stage.real("jitter"), 512)),
        noise_(fixed_point(stage.real("noise"), 512)),
        rows_(renderer.template field<Bytes4>(cells_in(size, cell_),
                                              1 + std::max(5, (12 * smear_ + 128) >> 8))),
        signal_(renderer.template field<Color>(cells_in(size, cell_), 1)) {}

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    const TapeFaults faults(in.frame->time, rows_.height);
    renderer.fill(rows_, TapeRows{{in.second}, faults, jitter_});
    renderer.fill(signal_, TapeSignal{rows_, faults, smear_, noise_});
    renderer.paint(out, signal_, Zoom(cell_), PlainBrush());
  }

 private:
  int cell_, smear_, jitter_, noise_;
  Field<Bytes4> rows_;
  Field<Color> signal_;
};

namespace cuda {
Launcher tape_launcher;
}  // namespace cuda

}  // namespace halotone
