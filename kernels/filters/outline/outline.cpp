#include "kernels/filters/outline/outline.hpp"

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

}  // namespace

Filter outline_filter() {
  using enum Param::Kind;
  return {
      .name = "outline",
      .help = "Draws edges in dark ink, for a cartoon look.",
      .formula =
          "With gx and gy the Sobel sums of the picture's gray, their taps `width` apart and the border "
          "repeated: `ink = 4 * (|gx| + |gy| - 4 * level)`, clamped to 0..255. The pixel is multiplied, "
          "as in `multiply`, by `255 - round(ink * round(255 * strength) / 255)`.",
      .params = {labelled("Cut-off",
                          {"level", "The step in brightness at which ink begins. Lower draws more lines.",
                           Integer, "24", 0, 255}),
                 labelled("Thickness", length_param("width", "How thick the lines are.", Integer, "1", 1, 8)),
                 labelled("Darkness", {"strength", "How dark the ink is.", Real, "1", 0, 1})},
      .variants = {{"direct", "One pixel a thread, with its neighbours from the cache.",
                    HALOTONE_LAUNCHER(outline_launcher)}},
      .prepare_cpu = outline_on_cpu,
      .label = "Outline"};
}

}  // namespace halotone
