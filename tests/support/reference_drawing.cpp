#include "tests/support/reference_drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include "kernels/filters/glyphs/atlas.hpp"
#include "kernels/image/sampling.hpp"
#include "kernels/palette/hash.hpp"

namespace halotone::test {
namespace {

/// A value for any cell, near the picture or in it.
template <class T>
using Sheet = std::function<T(int, int)>;

/// The same values, each worked out once.
template <class T>
Sheet<T> remembered(Size size, const Sheet<T>& sheet) {
  constexpr int kAround = 32;
  const int pitch = size.width + 2 * kAround;
  auto known = std::make_shared<std::vector<std::optional<T>>>(pitch * (size.height + 2 * kAround));
  return [=](int x, int y) {
    std::optional<T>& value = known->at((y + kAround) * pitch + x + kAround);
    if (!value) value = sheet(x, y);
    return *value;
  };
}

int nearest(double value) { return static_cast<int>(std::lround(value)); }
int to_byte(int value) { return std::clamp(value, 0, 255); }
int hash_byte(std::uint32_t hash, int which) { return static_cast<int>(hash >> 8 * which & 255); }
double radians(double degrees) { return degrees * std::numbers::pi / 180; }

template <class T>
T bilinear(const Sheet<T>& sheet, int u, int v) {
  const auto row = [&](int y) { return mixed(sheet(u >> 8, y), sheet((u >> 8) + 1, y), u & 255); };
  return mixed(row(v >> 8), row((v >> 8) + 1), v & 255);
}

template <class T>
T stretched(const Sheet<T>& sheet, int cell, int x, int y) {
  const auto place = [=](int pixel) { return (2 * pixel + 1) * nearest(65536.0 / cell) / 512 - 128; };
  return bilinear(sheet, place(x), place(y));
}

struct CellGrid {
  int cell;
  Size size;
  Sheet<Rgb> color;
};

CellGrid grid_of(ConstImageView in, int cell) {
  const Size size{divide_up(in.width, cell), divide_up(in.height, cell)};
  const Sheet<Rgb> means = remembered<Rgb>(size, [=](int column, int row) {
    Rgb sum{};
    double count = 0;
    for (int y = row * cell; y < std::min(in.height, (row + 1) * cell); ++y) {
      for (int x = column * cell; x < std::min(in.width, (column + 1) * cell); ++x, ++count)
        sum = sum + channels_of(in.get(x, y));
    }
    return Rgb{nearest(sum.r / count), nearest(sum.g / count), nearest(sum.b / count)};
  });
  return {cell, size, [=](int x, int y) {
            return means(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1));
          }};
}

CellGrid fine_grid_of(ConstImageView in, double size) { return grid_of(in, nearest(std::ceil(size / 1.2))); }

Sheet<Rgb> smoothed(const CellGrid& grid, const Sheet<Rgb>& from, int spacing, int limit) {
  return remembered<Rgb>(grid.size, [=](int x, int y) {
    Rgb pull{};
    for (int tap = 0; tap < 9; ++tap) {
      const Rgb d = from(x + (tap % 3 - 1) * spacing, y + (tap / 3 - 1) * spacing) - from(x, y);
      pull = pull + d * std::clamp(limit - std::abs(d.r) - std::abs(d.g) - std::abs(d.b), 0, 32);
    }
    return from(x, y) + shift_rounded(pull * 227, 16);
  });
}

Sheet<int> blurred_gray(const CellGrid& grid, const Sheet<Rgb>& from, double sigma) {
  const auto bell = [=](int tap) { return std::exp(-tap * tap / (2 * sigma * sigma)); };
  double total = 0;
  for (int tap = -5; tap <= 5; ++tap) total += bell(tap);
  std::array<int, 6> weights{256};
  for (int tap = 1; tap <= 5; ++tap) weights[0] -= 2 * (weights[tap] = nearest(256 * bell(tap) / total));
  const auto along = [&](const Sheet<int>& sheet, int across, int down) {
    return remembered<int>(grid.size, [=](int x, int y) {
      int sum = 0;
      for (int tap = -5; tap <= 5; ++tap)
        sum += weights[std::abs(tap)] * sheet(x + tap * across, y + tap * down);
      return sum;
    });
  };
  return along(along([=](int x, int y) { return luma(from(x, y)); }, 1, 0), 0, 1);
}

struct InkLines {
  CellGrid grid;
  Sheet<Rgb> clean;
  Sheet<int> strength;

  [[nodiscard]] Rgb over(Rgb color, int x, int y, double ink) const {
    const int cover = to_byte(128 + (stretched(strength, grid.cell, x, y) - 128) * 8 * grid.cell);
    return mixed(color, Rgb{}, (cover * nearest(257 * ink) + 128) >> 8);
  }
};

InkLines lines_of(ConstImageView in, double size, int level) {
  const CellGrid grid = fine_grid_of(in, size);
  const Sheet<Rgb> clean = smoothed(grid, grid.color, 1, 96);
  const Sheet<int> narrow = blurred_gray(grid, clean, 1.15 * size / grid.cell);
  const Sheet<int> wide = blurred_gray(grid, clean, 2.1 * size / grid.cell);
  const auto dark = [=](int x, int y) {
    return ((wide(x, y) - narrow(x, y)) >> 8) * (384 - (wide(x, y) >> 16)) >> 12;
  };
  return {grid, clean, remembered<int>(grid.size, [=](int x, int y) {
            int e = 0;
            int f = 0;
            for (int place = 0; place < 9; ++place) {
              const auto corner = [&](int dx, int dy) {
                return narrow(x + 2 * (place % 3 - 1) + dx, y + 2 * (place / 3 - 1) + dy) >> 14;
              };
              const int gx = corner(1, -1) + corner(1, 1) - corner(-1, -1) - corner(-1, 1);
              const int gy = corner(-1, 1) + corner(1, 1) - corner(-1, -1) - corner(1, -1);
              e += gx * gx - gy * gy;
              f += 2 * gx * gy;
            }
            const std::array fits{7 * e,  5 * (e + f),  7 * f,  5 * (f - e),
                                  -7 * e, -5 * (e + f), -7 * f, 5 * (e - f)};
            constexpr std::array<std::pair<int, int>, 8> kSteps{
                {{0, 21}, {-8, 19}, {-15, 15}, {-19, 8}, {21, 0}, {19, 8}, {15, 15}, {8, 19}}};
            const auto [sx, sy] = kSteps[std::ranges::max_element(fits) - fits.begin()];
            int sum = 0;
            for (int j = 0; j <= 4; ++j) {
              const int dx = (j * sx + 8) >> 4;
              const int dy = (j * sy + 8) >> 4;
              sum += std::array{4, 6, 3, 2, 1}[j] * (dark(x + dx, y + dy) + dark(x - dx, y - dy));
            }
            return to_byte(112 + (sum >> 5) - 2 * level);
          })};
}

Sheet<Rgb> plain_cartoon(const Stage& stage, ConstImageView in) {
  const InkLines lines = lines_of(in, stage.real("size"), stage.integer("level"));
  Sheet<Rgb> even = lines.clean;
  for (const int spacing : {3, 6, 2}) even = smoothed(lines.grid, even, spacing, stage.integer("smoothing"));
  const auto shade = [n = stage.integer("shades") - 1](int gray, int steepness) {
    const int t = (gray * n * 257 + 128) / 256;
    return ((t - t % 256 + std::clamp((t % 256 - 128) * steepness + 128, 0, 256)) * nearest(65280.0 / n) +
            32768) >>
           16;
  };
  const Sheet<Rgb> tones = remembered<Rgb>(lines.grid.size, [=](int x, int y) {
    const auto gray = [&](int down) { return luma(lines.clean(x, y + down)); };
    const Rgb c = lines.clean(x, y);
    const int a = gray(0) - std::min(gray(-4), gray(-8));
    const int b = gray(0) - std::min(gray(4), gray(8));
    const int pale = gray(0) - std::max(9 * std::abs(c.r - c.g), 3 * std::abs(c.r - c.b));
    const int white = std::clamp(std::min({4 * a - 24, 4 * b - 24, a + b - 56, pale}) - 24, 0, 64);
    const Rgb f = even(x, y);
    const auto half = [&](int channel) {
      return to_byte(128 + (((channel - luma(f)) * (64 - white) + 64) >> 7));
    };
    return Rgb{half(f.r), shade(to_byte(luma(f) + white), 3), half(f.b)};
  });
  return [=, s = nearest(256 * stage.real("saturation")), ink = stage.real("ink")](int x, int y) {
    const Rgb t = stretched(tones, lines.grid.cell, x, y);
    const int r = (t.r - 128) * s;
    const int b = (t.b - 128) * s;
    return lines.over(clamped(shift_rounded({r, (-130 * r - 50 * b) >> 8, b}, 7) + shade(t.g, 4), 0, 255), x,
                      y, ink);
  };
}

int stroke_depth(int layer, double spacing, int x, int y) {
  const double angle = radians(std::array{52, -35, 15}[layer]);
  const int sine = nearest(std::sin(angle) / spacing * 65536);
  const int cosine = nearest(std::cos(angle) / spacing * 65536);
  const int u = x * sine + y * cosine;
  const std::uint32_t track = scramble(4 * (u >> 16) + layer);
  const int v = ((x * cosine - y * sine) >> 4) + static_cast<int>(track % 65536);
  const std::uint32_t h = scramble(track + (v >> 16));
  const int a = (v >> 8 & 255) - 128;
  const int centre = 96 + hash_byte(h, 0) / 4 + ((hash_byte(h, 1) - 128) * a >> 9);
  return std::clamp(104 - std::abs((u >> 8 & 255) - centre) - a * a / 256, 0, 64) *
         (128 + hash_byte(h, 2) / 2) / 1024;
}

Sheet<Rgb> plain_hatch(const Stage& stage, ConstImageView in) {
  return [=, lines = lines_of(in, stage.real("size"), stage.integer("level"))](int x, int y) {
    const int cell = lines.grid.cell;
    const Rgb color = stretched(lines.clean, cell, x, y);
    const int gray = luma(color);
    int sum = 2 * (255 - gray);
    for (int layer = 0; layer < 3; ++layer) {
      sum += stroke_depth(layer, stage.real("spacing"), x, y) *
             std::clamp(std::array{215, 130, 70}[layer] - gray, 0, 80 - 10 * layer);
    }
    const auto speck = [=](int pixel) { return pixel * (65536 / ((cell + 1) / 2)) / 65536; };
    const int grain = 49 + hash_byte(scramble(speck(x) + 16384 * speck(y)), 1) / 16;
    const int shade = std::min(sum * nearest(768 * stage.real("shading")) / 4096 * grain / 64, 220);
    const int line = to_byte((stretched(lines.strength, cell, x, y) - 112) * (4 + cell)) * grain / 64;
    return mixed(channels_of(0x24242C), channels_of(0xFAF6EC), (256 - shade) * (256 - line) / 256) +
           shift_rounded((color + -gray) * nearest(256 * stage.real("tint")), 8);
  };
}

Sheet<Rgb> plain_halftone(const Stage& stage, ConstImageView in) {
  const double pitch = stage.real("pitch");
  const bool four = stage.choice("inks") == "four";
  const CellGrid grid = grid_of(in, nearest(pitch / 3));
  const auto cover = [b = nearest(19 * pitch)](int size, int u, int v) {
    return to_byte((size * (divide_up(524288 * b, 255) + 65536) - (u * u + v * v) * b) >> 16);
  };
  std::vector<int> covers(kLevels);
  for (int place = 0; place < kLevels * 256; ++place)
    covers[place / 256] += cover(place / 256, 16 + 32 * (place % 16), 16 + 32 * (place / 16 % 16));
  std::array<Sheet<int>, 4> sizes;  // Cyan, magenta, yellow and black.
  for (int ink = 0; ink < 4; ++ink) {
    sizes[ink] = remembered<int>(grid.size, [=](int x, int y) {
      const Sheet<Rgb>& at = grid.color;
      const Rgb p =
          clamped(shift_rounded(at(x, y) * 12 - at(x - 2, y) - at(x + 2, y) - at(x, y - 2) - at(x, y + 2), 3),
                  0, 255);
      const int left = four ? to_byte(std::max({p.r, p.g, p.b}) * 3 / 2) : luma(p);
      const auto need = [&](int wanted, int light) {
        return !four || wanted >= light ? 0 : 255 - 255 * wanted / light;
      };
      const int c = need(p.r, left);
      const int m = need(p.g, left * (65536 - 72 * c) / 65536);
      const int amount = std::array{c, m, need(p.b, left * (65536 - 88 * m) / 65536), 255 - left}[ink];
      return amount == 255
                 ? 255
                 : static_cast<int>(std::ranges::lower_bound(covers, 256 * amount) - covers.begin());
    });
  }
  return [=, angle = stage.real("angle")](int x, int y) {
    const auto printed = [&](int ink, double turn) {
      const long long cosine = nearest(std::cos(radians(angle + turn)) / pitch * (1 << 24));
      const long long sine = nearest(std::sin(radians(angle + turn)) / pitch * (1 << 24));
      const auto from_dot = [](long long place) {
        return static_cast<int>(((place >> 14) + 512) & 1023) - 512;
      };
      return cover(stretched(sizes[ink], grid.cell, x, y), from_dot(x * cosine + y * sine),
                   from_dot(y * cosine - x * sine));
    };
    const int c = printed(0, -30);
    const int m = printed(1, 30);
    const int k = printed(3, 0);
    return mixed(Rgb{252 * (256 - c) / 256, 248 * (256 - m) * (256 - 72 * c / 256) / 65536,
                     238 * (256 - printed(2, -45)) * (256 - 88 * m / 256) / 65536},
                 channels_of(0x1C1A20), k + k / 128);
  };
}

Sheet<Rgb> plain_glyphs(const Stage& stage, ConstImageView in) {
  const CellGrid grid = grid_of(in, nearest(stage.real("size") / 5));
  const Size box{3 * grid.cell, 5 * grid.cell};
  const auto weighed = [=](int column, int row, const std::function<Rgb(Rgb, int, int)>& term) {
    Rgb sum{};
    for (int place = 0; place < 15; ++place)
      sum = sum + term(grid.color(3 * column + place % 3, 5 * row + place / 3), place % 3 - 1, place / 3 - 2);
    return sum;
  };
  const Sheet<Rgb> mean = remembered<Rgb>(grid.size, [=](int column, int row) {
    return shift_rounded(
        weighed(column, row, [](Rgb c, int dx, int dy) { return c * (dx == 0 && dy == 0 ? 18 : 17); }), 8);
  });
  const Sheet<Rgb> slope = remembered<Rgb>(grid.size, [=](int column, int row) {
    return weighed(column, row, [](Rgb c, int dx, int dy) { return Rgb{3 * dx, dy, 0} * luma(c); });
  });
  const Sheet<Rgb> behind = [=](int x, int y) {
    return mixed(Rgb{}, grid.color(x, y), nearest(256 * stage.real("backdrop")));
  };
  return [=, atlas = GlyphAtlas(box)](int x, int y) {
    const auto gray = [&](int dx, int dy) { return luma(mean(x / box.width + dx, y / box.height + dy)); };
    const Rgb color = clamped(mean(x / box.width, y / box.height) + gray(0, 0) +
                                  -((gray(-1, 0) + gray(1, 0) + gray(0, -1) + gray(0, 1) + 2) / 4),
                              0, 255);
    const int gx = slope(x / box.width, y / box.height).r;
    const int gy = slope(x / box.width, y / box.height).g;
    char letter = gx * gy > 0 ? '/' : '\\';
    if (std::abs(gx) > 2 * std::abs(gy)) letter = '|';
    if (std::abs(gy) > 2 * std::abs(gx)) letter = '-';
    if (std::abs(gx) + std::abs(gy) <= 15 * stage.integer("level"))
      letter = kGlyphs[atlas.for_gray[luma(color)]];
    const int ink =
        atlas.cover[(kGlyphs.find(letter) * box.height + y % box.height) * box.width + x % box.width];
    return mixed(stretched(behind, grid.cell, x, y),
                 clamped(shift_rounded(color * (766 - 2 * std::max({color.r, color.g, color.b})), 8), 0, 255),
                 ink + ink / 128);
  };
}

Sheet<Rgb> glow_of(const CellGrid& grid, double bloom) {
  const Sheet<Rgb> source = remembered<Rgb>(grid.size, [=](int x, int y) {
    Rgb sum{};
    for (int place = 0; place < 16; ++place) sum = sum + grid.color(4 * x + place % 4, 4 * y + place / 4);
    const Rgb c = shift_rounded(sum, 4);
    return Rgb{nearest(c.r * c.r / 255.0), nearest(c.g * c.g / 255.0), nearest(c.b * c.b / 255.0)};
  });
  const Sheet<Rgb> spread = remembered<Rgb>(grid.size, [=](int x, int y) {
    Rgb sum{};
    for (int dy = -3; dy <= 3; ++dy) {
      for (int dx = -3; dx <= 3; ++dx)
        sum = sum + source(x + dx, y + dy) * (4 - std::abs(dx)) * (4 - std::abs(dy));
    }
    return shift_rounded(sum, 8);
  });
  return [=](int x, int y) { return mixed(Rgb{}, stretched(spread, 4, x, y), nearest(256 * bloom)); };
}

Sheet<Rgb> plain_tube(const Stage& stage, ConstImageView in) {
  const double pitch = stage.real("pitch");
  const double curve = stage.real("curve");
  const CellGrid grid = grid_of(in, static_cast<int>(pitch / 2));
  const Size half{nearest(128.0 * in.width / grid.cell), nearest(128.0 * in.height / grid.cell)};
  const auto bent = [=](int pixel, int length, int other, int other_length) {
    const int offset = nearest(128.0 * (2 * pixel + 1 - length) / grid.cell);
    const double n = (2.0 * other + 1) / other_length - 1;
    return offset + ((offset >> 4) * nearest(8192 * curve * n * n) >> 12);
  };
  return [=, glow = glow_of(grid, stage.real("bloom"))](int x, int y) {
    const int u = bent(x, in.width, y, in.height);
    const int v = bent(y, in.height, x, in.width);
    const int column = std::clamp(half.width + u - 128, 0, 256 * (grid.size.width - 1));
    const int row = std::clamp(half.height + v - 128, 0, 256 * (grid.size.height - 1));
    const Rgb color = bilinear(grid.color, column, row);
    const int t = std::abs(
        static_cast<int>(1LL * (half.height + v) * nearest(65536 * grid.cell / pitch) >> 15 & 511) - 256);
    const int beam = 256 + ((96 - t * t * (768 - 2 * t) / 65536) * (384 - luma(color)) *
                                nearest(256 * stage.real("scanlines")) >>
                            16);
    const auto lit = [&](int level, int stripe) {
      const double mask =
          x / nearest(pitch / 4) % 3 == stripe ? stage.real("mask") : -0.625 * stage.real("mask");
      return level * beam * to_byte(nearest((1 + mask) * (128 - 64 * stage.real("bloom"))));
    };
    const Rgb shown = shift_rounded({lit(color.r, 0), lit(color.g, 1), lit(color.b, 2)}, 15) +
                      glow((column + 128) / 256, (row + 128) / 256);
    const long long r = nearest(curve / 5 * std::min(half.width, half.height));
    const long long px = std::max(0LL, std::abs(u) - half.width + r);
    const long long py = std::max(0LL, std::abs(v) - half.height + r);
    const auto face =
        r == 0 ? 255 : std::clamp((r * r - px * px - py * py) / (2 * r) * grid.cell, 0LL, 255LL);
    const auto light = [&](int place, int reach) {
      const int s = std::min(256 * std::abs(place) / reach, 256);
      return 256 - (s * s / 256) * (s * s / 256) * nearest(256 * stage.real("vignette")) / 131072;
    };
    const auto glass = static_cast<int>(face * light(u, half.width) * light(v, half.height) / 65536);
    return mixed(Rgb{}, clamped(shown, 0, 255), glass + glass / 128);
  };
}

Sheet<Rgb> plain_tape(const Stage& stage, ConstImageView in, double seconds) {
  const CellGrid grid = fine_grid_of(in, stage.real("size"));
  const int rows = grid.size.height;
  const int field = nearest(std::floor(60 * seconds + 1.0 / 7));
  const std::uint32_t seed = scramble(field);
  const auto ramp = [=](int distance) {
    return std::clamp(256 - distance * (256 / (1 + rows / 48)), 0, 256);
  };
  const auto band = [=](int y) { return ramp(std::abs(y - ((field + 152) % 512 - 8) * rows / 160)); };
  const Sheet<Rgb> moved = remembered<Rgb>(grid.size, [=](int x, int y) {
    const auto knot = [&](int i) { return hash_byte(scramble(seed + 65536 + (y >> 5) + i), 0); };
    const int sway = (knot(0) * (32 - (y & 31)) + knot(1) * (y & 31)) / 32 - 128;
    const int shake = hash_byte(scramble(seed + y), 0) / 2 - 64;
    const int tear = ramp(rows - 1 - y);
    const int shift = sway + shake + ((shake + 32) * (band(y) + tear) >> 4) + 10 * tear;
    return bilinear(grid.color, 256 * x - (shift * nearest(512 * stage.real("jitter")) >> 8), 256 * y);
  });
  const int smear = nearest(stage.real("smear") * stage.real("size") / grid.cell * 16);
  const int n = nearest(512 * stage.real("noise"));
  const Sheet<Rgb> signal = remembered<Rgb>(grid.size, [=](int x, int y) {
    Rgb sum{};
    for (int i = -3; i <= 12; ++i) sum = sum + moved(x - ((i * smear + 128) >> 8), y);
    const Rgb color = shift_rounded(sum, 4);
    int bright = 0;
    for (int i = 0; i < 8; ++i)
      bright += std::array{-1, -2, -2, 2, 6, 7, 4, 2}[i] * luma(moved(x + i - 5, y));
    const std::uint32_t h = scramble(seed + y);
    const int p = x + hash_byte(h, 1);
    const std::uint32_t streak = scramble(h + 65536 + (p >> 5));
    const int dropout =
        static_cast<int>(streak / 65536) < (8 + 40 * band(y)) * n / 256 ? 5 * (31 - (p & 31)) : 0;
    const Rgb specks =
        Rgb{hash_byte(streak, 0), 128, hash_byte(streak, 1)} + (hash_byte(scramble(h + (p >> 1)), 0) - 256);
    return clamped(color + (12 + (15 * bright >> 8) + dropout - luma(color)) + shift_rounded(specks * n, 12),
                   0, 255);
  });
  return [=](int x, int y) { return stretched(signal, grid.cell, x, y); };
}

Sheet<Rgb> plain_drawing(const Stage& stage, ConstImageView in, double seconds) {
  const std::string_view name = stage.filter->name;
  if (name == "cartoon") return plain_cartoon(stage, in);
  if (name == "hatch") return plain_hatch(stage, in);
  if (name == "halftone") return plain_halftone(stage, in);
  if (name == "glyphs") return plain_glyphs(stage, in);
  if (name == "tube") return plain_tube(stage, in);
  if (name == "tape") return plain_tape(stage, in, seconds);
  if (name != "outline" || stage.choice("lines") != "single") return {};
  return [=, lines = lines_of(in, stage.real("width"), stage.integer("level"))](int x, int y) {
    return lines.over(channels_of(in.get(x, y)), x, y, stage.real("strength"));
  };
}

}  // namespace

std::optional<Image> drawn_by_the_formulas(const Stage& stage, ConstImageView in, double seconds) {
  const Sheet<Rgb> pixel_at = plain_drawing(stage, in, seconds);
  if (!pixel_at) return std::nullopt;
  Image result({in.size(), Format::Bgr});
  for (int place = 0; place < in.width * in.height; ++place)
    result.view().set(place % in.width, place / in.width,
                      pack_clamped(pixel_at(place % in.width, place / in.width)));
  return result;
}

}  // namespace halotone::test
