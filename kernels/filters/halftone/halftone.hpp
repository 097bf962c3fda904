#pragma once

#include <algorithm>
#include <vector>

#include "kernels/chain/filter.hpp"
#include "kernels/filters/cells/field.hpp"

namespace halotone {

// Real inks are impure: cyan takes some green too, and magenta some blue. In 1/256.
inline constexpr int kGreenInCyan = 72;
inline constexpr int kBlueInMagenta = 88;

/// A round dot, with an edge about a pixel wide. A size of 0 is no dot, and 255 fills its square.
class DotShape {
 public:
  explicit DotShape(double pitch)
      : sharpness_(fixed_point(pitch, 19)), growth_(divide_up(sharpness_ << 19, 255) + 65536) {}

  /// From 0 to 255. `u` and `v` are from its middle, in 1/1024 of the pitch.
  [[nodiscard]] HALOTONE_PORTABLE int cover(int size, int u, int v) const {
    return capped((size * growth_ - (u * u + v * v) * sharpness_) >> 16, 255);
  }

  /// For each amount of ink, the least size that covers as much of its square.
  [[nodiscard]] std::vector<int> sizes() const;

 private:
  int sharpness_;
  int growth_;
};

/// A turned grid of dots.
class DotScreen {
 public:
  DotScreen(double pitch, double degrees);

  [[nodiscard]] HALOTONE_PORTABLE int cover(const DotShape& dot, int size, int x, int y) const {
    return dot.cover(size, static_cast<int>(x * cosine_ + y * sine_) >> 22,
                     static_cast<int>(y * cosine_ - x * sine_) >> 22);
  }

 private:
  std::uint32_t cosine_, sine_;  // 2^32 is a pitch, so overflow finds the nearest dot.
};

/// A cell's dot sizes: yellow, magenta, cyan and black, from the low byte.
struct Separation {
  Field<Color> cells;
  const int* sizes;
  bool in_color;

  HALOTONE_PORTABLE Bytes4 operator()(int x, int y) const {
    // A screen loses detail of about its pitch, so that is strengthened first.
    const Rgb around = channels_of(cells(x - 2, y)) + channels_of(cells(x + 2, y)) +
                       channels_of(cells(x, y - 2)) + channels_of(cells(x, y + 2));
    const Rgb color = clamped(shift_rounded(channels_of(cells(x, y)) * 12 - around, 3), 0, 255);
    if (!in_color) return with_top_byte(0, fetch(sizes + 255 - luma(color)));
    const int left = capped(brightest(color) * 3 / 2, 255);  // By black, which light colours do without.
    const int cyan = ink_for(color.r, left);
    const int magenta = ink_for(color.g, left * (65536 - cyan * kGreenInCyan) >> 16);
    const int yellow = ink_for(color.b, left * (65536 - magenta * kBlueInMagenta) >> 16);
    return with_top_byte(pack({fetch(sizes + cyan), fetch(sizes + magenta), fetch(sizes + yellow)}),
                         fetch(sizes + 255 - left));
  }

  /// What takes `light` down to `wanted`.
  static HALOTONE_PORTABLE int ink_for(int wanted, int light) {
    return wanted >= light ? 0 : 255 - 255 * wanted / light;
  }
};

template <bool kInColor>
struct HalftoneBrush {
  DotShape dot;
  DotScreen yellow, magenta, cyan, black;

  HALOTONE_PORTABLE Color operator()(int x, int y, Bytes4 sizes) const {
    constexpr Color kBlackInk = 0x1C1A20;
    constexpr Color kPaper = 0xFCF8EE;
    const int key = black.cover(dot, byte_of(sizes, 3), x, y);
    Color light = kPaper;
    if constexpr (kInColor) {
      const int c = cyan.cover(dot, byte_of(sizes, 2), x, y);
      const int m = magenta.cover(dot, byte_of(sizes, 1), x, y);
      const int left = 256 - yellow.cover(dot, byte_of(sizes, 0), x, y);
      const Rgb paper = channels_of(kPaper);
      light = pack({paper.r * (256 - c) >> 8, paper.g * (256 - m) * (256 - (c * kGreenInCyan >> 8)) >> 16,
                    paper.b * left * (256 - (m * kBlueInMagenta >> 8)) >> 16});
    }
    return between(light, kBlackInk, share_of(key));
  }
};

class Halftone {
 public:
  static int cell_of(const Stage& stage) { return std::max(1, fixed_point(stage.real("pitch") / 3, 1)); }

  template <class Renderer>
  Halftone(Renderer& renderer, const Stage& stage, Size size)
      : pitch_(stage.real("pitch")),
        angle_(stage.real("angle")),
        zoom_(cell_of(stage)),
        separation_{renderer.template field<Color>(cells_in(size, cell_of(stage)), 3),
                    renderer.table(DotShape(pitch_).sizes()), stage.choice("inks") == "four"},
        sizes_(renderer.template field<Bytes4>(cells_in(size, cell_of(stage)), 1)) {}

  template <class Renderer>
  void draw(Renderer& renderer, const PassInputs& in, ImageView out) const {
    renderer.fill(separation_.cells, RepeatedCells{in.second});
    renderer.fill(sizes_, separation_);
    if (separation_.in_color) {
      renderer.paint(out, sizes_, zoom_, brush<true>());
    } else {
      renderer.paint(out, sizes_, zoom_, brush<false>());
    }
  }

 private:
  /// Screens that are 30 degrees apart make the finest rosettes. Yellow is too faint to need that.
  template <bool kInColor>
  [[nodiscard]] HalftoneBrush<kInColor> brush() const {
    return {DotShape(pitch_),
            {pitch_, angle_ - 45},
            {pitch_, angle_ + 30},
            {pitch_, angle_ - 30},
            {pitch_, angle_}};
  }

  double pitch_, angle_;
  Zoom zoom_;
  Separation separation_;
  Field<Bytes4> sizes_;
};

namespace cuda {
Launcher halftone_launcher;
}  // namespace cuda

}  // namespace halotone
