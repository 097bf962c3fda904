// A row goes through every operation while it is in the cache. Loops over its planes are the ones that the
// compiler vectorizes.

#include "kernels/backends/cpu/pixel_ops.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "kernels/backends/cpu/work_row.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/filters/steady/steady.hpp"
#include "kernels/image/color_cube.hpp"
#include "kernels/image/resample.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/palette/memo_search.hpp"
#include "kernels/palette/ordered_dither.hpp"
#include "kernels/run/remembered.hpp"

namespace halotone {
namespace {

/// The mask's file at that size, in which each row is its planes, one after another.
ImageView planar_pattern(ConstImageView file, Size size, Store& store) {
  const ImageView stretched = store.image({size, Format::Bgr});
  stretch(file, stretched);
  const ImageView planar = store.image({{stretched.row_bytes(), size.height}, Format::Gray});
  WorkRow row(size.width);
  for (int y = 0; y < size.height; ++y) {
    row.read(stretched, y);
    std::memcpy(planar.row(y), row[0], planar.width);
  }
  return planar;
}

HALOTONE_WIDE_VECTORS void luma_planes(std::uint8_t* __restrict blue, const std::uint8_t* green,
                                       const std::uint8_t* red, int count) {
  for (int x = 0; x < count; ++x) blue[x] = static_cast<std::uint8_t>(luma(Rgb{red[x], green[x], blue[x]}));
}

void look_up_bytes(std::uint8_t* __restrict bytes, const std::uint8_t* levels, int count) {
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) bytes[i] = levels[bytes[i]];
}

/// `saturated`, for one channel. The product is written as a rounding 16-bit multiply, which is one
/// instruction.
HALOTONE_WIDE_VECTORS void saturate_plane(std::uint8_t* __restrict plane, const std::uint8_t* gray, int count,
                                          std::int16_t scale) {
  for (int x = 0; x < count; ++x) {
    const auto away = static_cast<std::int16_t>((plane[x] - gray[x]) * 128);
    const auto scaled = static_cast<std::int16_t>(((away * scale >> 14) + 1) >> 1);
    plane[x] = static_cast<std::uint8_t>(
        std::clamp<std::int16_t>(static_cast<std::int16_t>(scaled + gray[x]), 0, 255));
  }
}

HALOTONE_WIDE_VECTORS void multiply_plane(std::uint8_t* __restrict plane, const std::uint8_t* mask,
                                          int count) {
  for (int x = 0; x < count; ++x) plane[x] = narrow_product(plane[x], mask[x]);
}

/// Raises `moved` to how far each byte is from the last.
HALOTONE_WIDE_VECTORS void note_movement(const std::uint8_t* plane, const std::uint8_t* last, int count,
                                         std::uint8_t* __restrict moved) {
  for (int x = 0; x < count; ++x) {
    const std::uint8_t now = plane[x], before = last[x], most = moved[x];
    moved[x] = std::max(most, static_cast<std::uint8_t>(std::max(now, before) - std::min(now, before)));
  }
}

HALOTONE_WIDE_VECTORS void hold_plane(std::uint8_t* __restrict plane, const std::uint8_t* last,
                                      const std::uint8_t* moved, int count, std::uint8_t tolerance) {
  for (int x = 0; x < count; ++x) {
    const std::uint8_t now = plane[x], before = last[x];
    plane[x] = moved[x] > tolerance ? now : before;
  }
}

HALOTONE_WIDE_VECTORS void ease_row(const Color* pixels, const Eased* last, int count, int tolerance,
                                    Eased* __restrict next) {
  const int slope = ease_slope(tolerance);
  for (int x = 0; x < count; ++x) next[x] = eased(pixels[x], last[x], tolerance, slope);
}

void dither_grays(const std::uint8_t* grays, const GrayDither& dither, const std::uint16_t* thresholds, int y,
                  int count, Color* __restrict colors) {
  for (int x = 0; x < count; ++x) {
    const int threshold = threshold_at(thresholds, x, y);
    const auto& cuts = dither.cuts[grays[x]].at;
    colors[x] = dither.colors[grays[x]][int{threshold >= cuts[0]} + int{threshold >= cuts[1]} +
                                        int{threshold >= cuts[2]}];
  }
}

void match_colors(Color* __restrict colors, const Matcher& matcher, const std::uint16_t* thresholds,
                  MemoSearch search, int y, int count) {
  const MatchTables& tables = matcher.tables;
  if (!matcher.dither) {
    for (int x = 0; x < count; ++x) colors[x] = tables.colors[search(Rule::Nearest, colors[x])];
    return;
  }
  for (int x = 0; x < count; ++x)
    colors[x] = tables.colors[dither_ordered(colors[x], threshold_at(thresholds, x, y), tables, search)];
}

/// Changes row `y`. Several threads call it at once.
using RowStep = std::function<void(WorkRow& row, int y, const PassInputs& in)>;

struct Preparer {
  Store& store;
  Size size;
  int channels;  ///< Of the row that the operation receives.
  std::vector<Remembered*>& memories;

  const Remembered* remembered(const Owner& owner, Layout layout) const {
    return memories.emplace_back(&Remembered::of(owner, layout, store));
  }

  RowStep operator()(const op::Luma& /*luma*/) const {
    return [width = size.width, in_color = channels > 1](WorkRow& row, int, const PassInputs&) {
      if (in_color) luma_planes(row[0], row[1], row[2], width);
    };
  }

  RowStep operator()(const op::Curve& curve) const {
    return [curve, bytes = channels * size.width](WorkRow& row, int, const PassInputs&) {
      look_up_bytes(row[0], curve.levels.data(), bytes);
    };
  }

  RowStep operator()(const op::LiveCurve& /*curve*/) const {
    return [bytes = channels * size.width](WorkRow& row, int, const PassInputs& in) {
      static const op::Curve kUnchanged = make_curve([](int level) { return level; });
      if (std::memcmp(in.second.data, kUnchanged.levels.data(), kLevels) != 0)
        look_up_bytes(row[0], in.second.data, bytes);
    };
  }

  RowStep operator()(const op::Ramp& ramp) const {
    return [ramp, width = size.width](WorkRow& row, int, const PassInputs&) {
      const std::uint8_t* grays = row[0];
      std::transform(grays, grays + width, row.new_colors(),
                     [&](std::uint8_t gray) { return ramp.colors[gray]; });
    };
  }

  RowStep operator()(const op::Saturate& saturate) const {
    return [scale = static_cast<std::int16_t>(saturate.scale), width = size.width, in_color = channels > 1](
               WorkRow& row, int, const PassInputs&) {
      if (!in_color) return;
      std::memcpy(row[3], row[0], width);
      luma_planes(row[3], row[1], row[2], width);
      for (int channel = 0; channel < 3; ++channel) saturate_plane(row[channel], row[3], width, scale);
    };
  }

  RowStep operator()(const op::Mask& mask) const {
    const ConstImageView planar = store.keep(mask.owner, std::pair(mask, size), [&] {
      const ImageView faded = store.image({{(mask.image ? 3 : 1) * size.width, size.height}, Format::Gray});
      const ImageView file = !mask.image ? ImageView() : store.keep(std::pair(mask.image, size), [&] {
        return planar_pattern(mask.image->view(), size, store);
      });
      const std::vector<std::uint8_t> across = mask.pattern.levels(size.width, true),
                                      down = mask.pattern.levels(size.height, false);
      for_each_row(size.height, [&](int y) {
        std::uint8_t* row = faded.row(y);
        if (mask.image) {
          std::copy_n(file.row(y), file.width, row);
        } else {
          std::fill_n(row, size.width, down[y]);
          multiply_plane(row, across.data(), size.width);
        }
        look_up_bytes(row, mask.fade.levels.data(), faded.width);
      });
      return faded;
    });
    return [planar, width = size.width, planes = channels](WorkRow& row, int y, const PassInputs&) {
      const bool tints = planar.width > width;
      if (tints && planes == 1) row.spread_gray();
      for (int channel = 0; channel < (tints ? 3 : planes); ++channel)
        multiply_plane(row[channel], planar.row(y) + (tints ? channel * width : 0), width);
    };
  }

  RowStep operator()(const op::Hold& hold) const {
    return [tolerance = static_cast<std::uint8_t>(hold.tolerance), width = size.width, planes = channels,
            kept = remembered(hold.owner, {{channels * size.width, size.height}, Format::Gray})](
               WorkRow& row, int y, const PassInputs&) {
      if (kept->last.data != nullptr) {
        const std::uint8_t* last = kept->last.row(y);
        std::memset(row[3], 0, width);
        for (int channel = 0; channel < planes; ++channel)
          note_movement(row[channel], last + channel * width, width, row[3]);
        for (int channel = 0; channel < planes; ++channel)
          hold_plane(row[channel], last + channel * width, row[3], width, tolerance);
      }
      std::copy_n(row[0], planes * width, kept->next.row(y));
    };
  }

  RowStep operator()(const op::Ease& ease) const {
    return [tolerance = ease.tolerance, width = size.width, planes = channels,
            kept = remembered(ease.owner, {size, Format::Bgra}),
            nothing = std::vector<Eased>(size.width)](WorkRow& row, int y, const PassInputs&) {
      const Eased* last =
          kept->last.data != nullptr ? reinterpret_cast<const Eased*>(kept->last.row(y)) : nothing.data();
      auto* next = reinterpret_cast<Eased*>(kept->next.row(y));
      ease_row(row.colors(planes), last, width, tolerance, next);
      row.unpack(next);
    };
  }

  RowStep operator()(const op::Grade& grade) const {
    return [grade, width = size.width, planes = channels](WorkRow& row, int, const PassInputs&) {
      const ColorCube& cube = *grade.cube;
      for (Color& color : std::span(row.colors(planes), width))
        color = graded(color, cube.places, cube.entries.data(), cube.side, grade.amount);
    };
  }

  RowStep operator()(const op::Match& match) const {
    const std::uint16_t* thresholds =
        store.keep(match.owner, match.matcher->dither, [&] { return thresholds_of(match.matcher->dither); })
            .data();
    if (channels == 1 && match.matcher->dither) {
      return [thresholds, width = size.width, dither = &store.keep(match.owner, match.matcher, [&] {
        return make_gray_dither(*match.matcher);
      })](WorkRow& row, int y, const PassInputs&) {
        const std::uint8_t* grays = row[0];
        dither_grays(grays, *dither, thresholds, y, width, row.new_colors());
      };
    }
    return [matcher = match.matcher, thresholds, width = size.width, planes = channels,
            memo = &store.keep(match.owner, match.matcher->answers_from(), [&] {
              return SearchMemo(match.matcher);
            })](WorkRow& row, int y, const PassInputs&) {
      match_colors(row.colors(planes), *matcher, thresholds, memo->search(), y, width);
    };
  }
};

}  // namespace

PassFunction prepare_on_cpu(const PixelOps& ops, Layout input, Store& store) {
  std::vector<RowStep> steps;
  std::vector<Remembered*> memories;
  for (const PixelOp& op : ops) {
    steps.push_back(std::visit(Preparer{store, input.size, bytes_per_pixel(input.format), memories}, op));
    input.format = format_after(op, input.format);
  }
  return [steps, memories](const PassInputs& in, ImageView out) {
    for (Remembered* kept : memories) kept->turn(in.history);
    for_each_band(out.height, [&](int top, int bottom) {
      WorkRow row(out.width);
      for (int y = top; y < bottom; ++y) {
        row.read(in.first, y);
        for (const RowStep& step : steps) step(row, y, in);
        row.write(out, y);
      }
    });
  };
}

}  // namespace halotone
