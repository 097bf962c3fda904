#include "kernels/filters/blend/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/base/parallel.hpp"
#include "kernels/faces/faces.hpp"
#include "kernels/image/row_converter.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/person/person.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

template <BlendMode kMode>
HALOTONE_PORTABLE void blend_bytes_as(const Blend blend, const std::uint8_t* __restrict over,
                                      const std::uint8_t* __restrict under,
                                      const std::uint8_t* __restrict mask, std::uint8_t* __restrict out,
                                      int count) {
  for (int i = 0; i < count; ++i)
    out[i] =
        static_cast<std::uint8_t>(mixed(under[i], blended(kMode, under[i], over[i]), blend.share(mask[i])));
}

/// With the mode fixed, each loop is a few vector instructions.
HALOTONE_WIDE_VECTORS void blend_bytes(Blend blend, const std::uint8_t* over, const std::uint8_t* under,
                                       const std::uint8_t* mask, std::uint8_t* out, int count) {
  using enum BlendMode;
  if (blend.mode == Normal) blend_bytes_as<Normal>(blend, over, under, mask, out, count);
  if (blend.mode == Add) blend_bytes_as<Add>(blend, over, under, mask, out, count);
  if (blend.mode == Screen) blend_bytes_as<Screen>(blend, over, under, mask, out, count);
  if (blend.mode == Multiply) blend_bytes_as<Multiply>(blend, over, under, mask, out, count);
  if (blend.mode == Overlay) blend_bytes_as<Overlay>(blend, over, under, mask, out, count);
  if (blend.mode == Lighten) blend_bytes_as<Lighten>(blend, over, under, mask, out, count);
  if (blend.mode == Darken) blend_bytes_as<Darken>(blend, over, under, mask, out, count);
  if (blend.mode == Difference) blend_bytes_as<Difference>(blend, over, under, mask, out, count);
}

PassFunction blend_on_cpu(const Pass& pass, Store& /*store*/) {
  const Stage& stage = pass.stage();
  return [blend = blend_of(stage)](const PassInputs& in, ImageView out) {
    for_each_band(out.height, [&](int top, int bottom) {
      RowConverter over, under, gray, mask;
      const std::vector<std::uint8_t> everywhere(in.third.data == nullptr ? out.row_bytes() : 0, 255);
      for (int y = top; y < bottom; ++y) {
        blend_bytes(blend, over(in.first, y, out.format).data, under(in.second, y, out.format).data,
                    in.third.data == nullptr ? everywhere.data()
                                             : mask(gray(in.third, y, Format::Gray), 0, out.format).data,
                    out.row(y), out.row_bytes());
      }
    });
  };
}

bool masks_by_person(const Stage& stage) {
  return stage.choice("mask") == "person" || stage.choice("mask") == "background";
}

std::optional<ColorAndAlpha> mask_layer(const Stage& stage, Wiring& wiring) {
  if (masks_by_person(stage)) return ColorAndAlpha{person_mask(wiring)};
  if (stage.choice("mask") == "none") return std::nullopt;
  if (masks_by_faces(wiring.chain(), stage)) return ColorAndAlpha{faces_mask(wiring)};
  const ColorAndAlpha layer = wiring.layer(stage.choice("mask"));
  return ColorAndAlpha{.color = layer.color, .cell = layer.cell};
}

/// Where the two differ in alpha, colours are mixed times their alphas, or what is hidden in one would show.
ColorAndAlpha wire_blend(const Stage& stage, Wiring& wiring) {
  ColorAndAlpha over = wiring.picture();
  ColorAndAlpha under = wiring.layer(stage.choice("with"));
  std::optional<ColorAndAlpha> mask = mask_layer(stage, wiring);
  const int cell = std::gcd(std::gcd(over.cell, under.cell), mask ? mask->cell : 0);
  over = wiring.at_cell(over, cell);
  under = wiring.at_cell(under, cell);
  if (mask) mask = wiring.at_cell(*mask, cell);
  const auto run_masked = [&](const Stage& step, PictureId upper, PictureId lower) {
    return wiring.run(step, mask ? std::vector{upper, lower, mask->color} : std::vector{upper, lower});
  };
  if (over.alpha == under.alpha) return {run_masked(stage, over.color, under.color), over.alpha, cell};

  Stage whole = stage;
  whole["amount"] = 1.0;
  whole["mask"] = "none";
  if (stage.choice("mode") != "normal") over.color = wiring.run(whole, {over.color, under.color});
  const auto weighed = [&](const ColorAndAlpha& layer,
                           const ColorAndAlpha& other) -> std::pair<PictureId, PictureId> {
    if (layer.alpha) return {wiring.alpha_op(AlphaOp::Premultiply, layer.color, *layer.alpha), *layer.alpha};
    return {layer.color, wiring.run({make_curve([](int) { return 255; })}, other.alpha.value_or(0))};
  };
  const auto [over_color, over_alpha] = weighed(over, under);
  const auto [under_color, under_alpha] = weighed(under, over);
  Stage plain = stage;
  plain["mode"] = "normal";
  const PictureId color = run_masked(plain, over_color, under_color);
  const PictureId alpha = run_masked(plain, over_alpha, under_alpha);
  return {wiring.alpha_op(AlphaOp::Unpremultiply, color, alpha), alpha, cell};
}

}  // namespace

Blend blend_of(const Stage& stage) {
  const auto& modes = find_param(*stage.filter, "mode").choices;
  return {static_cast<BlendMode>(std::ranges::find(modes, stage.choice("mode")) - modes.begin()),
          static_cast<int>(std::lround(256 * stage.real("amount"))),
          stage.choice("mask") == "background" ? 255 : 0};
}

Filter blend_filter() {
  using enum Param::Kind;
  return {.name = "blend",
          .help = "Lays the picture over the source, or over an earlier stage's result.",
          .formula =
              "With u a channel of `with` and v the picture's, the mode gives t: `v`; `min(u + v, 255)`; `u "
              "+ v - u * v`; "
              "`u * v`; `2u * v` below u = 128 and otherwise `255 - 2(255 - u) * (255 - v)`; the larger; the "
              "smaller; "
              "`|u - v|`. Those products are over 255, rounded. With m the mask's gray, "
              "`s = (round(256 * amount) * (m + (m >> 7)) + 128) >> 8`, and the result is `u + (((t - u) * s "
              "+ 128) >> 8)`. "
              "Pixelated pictures are first enlarged to match. Where the two differ in alpha, t and u are "
              "mixed times their "
              "alphas, and so are the alphas.",
          .params = {{.key = "with",
                      .help = "What lies underneath.",
                      .kind = Layer,
                      .initial = "source",
                      .choices = {"source"},
                      .label = "Over"},
                     {.key = "amount",
                      .help = "How much of the picture shows.",
                      .kind = Real,
                      .initial = "1",
                      .high = 1,
                      .label = "Strength"},
                     {.key = "mode",
                      .help = "How the two combine.",
                      .kind = Choice,
                      .initial = "normal",
                      .choices = {"normal", "add", "screen", "multiply", "overlay", "lighten", "darken",
                                  "difference"},
                      .label = "Mode"},
                     {.key = "mask",
                      .help = "Where the picture shows: everywhere, on the person, behind them, on every "
                              "face, or where a layer is bright.",
                      .kind = Layer,
                      .initial = "none",
                      .choices = {"none", "person", "background", "faces", "source"},
                      .label = "Where"}},
          .variants = {{"quads", "Four pixels a thread from each picture, in whole words.",
                        HALOTONE_LAUNCHER(blend_launcher),
                        [](const Launch& launch) {
                          return Footprint{.tile = {4 * launch.block.width, launch.block.height}};
                        }}},
          .prepare_cpu = blend_on_cpu,
          .wire = wire_blend,
          .finds_person = masks_by_person,
          .label = "Blend"};
}

}  // namespace halotone
