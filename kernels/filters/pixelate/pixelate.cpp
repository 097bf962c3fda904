#include "kernels/filters/pixelate/pixelate.hpp"

#include "kernels/chain/filter.hpp"
#include "kernels/image/mat.hpp"

namespace halotone {
namespace {

int cell_side(const Stage& stage) { return stage.integer("cell"); }

PassFunction pixelate_on_cpu(const Stage& stage) {
  return [cell = cell_side(stage)](ConstImageView in, ImageView out) {
    for_each_row(out.height, [=](int y) {
      for (int x = 0; x < out.width; ++x) out.set(x, y, cell_mean(in, x, y, cell));
    });
  };
}

}  // namespace

Filter pixelate_filter() {
  return {
      .name = "pixelate",
      .help = "Averages square cells. Later stages work on one pixel a cell.",
      .formula =
          "Each cell's mean, rounded half up. Cells start at the top left, and those at the far edges may be "
          "partial. After the last stage each cell is repeated to the source's size, unless `--native` is "
          "given.",
      .params = {labelled("Pixel size", length_param("cell", "The side of a cell, in pixels.",
                                                     Param::Kind::Integer, "4", 1, 128))},
      .variants = {{"direct", "One cell a thread.", HALOTONE_LAUNCHER(pixelate_launcher)}},
      .prepare_cpu = pixelate_on_cpu,
      .cell = cell_side,
      .mixes_pixels = [](const Stage& stage) { return cell_side(stage) > 1; },
      .label = "Big pixels"};
}

}  // namespace halotone
