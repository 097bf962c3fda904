#include "tests/support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "kernels/chain/registry.hpp"
#include "kernels/filters/blur/blur.hpp"
#include "kernels/filters/quantize/quantize.hpp"
#include "kernels/palette/ordered_dither.hpp"
#include "tests/support/reference_drawing.hpp"
#include "tests/support/reference_layers.hpp"

namespace halotone::test {
namespace {

Image drawn(Size size, const std::function<Rgb(int, int)>& pixel_at) {
  Image result({size, Format::Bgr});
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) result.view().set(x, y, pack_clamped(pixel_at(x, y)));
  }
  return result;
}

/// With the border repeated.
Rgb rgb_at(ConstImageView in, int x, int y) {
  return channels_of(in.get(clamped(x, 0, in.width - 1), clamped(y, 0, in.height - 1)));
}

Rgb per_channel(Rgb pixel, const std::function<double(int)>& level_for) {
  const auto level = [&](int channel) {
    return clamped(static_cast<int>(std::floor(level_for(channel) + 0.5)), 0, 255);
  };
  return {level(pixel.r), level(pixel.g), level(pixel.b)};
}

Image gaussian(ConstImageView in, const BlurWeights& weights) {
  std::vector<Rgb> rows(in.size().area());
  for (int place = 0; place < std::ssize(rows); ++place) {
    for (int tap = -weights.reach; tap <= weights.reach; ++tap)
      rows[place] = rows[place] +
                    rgb_at(in, reflect(place % in.width + tap, in.width), place / in.width) * weights.at(tap);
  }
  return drawn(in.size(), [&](int x, int y) {
    Rgb sum{};
    for (int tap = -weights.reach; tap <= weights.reach; ++tap)
      sum = sum + rows[reflect(y + tap, in.height) * in.width + x] * weights.at(tap);
    return shift_rounded(sum, 16);
  });
}

Image extreme(ConstImageView in, int radius, bool least) {
  const auto along = [&](ConstImageView from, int across, int down) {
    return drawn(in.size(), [&](int x, int y) {
      const auto pick = [least](int a, int b) { return least ? std::min(a, b) : std::max(a, b); };
      Rgb best = rgb_at(from, x, y);
      for (int tap = -radius; tap <= radius; ++tap) {
        const Rgb other = rgb_at(from, x + tap * across, y + tap * down);
        best = {pick(best.r, other.r), pick(best.g, other.g), pick(best.b, other.b)};
      }
      return best;
    });
  };
  return along(along(in, 1, 0).view(), 0, 1);
}

Image in_palette(const Stage& stage, ConstImageView in) {
  const std::shared_ptr<const Matcher> matcher = make_matcher(stage);
  const std::optional<Diffusion> shares = diffusion_of(stage);
  const auto search = [&](Rule rule, Color color) { return matcher->search(rule, color); };
  std::map<std::pair<int, int>, Rgb> errors;
  return drawn(in.size(), [&](int x, int y) {
    const Color pixel = matches_luma(stage) ? gray_color(luma(in.get(x, y))) : in.get(x, y);
    const auto error = [&](int left, int up) { return errors[{x - left, y - up}]; };
    if (shares) {
      const Diffused result =
          dither_diffused(matcher->tables.linear, pixel,
                          {error(2, 0), error(1, 0), error(1, 1), error(0, 1), error(-1, 1), error(0, 2)},
                          *shares, matcher->tables, search);
      errors[{x, y}] = result.error;
      return channels_of(matcher->tables.colors[result.index]);
    }
    return channels_of(
        matcher->tables
            .colors[!matcher->dither
                        ? search(Rule::Nearest, pixel)
                        : dither_ordered(
                              pixel,
                              matcher->dither.threshold(
                                  matcher->dither.ranks[y % kDitherTile * kDitherTile + x % kDitherTile]),
                              matcher->tables, search)]);
  });
}

Rgb toned(const Stage& stage, Rgb pixel) {
  const Rgb curved = per_channel(pixel, [&](int level) {
    const double t = std::clamp(
        (level - 127.5) * stage.real("contrast") + 127.5 + 255 * stage.real("brightness"), 0.0, 255.0);
    return stage.real("gamma") == 1 ? t : 255 * std::pow(t / 255, 1 / stage.real("gamma"));
  });
  return shift_rounded(
             (curved + -luma(curved)) * static_cast<int>(std::lround(256 * stage.real("saturation"))), 8) +
         luma(curved);
}

Rgb outlined(const Stage& stage, ConstImageView in, int x, int y) {
  const int width = static_cast<int>(std::lround(stage.real("width")));
  int across = 0;
  int down = 0;
  for (int place = 0; place < 9; ++place) {
    const int dx = place % 3 - 1;
    const int dy = place / 3 - 1;
    const int gray = luma(rgb_at(in, x + dx * width, y + dy * width));
    across += dx * (2 - dy * dy) * gray;
    down += dy * (2 - dx * dx) * gray;
  }
  const int ink = clamped(4 * (std::abs(across) + std::abs(down) - 4 * stage.integer("level")), 0, 255);
  const double kept = 255 - std::round(ink * std::round(255 * stage.real("strength")) / 255);
  return per_channel(rgb_at(in, x, y), [=](int level) { return level * kept / 255; });
}

Rgb masked(const Stage& stage, ConstImageView in, int x, int y) {
  const std::string& kind = std::get<NamedPicture>(stage["mask"]).name;
  const auto line = [&](int place) {
    const int phase = place % stage.integer("period");
    return phase > 0 && phase >= stage.integer("period") - stage.integer("thickness") ? 0 : 255;
  };
  const auto shade = [](int place, int length) {
    return std::nearbyint(255 * (1 - 0.625 * std::pow((2.0 * place + 1) / length - 1, 2)));
  };
  const double mask = kind == "vignette" ? std::round(shade(x, in.width) * shade(y, in.height) / 255)
                                         : std::min(line(y), kind == "grid" ? line(x) : 255);
  const double factor = std::floor(255 - stage.real("amount") * (255 - mask) + 0.5);
  return per_channel(rgb_at(in, x, y), [=](int level) { return level * factor / 255; });
}

Image cell_means(ConstImageView in, int cell) {
  return drawn({divide_up(in.width, cell), divide_up(in.height, cell)}, [&](int column, int row) {
    Rgb sum{};
    double count = 0;
    for (int y = row * cell; y < std::min(in.height, (row + 1) * cell); ++y) {
      for (int x = column * cell; x < std::min(in.width, (column + 1) * cell); ++x, ++count)
        sum = sum + rgb_at(in, x, y);
    }
    return per_channel(sum, [=](int total) { return total / count; });
  });
}

Image after_stage(const Stage& stage, ConstImageView in) {
  const std::string_view name = stage.filter->name;
  if (std::optional<Image> drawing = drawn_by_the_formulas(stage, in)) return std::move(*drawing);
  if (name == "blur") return gaussian(in, blur_weights(stage));
  if (name == "quantize") return in_palette(stage, in);
  if (name == "pixelate") return cell_means(in, stage.integer("cell"));
  if (name == "morphology") {
    const std::string& op = stage.choice("op");
    Image first = extreme(in, stage.integer("radius"), op == "erode" || op == "open");
    if (op == "erode" || op == "dilate") return first;
    return extreme(first.view(), stage.integer("radius"), op == "close");
  }
  const Image blurred =
      name == "sharpen"
          ? gaussian(in, blur_weights({.filter = &registry().find("blur"), .values = {stage["k"], 0.0}}))
          : Image();
  return drawn(in.size(), [&](int x, int y) {
    const Rgb pixel = rgb_at(in, x, y);
    if (name == "tone") return toned(stage, pixel);
    if (name == "outline") return outlined(stage, in, x, y);
    if (name == "multiply") return masked(stage, in, x, y);
    if (name == "grayscale") return per_channel(pixel, [&](int) { return luma(pixel) * stage.real("gain"); });
    if (name == "threshold")
      return per_channel(pixel, [&](int level) { return level < stage.integer("level") ? 0 : 255; });
    if (name == "sharpen")
      return pixel + shift_rounded((pixel - rgb_at(blurred.view(), x, y)) *
                                       static_cast<int>(std::lround(256 * stage.real("amount"))),
                                   8);
    if (name == "steady" || name == "lut" || name == "overlay") return pixel;  // With no past, and no file.
    throw std::logic_error("there is no formula here for " + std::string(name));
  });
}

}  // namespace

Image by_the_formulas(const Chain& chain, ConstImageView picture) {
  Image result = converted(picture, Format::Bgr);
  int cell = 1;
  for (const Stage& written : chain) {
    const Stage stage = in_pixels(written, result.layout().size.height);
    std::optional<Image> layered = layered_by_the_formulas(stage, result.view(), picture);
    // The only stage that tests put after a transparent background changes nothing.
    if (layered && layered->layout().format == Format::Bgra) return std::move(*layered);
    result = layered ? std::move(*layered) : after_stage(stage, result.view());
    if (stage.filter->cell != nullptr) cell *= stage.filter->cell(stage);
  }
  return drawn(picture.size(), [&](int x, int y) { return rgb_at(result.view(), x / cell, y / cell); });
}

}  // namespace halotone::test
