#include "kernels/filters/tube/tube.hpp"

#include "kernels/filters/cells/cpu_renderer.hpp"

namespace halotone {
namespace {

/// Alpha is bent as colour is, so that it still fits. Beyond the glass there is then nothing.
ColorAndAlpha wire_tube(const Stage& stage, Wiring& wiring) {
  ColorAndAlpha result = wiring.picture();
  const ColorAndAlpha cells = cell_layers(Tube::cell_of(stage), wiring);
  result.color = wiring.run(stage, {result.color, cells.color});
  if (result.alpha) {
    Stage bending = stage;
    for (const char* key : {"scanlines", "mask", "bloom", "vignette"}) bending[key] = 0.0;
    result.alpha = wiring.run(bending, {*result.alpha, *cells.alpha});
  }
  return result;
}

}  // namespace

std::vector<int> tube_offsets(int length, int cell) {
  std::vector<int> offsets(length);
  for (int pixel = 0; pixel < length; ++pixel)
    offsets[pixel] = fixed_point((pixel + 0.5 - length / 2.0) / cell);
  return offsets;
}

std::vector<int> tube_bends(int length, double curve) {
  std::vector<int> bends(length);
  for (int pixel = 0; pixel < length; ++pixel) {
    const double from_middle = (2.0 * pixel + 1) / length - 1;
    bends[pixel] = fixed_point(curve * from_middle * from_middle, 8192);
  }
  return bends;
}

std::vector<Color> tube_phosphors(const Stage& stage, int width) {
  // Stripes of whole pixels, since any other width would beat against the screen's own.
  const int stripe = fixed_point(stage.real("pitch") / 4, 1);
  // What goes into the glow is taken from the beam, or bright faces would burn out.
  const double unit = 128 - 64 * stage.real("bloom");
  const int dim = fixed_point(1 - 0.625 * stage.real("mask"), unit);
  const int lit = std::min(fixed_point(1 + stage.real("mask"), unit), 255);
  std::vector<Color> gains(width);
  for (int x = 0; x < width; ++x) gains[x] = gray_color(dim) + ((lit - dim) << (16 - 8 * (x / stripe % 3)));
  return gains;
}

Filter tube_filter() {
  using enum Param::Kind;
  return {.name = "tube",
          .help = "Shows the picture on a curved tube, with its phosphors, scanlines and bloom.",
          .formula =
              "The picture is read from a place that bends outwards, multiplied by the beam and the "
              "phosphor, given "
              "the glow of its highlights, and seen through the glass. "
              "kernels/filters/cells/README.md has each step.",
          .params = {labelled("Line spacing", length_param("pitch", "Pixels from one scanline to the next.",
                                                           Real, "0.75%", 3, 128)),
                     labelled("Scanlines",
                              {"scanlines", "How dark the gaps between lines are.", Real, "0.7", 0, 1}),
                     labelled("Phosphors", {"mask", "How plainly the red, green and blue stripes show.", Real,
                                            "0.4", 0, 1}),
                     labelled("Bloom", {"bloom", "How much highlights glow.", Real, "0.35", 0, 1}),
                     labelled("Curvature", {"curve", "How far the glass bulges.", Real, "0.5", 0, 1}),
                     labelled("Dark edges",
                              {"vignette", "How much light is lost towards the edges.", Real, "0.45", 0, 1})},
          .variants = {drawing_variant(HALOTONE_LAUNCHER(tube_launcher))},
          .prepare_cpu = draw_on_cpu<Tube>,
          .output = [](const Stage& stage,
                       Layout input) { return stage.real("mask") > 0 ? in_color(stage, input) : input; },
          .wire = wire_tube,
          .reads_only_cells = true,
          .label = "Picture tube"};
}

}  // namespace halotone
