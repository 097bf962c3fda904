#include "kernels/filters/outline/outline.hpp"

#include "kernels/filters/cells/cpu_easel.hpp"
#include "kernels/image/mat.hpp"

namespace halotone {
namespace {

PassFunction outline_on_cpu(const Stage& stage) {
  return [outline = Outline(stage), scratch = std::make_shared<Image>()](ConstImageView in, ImageView out) {
    scratch->reshape({in.size(), Format::Gray});
    convert(in, scratch->view());
    const auto gray_at = [gray = scratch->view()](int x, int y) -> int { return gray.row(y)[x]; };
    for_each_row(in.height, [=](int y) {
      for (int x = 0; x < in.width; ++x) out.set(x, y, outline(in.get(x, y), x, y, in, gray_at));
    });
  };
}

bool draws_single_lines(const Stage& stage) { return stage.choice("lines") == "single"; }

Layers wire_outline(const Stage& stage, Wiring& wiring) {
  return draws_single_lines(stage) ? wire_drawing<SingleOutline>(stage, wiring) : wiring.filtered(stage);
}

std::vector<Variant> outline_variants() {
  Variant direct{"direct", "One pixel a thread, with its neighbours from the cache.",
                 HALOTONE_LAUNCHER(outline_launcher)};
  direct.why_not = [](const Launch& launch) -> std::string {
    return draws_single_lines(*launch.stage) ? "it is only for lines=edges" : "";
  };
  Variant vectorized{
      "vectorized", "Eight pixels a thread, a row of taps an instruction, fused with the stages that follow.",
      HALOTONE_LAUNCHER(outline_vectorized_launcher), four_pixels_a_thread};
  vectorized.why_not = [](const Launch& launch) -> std::string {
    return draws_single_lines(*launch.stage) || launch.stage->integer("width") > 1
               ? "it is only for lines=edges and width=1"
               : "";
  };
  vectorized.fuses = true;
  Variant cells = drawing_variant(HALOTONE_LAUNCHER(single_outline_launcher));
  cells.why_not = [](const Launch& launch) -> std::string {
    return draws_single_lines(*launch.stage) ? "" : "it is only for lines=single";
  };
  return {direct, vectorized, cells};
}

void adapt_outline(Stage& stage) {
  if (!draws_single_lines(stage)) stage.variant.clear();
  stage["lines"] = "single";
}

}  // namespace

Filter outline_filter() {
  using enum Param::Kind;
  return {
      .name = "outline",
      .help = "Draws edges in dark ink, for a cartoon look.",
      .formula =
          "With `lines=edges`, and gx and gy the Sobel sums of the picture's gray, their taps `width` apart "
          "and the border "
          "repeated: `ink = 4 * (|gx| + |gy| - 4 * level)`, clamped to 0..255. The pixel is multiplied, "
          "as in `multiply`, by `255 - round(ink * round(255 * strength) / 255)`. `lines=single` draws the "
          "[lines](drawing.md#lines) of `cartoon`.",
      .params = {labelled("Cut-off",
                          {"level", "The step in brightness at which ink begins. Lower draws more lines.",
                           Integer, "24", 0, 255}),
                 labelled("Thickness",
                          length_param("width", "How thick the lines are.", Integer, "1", 1, 32)),
                 labelled("Darkness", {"strength", "How dark the ink is.", Real, "1", 0, 1}),
                 {.key = "lines",
                  .help =
                      "edges inks both sides of a dark line. single inks it once, and spares eyes and teeth.",
                  .kind = Choice,
                  .initial = "edges",
                  .choices = {"edges", "single"},
                  .label = "Lines"}},
      .variants = outline_variants(),
      .prepare_cpu =
          [](const Stage& stage) {
            return draws_single_lines(stage) ? draw_on_cpu<SingleOutline>(stage) : outline_on_cpu(stage);
          },
      .wire = wire_outline,
      .adapt = adapt_outline,
      .label = "Outline"};
}

}  // namespace halotone
