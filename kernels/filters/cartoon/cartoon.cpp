#include "kernels/filters/cartoon/cartoon.hpp"

#include "kernels/filters/cells/cpu_renderer.hpp"

namespace halotone {

Filter cartoon_filter() {
  using enum Param::Kind;
  return {.name = "cartoon",
          .help = "Flat colour in a few shades, inside single ink lines.",
          .formula =
              "Four rounds of smoothing that keeps edges, gray cut into `shades` with hue kept, and ink "
              "where the "
              "picture is darker than its surroundings. kernels/filters/cells/README.md has each step.",
          .params = {line_size_param(), line_level_param("15"),
                     labelled("Ink", {"ink", "How dark the lines are.", Real, "0.9", 0, 1}),
                     labelled("Flatness",
                              {"smoothing", "How different two colours may be, and still run together.",
                               Integer, "80", 0, 255}),
                     labelled("Shades", {"shades", "How many steps there are from black to white.", Integer,
                                         "7", 2, 64}),
                     labelled("Saturation", {"saturation", "0 is gray. Above 1, colours grow stronger.", Real,
                                             "1.3", 0, 4})},
          .variants = {drawing_variant(HALOTONE_LAUNCHER(cartoon_launcher))},
          .prepare_cpu = draw_on_cpu<Cartoon>,
          .wire = wire_drawing<Cartoon>,
          .reads_only_cells = true,
          .label = "Cartoon"};
}

}  // namespace halotone
