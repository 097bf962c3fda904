#include "kernels/filters/pixelate/pixelate.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/base/parallel.hpp"
#include "kernels/chain/filter.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

int cell_side(const Stage& stage) { return stage.integer("cell"); }

HALOTONE_WIDE_VECTORS void add_row_to_columns(const std::uint8_t* row, int bytes,
                                              std::uint16_t* __restrict sums) {
  for (int i = 0; i < bytes; ++i) sums[i] += row[i];
}

/// A row of cells, from the sums of `rows` bytes in each column.
template <int kChannels>
void means_of_columns(const std::uint16_t* sums, int width, int rows, int cell,
                      std::uint8_t* __restrict means) {
  for (int left = 0; left < width; left += cell) {
    const int columns = std::min(cell, width - left);
    const unsigned count = columns * rows;
    std::array<unsigned, kChannels> totals{};
    for (int x = 0; x < columns; ++x) {
      for (unsigned& total : totals) total += *sums++;
    }
    for (const unsigned total : totals) *means++ = static_cast<std::uint8_t>((total + count / 2) / count);
  }
}

PassFunction pixelate_on_cpu(const Pass& pass, Store& /*store*/) {
  const Stage& stage = pass.stage();
  return [cell = cell_side(stage)](ConstImageView in, ImageView out) {
    for_each_band(out.height, [=](int first, int end) {
      std::vector<std::uint16_t> sums;
      for (int y = first; y < end; ++y) {
        sums.assign(in.row_bytes(), 0);
        const int rows = std::min(cell, in.height - y * cell);
        for (int row = 0; row < rows; ++row)
          add_row_to_columns(in.row(y * cell + row), in.row_bytes(), sums.data());
        (in.format == Format::Gray ? means_of_columns<1> : means_of_columns<3>)(sums.data(), in.width, rows,
                                                                                cell, out.row(y));
      }
    });
  };
}

Footprint strip_footprint(const Launch& launch) {
  const int cell = cell_side(*launch.stage);
  return {.tile = {cells_in_strip(cell) * cell, strips_in_block(cell) * cell}};
}

std::string why_no_strips(const Launch& launch) {
  return launch.block.threads() == kStripThreads ? "" : "it needs a block of exactly 256 threads";
}

}  // namespace

Stage pixelate_stage(int cell) {
  Stage stage = built_in_stage("pixelate");
  stage["cell"] = static_cast<double>(cell);
  return stage;
}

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
      .variants =
          {{"direct", "One cell a thread.", HALOTONE_LAUNCHER(pixelate_launcher)},
           {"vectorized", "One cell a thread, four pixels a load and an addition.",
            HALOTONE_LAUNCHER(pixelate_quads_launcher)},
           {"strips",
            "A warp or a block sums a strip of cells in whole words, runs the stages that follow, and "
            "enlarges the result.",
            HALOTONE_LAUNCHER(pixelate_strips_launcher), strip_footprint, why_no_strips, true}},
      .prepare_cpu = pixelate_on_cpu,
      .cell = cell_side,
      .mixes_pixels = [](const Stage& stage) { return cell_side(stage) > 1; },
      .label = "Big pixels"};
}

}  // namespace halotone
