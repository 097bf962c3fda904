#include "kernels/filters/background/background.hpp"

#include <array>

#include "kernels/base/parallel.hpp"
#include "kernels/chain/choices.hpp"
#include "kernels/filters/background/backdrop.hpp"
#include "kernels/image/row_converter.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/person/person.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

HALOTONE_WIDE_VECTORS void lay_on_backdrop(const std::uint8_t* __restrict picture,
                                           const std::uint8_t* __restrict mask,
                                           const std::uint8_t* __restrict above,
                                           const std::uint8_t* __restrict below, int down,
                                           std::uint8_t* __restrict out, int count) {
  for (int i = 0; i < count; ++i)
    out[i] = static_cast<std::uint8_t>(mixed(mixed(above[i], below[i], down), picture[i], share_of(mask[i])));
}

/// The backdrop's rows are widened first. They are few, and what is left is the same for every byte.
PassFunction background_on_cpu(const Pass& /*pass*/, Store& /*store*/) {
  return [widened = std::make_shared<Image>()](const PassInputs& in, ImageView out) {
    ConstImageView backdrop = in.third;
    if (backdrop.width != out.width) {
      widened->reshape({{out.width, backdrop.height}, Format::Bgr});
      const std::vector<Between> columns = places_between(out.width, backdrop.width);
      for_each_row(backdrop.height, [&](int y) {
        const std::uint8_t* from = backdrop.row(y);
        std::uint8_t* to = widened->view().row(y);
        for (const Between column : columns) {
          for (int channel = 0; channel < 3; ++channel)
            *to++ = static_cast<std::uint8_t>(
                mixed(from[3 * column.first + channel], from[3 * column.second + channel], column.share));
        }
      });
      backdrop = widened->view();
    }
    for_each_band(out.height, [&](int top, int bottom) {
      RowConverter picture, mask;
      for (int y = top; y < bottom; ++y) {
        const Between rows = place_between(y, out.height, backdrop.height);
        lay_on_backdrop(picture(in.first, y, Format::Bgr).data, mask(in.second, y, Format::Bgr).data,
                        backdrop.row(rows.first), backdrop.row(rows.second), rows.share, out.row(y),
                        out.row_bytes());
      }
    });
  };
}

bool blurs_background(const Stage& stage) { return fill_of(stage).name == "blur"; }

bool only_samples(const Stage& stage) {
  return fill_of(stage).name == kHiddenPerson || fill_of(stage).name == kPersonAlone;
}

ColorAndAlpha wire_background(const Stage& stage, Wiring& wiring) {
  const bool hides_person = fill_of(stage).name == kHiddenPerson;
  const PictureId mask =
      hides_person ? wiring.run({make_curve([](int level) { return 255 - level; })}, person_mask(wiring))
                   : person_mask(wiring);
  ColorAndAlpha picture = wiring.at_cell(wiring.picture(), 1);
  if (blurs_background(stage)) {
    std::vector reads{picture.color, mask};
    if (picture.alpha) reads.push_back(*picture.alpha);
    return {wiring.run(stage, {picture.color, mask, blurred_backdrop(stage, reads, wiring)}), picture.alpha};
  }
  if (!only_samples(stage)) picture.color = in_own_colors(stage, picture.color, wiring);
  const PictureId shown = picture.alpha ? wiring.alpha_op(AlphaOp::Premultiply, mask, *picture.alpha) : mask;
  if (only_samples(stage) || fill_of(stage).name == "transparent")
    return {wiring.alpha_op(AlphaOp::ClearHidden, picture.color, shown), shown};
  return {wiring.run(stage, {picture.color, shown, given_backdrop(stage, picture.color, wiring)})};
}

}  // namespace

Filter background_filter() {
  return {.name = "background",
          .help = "Blurs or replaces what is behind the person.",
          .formula =
              "With m the person's mask and b a channel of the backdrop, "
              "`b + (((v - b) * (m + (m >> 7)) + 128) >> 8)`. `transparent` multiplies alpha by m instead. A "
              "file is cropped "
              "about its middle to fill the picture, and a clip loops on the source's clock. `blur` is "
              "`G(v * w) / G(w)`, with `w = 1 + (255 - m)^2 / 255` and G a Gaussian of width `0.4 * k`, on "
              "cells of "
              "`ceil(k / 8)` pixels that are sampled at four points, and enlarged bilinearly.",
          .params = {{.key = "fill",
                      .help = "What goes behind the person.",
                      .kind = Param::Kind::Backdrop,
                      .initial = "blur",
                      .choices = {"blur", "transparent"},
                      .label = "Behind"},
                     labelled("Softness", length_param("k", "The blur's radius.", Param::Kind::Integer, "4%",
                                                       1, 512, blurs_background))},
          .variants = {{"quads", "Four pixels a thread, with the backdrop enlarged on the way.",
                        HALOTONE_LAUNCHER(background_launcher),
                        [](const Launch& launch) {
                          return Footprint{.tile = {4 * launch.block.width, launch.block.height}};
                        }}},
          .prepare_cpu = background_on_cpu,
          .output = [](const Stage&, Layout input) { return Layout{input.size, Format::Bgr}; },
          .wire = wire_background,
          .finds_person = [](const Stage&) { return true; },
          .keeps_colors = [](const Stage& stage) { return fill_of(stage).name == "transparent"; },
          .hides_room = [](const Stage& stage) { return !only_samples(stage); },
          .enlarges = true,
          .label = "Background"};
}

}  // namespace halotone
