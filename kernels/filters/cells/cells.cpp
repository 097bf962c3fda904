#include "kernels/filters/cells/cells.hpp"

#include "kernels/filters/pixelate/pixelate.hpp"

namespace halotone {

ColorAndAlpha cell_layers(int cell, Wiring& wiring) {
  if (cell > 1) return wiring.filtered(pixelate_stage(cell));
  ColorAndAlpha cells = wiring.picture();
  if (cells.alpha) cells.color = wiring.alpha_op(AlphaOp::ClearHidden, cells.color, *cells.alpha);
  return cells;
}

ColorAndAlpha wire_with_cells(const Stage& stage, int cell, Wiring& wiring) {
  ColorAndAlpha result = wiring.picture();
  result.color = wiring.run(stage, {result.color, cell_layers(cell, wiring).color});
  return result;
}

Param line_size_param() {
  return labelled("Line width",
                  length_param("size", "The size of the finest detail that is drawn, in pixels.",
                               Param::Kind::Real, "0.21%", 0.5, 32));
}

Param line_level_param(std::string_view initial) {
  return labelled("Line cut-off",
                  {"level", "The step in brightness at which ink begins. Lower draws more lines.",
                   Param::Kind::Integer, initial, 0, 255});
}

Variant drawing_variant(NamedLauncher launcher) {
  return {.name = "cells",
          .idea = "Small kernels on the cells, then one that paints 4×8 pixels a thread.",
          .launcher = launcher,
          .footprint =
              [](const Launch& launch) {
                return Footprint{.tile = {4 * launch.block.width, kPaintedRows * launch.block.height},
                                 .work = 200};
              },
          .block = {32, 4}};
}

}  // namespace halotone
