#include "kernels/filters/glyphs/glyphs.hpp"

#include "kernels/filters/cells/cpu_renderer.hpp"

namespace halotone {

std::vector<int> glyph_places(int length, int side, int stride) {
  std::vector<int> places(length);
  for (int pixel = 0; pixel < length; ++pixel) places[pixel] = pixel / side << 16 | pixel % side * stride;
  return places;
}

Filter glyphs_filter() {
  using enum Param::Kind;
  return {.name = "glyphs",
          .help = "Writes the picture in characters, each in the colour of its box.",
          .formula =
              "A box of 3×5 cells takes the stroke that runs along a strong edge, or else the character "
              "whose ink "
              "best matches its gray. kernels/filters/cells/README.md has each step.",
          .params = {labelled("Text size",
                              length_param("size", "The height of a character, to the nearest five pixels.",
                                           Real, "1.8%", 5, 160)),
                     labelled("Edge cut-off",
                              {"level", "The step in brightness from which an edge gets a stroke.", Integer,
                               "110", 0, 255}),
                     labelled("Backdrop", {"backdrop", "How much of the picture shows behind the text.", Real,
                                           "0.45", 0, 1})},
          .variants = {drawing_variant(HALOTONE_LAUNCHER(glyphs_launcher))},
          .prepare_cpu = draw_on_cpu<Glyphs>,
          .wire = wire_drawing<Glyphs>,
          .reads_only_cells = true,
          .label = "Text"};
}

}  // namespace halotone
