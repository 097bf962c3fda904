#include "kernels/filters/hatch/hatch.hpp"

#include <array>
#include <numbers>

#include "kernels/filters/cells/cpu_renderer.hpp"

namespace halotone {

Strokes::Strokes(double spacing, int grain) : grain_(65536 / grain) {
  constexpr std::array<double, kHatchLayers> kDegrees{52, -35, 15};
  for (int layer = 0; layer < kHatchLayers; ++layer) {
    const double angle = kDegrees[layer] * std::numbers::pi / 180;
    sines_[layer] = fixed_point(std::sin(angle) / spacing, 65536);
    cosines_[layer] = fixed_point(std::cos(angle) / spacing, 65536);
  }
}

Filter hatch_filter() {
  using enum Param::Kind;
  return {
      .name = "hatch",
      .help = "A pencil drawing on paper: single lines, and hatching for shade.",
      .formula =
          "`cartoon`'s lines, over three layers of strokes that come in as gray falls below 215, 130 and 70. "
          "kernels/filters/cells/README.md has each step.",
      .params = {line_size_param(), line_level_param("10"),
                 labelled("Stroke spacing", length_param("spacing", "Pixels from one stroke to the next.",
                                                         Real, "0.95%", 2, 128)),
                 labelled("Shading", {"shading", "How hard the hatching is pressed.", Real, "0.5", 0, 1}),
                 labelled("Colour wash",
                          {"tint", "How much of the picture's colour shows.", Real, "0", 0, 1})},
      .variants = {drawing_variant(HALOTONE_LAUNCHER(hatch_launcher))},
      .prepare_cpu = draw_on_cpu<Hatch>,
      .output = in_color,
      .wire = wire_drawing<Hatch>,
      .reads_only_cells = true,
      .label = "Pencil"};
}

}  // namespace halotone
