#include <algorithm>
#include <cmath>

#include "kernels/chain/filter.hpp"

namespace halotone {
namespace {

std::optional<PixelOps> tone_ops(const Stage& stage, Layout /*input*/) {
  const double brightness = stage.real("brightness");
  const double contrast = stage.real("contrast");
  const double gamma = stage.real("gamma");
  const op::Curve curve = make_curve([&](int level) {
    const double stretched = (level - 127.5) * contrast + 127.5 + 255 * brightness;
    return gamma == 1 ? stretched : 255 * std::pow(std::clamp(stretched / 255, 0.0, 1.0), 1 / gamma);
  });
  return PixelOps{curve, op::Saturate{static_cast<int>(std::lround(stage.real("saturation") * 256))}};
}

}  // namespace

Filter tone_filter() {
  using enum Param::Kind;
  return {
      .name = "tone",
      .help = "Adjusts brightness, contrast, gamma and saturation.",
      .formula =
          "Each channel: `t = (v - 127.5) * contrast + 127.5 + 255 * brightness`, clamped to 0..255, then "
          "`255 * (t / 255) ^ (1 / gamma)`, rounded. Then, with Y the pixel's gray and "
          "`s = round(256 * saturation)`: `Y + (((v - Y) * s + 128) >> 8)`, clamped.",
      .params = {labelled("Brightness",
                          {"brightness", "Lightens or darkens every level equally.", Real, "0", -1, 1}),
                 labelled("Contrast", {"contrast", "Spreads levels away from mid-gray.", Real, "1", 0, 4}),
                 labelled("Midtones",
                          {"gamma", "Above 1, lifts the shadows and leaves black and white alone.", Real, "1",
                           0.1, 4}),
                 labelled("Saturation",
                          {"saturation", "0 is gray. Above 1, colours grow stronger.", Real, "1", 0, 4})},
      .variants = {kVectorized},
      .pixel_ops = tone_ops,
      .may_see_room = true,
      .label = "Light and colour"};
}

}  // namespace halotone
