#include "kernels/filters/overlay/overlay.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/base/parallel.hpp"
#include "kernels/image/resample.hpp"
#include "kernels/plan/wiring.hpp"

namespace halotone {
namespace {

const NamedPicture& logo_of(const Stage& stage) { return std::get<NamedPicture>(stage["file"]); }

/// No chain text gives a file no name. That is the pass over the picture's alpha.
bool lays_alpha(const Stage& stage) { return logo_of(stage).name.empty(); }

bool is_placed(const Stage& stage) { return stage.choice("at") != "fill"; }

/// It keeps its shape, and never leaves the picture.
Rect logo_place(const Stage& stage, Size logo, Size picture) {
  if (!is_placed(stage)) return {0, 0, picture};
  const Size size = fit_inside(logo, {picture.width, std::min(stage.integer("size"), picture.height)});
  const auto along = [&](int spare, std::string_view first, std::string_view last) {
    const int margin = std::min(stage.integer("margin"), spare / 2);
    if (stage.choice("at").find(first) != std::string::npos) return margin;
    return stage.choice("at").find(last) != std::string::npos ? spare - margin : spare / 2;
  };
  return {along(picture.width - size.width, "left", "right"),
          along(picture.height - size.height, "top", "bottom"), size};
}

/// Times its alpha first, so that what is hidden tints no edge.
std::vector<std::uint32_t> scaled_logo(ConstImageView file, Size size) {
  const Image weighed({file.size(), Format::Bgra});
  for_each_row(file.height, [&](int y) {
    const auto* from = reinterpret_cast<const std::uint32_t*>(file.row(y));
    std::transform(from, from + file.width, reinterpret_cast<std::uint32_t*>(weighed.view().row(y)),
                   [](std::uint32_t pixel) {
                     return multiplied(pixel & kWhite, gray_color(static_cast<int>(pixel >> 24))) |
                            (pixel & kOpaque);
                   });
  });
  std::vector<std::uint32_t> pixels(size.area());
  const ImageView scaled{reinterpret_cast<std::uint8_t*>(pixels.data()), size.width, size.height,
                         4 * size.width, Format::Bgra};
  (size.width <= file.width && size.height <= file.height ? shrink_by_area : stretch)(weighed.view(), scaled);
  return pixels;
}

PassFunction overlay_on_cpu(const Pass& pass, Store& store) {
  return [logo = place_logo(pass, store)](ConstImageView in, ImageView out) {
    convert(in, out);
    for_each_row(logo.height, [&](int row) {
      const int y = logo.top + row;
      for (int x = logo.left; x < logo.left + logo.width; ++x) out.set(x, y, logo.over(out.get(x, y), x, y));
    });
  };
}

ColorAndAlpha wire_overlay(const Stage& stage, Wiring& wiring) {
  const ColorAndAlpha picture = wiring.at_cell(wiring.picture(), 1);
  if (!picture.alpha) return {wiring.run(stage, {picture.color})};
  Stage cover = stage;
  std::get<NamedPicture>(cover["file"]).name.clear();
  const PictureId color =
      wiring.run(stage, {wiring.alpha_op(AlphaOp::Premultiply, picture.color, *picture.alpha)});
  const PictureId alpha = wiring.run(cover, {*picture.alpha});
  return {wiring.alpha_op(AlphaOp::Unpremultiply, color, alpha), alpha};
}

}  // namespace

PlacedLogo place_logo(const Pass& pass, Store& store) {
  const Stage& stage = pass.stage();
  const std::shared_ptr<const Image>& file = logo_of(stage).image;
  if (!file || file->layout().format != Format::Bgra) return {};
  const Rect place = logo_place(stage, file->layout().size, pass.output.size);
  const std::uint32_t* pixels = store.keep(std::pair(file, place.size), [&] {
    return store.upload(scaled_logo(file->view(), place.size).data(), place.size.area());
  });
  return {pixels,           place.x,           place.y,
          place.size.width, place.size.height, static_cast<int>(std::lround(256 * stage.real("amount"))),
          lays_alpha(stage)};
}

Filter overlay_filter() {
  using enum Param::Kind;
  return {
      .name = "overlay",
      .help = "Lays a logo or a frame over the picture, with its transparency.",
      .formula =
          "The file is multiplied by its alpha a, and scaled by area or, going up, bilinearly. With p a "
          "channel of that, "
          "`t = p + round(v * (255 - a) / 255)`, and the result is `v + (((t - v) * round(256 * amount) + "
          "128) >> 8)`. "
          "A pixelated picture is first enlarged.",
      .params = {labelled("Picture",
                          {"file", "A PNG or a WebP keeps its transparency.", Logo, "none", 0, 0, {"none"}}),
                 {.key = "at",
                  .help = "Where it goes. fill stretches it over the whole picture, as for a frame.",
                  .kind = Choice,
                  .initial = "bottom-right",
                  .choices = {"top-left", "top", "top-right", "left", "center", "right", "bottom-left",
                              "bottom", "bottom-right", "fill"},
                  .label = "Place"},
                 labelled("Size", length_param("size", "Its height. It is never wider than the picture.",
                                               Integer, "12%", 1, kMaxSide, is_placed)),
                 labelled("Margin", length_param("margin", "Its distance from the edges.", Integer, "3%", 0,
                                                 kMaxSide, is_placed)),
                 labelled("Amount", {"amount", "How opaque it is.", Real, "1", 0, 1})},
      .variants = {{"quads", "Four pixels a thread, in whole words.", HALOTONE_LAUNCHER(overlay_launcher),
                    [](const Launch& launch) {
                      return Footprint{.tile = {4 * launch.block.width, launch.block.height}};
                    }}},
      .prepare_cpu = overlay_on_cpu,
      .output =
          [](const Stage& stage, Layout input) {
            return Layout{input.size, lays_alpha(stage) ? Format::Gray : Format::Bgr};
          },
      .wire = wire_overlay,
      .enlarges = true,
      .label = "Logo or frame"};
}

}  // namespace halotone
