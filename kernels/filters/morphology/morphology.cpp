#include "kernels/filters/morphology/morphology.hpp"

#include <algorithm>

#include "kernels/base/parallel.hpp"
#include "kernels/image/vectors.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/store.hpp"

namespace halotone {
namespace {

/// Each byte becomes the least of itself and the other's, or the most.
HALOTONE_WIDE_VECTORS void keep_extremes(std::uint8_t* __restrict bytes, const std::uint8_t* others,
                                         int count, bool most) {
  if (most) {
    for (int i = 0; i < count; ++i) bytes[i] = std::max(bytes[i], others[i]);
  } else {
    for (int i = 0; i < count; ++i) bytes[i] = std::min(bytes[i], others[i]);
  }
}

void extremes_on_cpu(ConstImageView in, ImageView out, int radius, bool most) {
  const int bytes = in.row_bytes();
  const int channels = bytes_per_pixel(in.format);
  for_each_band(in.height, [&](int top, int bottom) {
    std::vector<std::uint8_t> column(bytes);
    for (int y = top; y < bottom; ++y) {
      std::copy_n(in.row(y), bytes, column.data());
      for (int row = std::max(y - radius, 0); row <= std::min(y + radius, in.height - 1); ++row)
        keep_extremes(column.data(), in.row(row), bytes, most);
      std::ranges::copy(column, out.row(y));
      for (int shift = channels; shift <= radius * channels && shift < bytes; shift += channels) {
        keep_extremes(out.row(y), column.data() + shift, bytes - shift, most);
        keep_extremes(out.row(y) + shift, column.data(), bytes - shift, most);
      }
    }
  });
}

PassFunction morphology_on_cpu(const Pass& pass, Store& store) {
  const Stage& stage = pass.stage();
  const std::string& op = stage.choice("op");
  const ImageView between = op == "open" || op == "close" ? store.image(pass.output) : ImageView();
  return [radius = stage.integer("radius"), most = op == "dilate" || op == "close", between](
             ConstImageView in, ImageView out) {
    extremes_on_cpu(in, between.data != nullptr ? between : out, radius, most);
    if (between.data != nullptr) extremes_on_cpu(between, out, radius, !most);
  };
}

Footprint direct(const Launch& launch) {
  const int radius = launch.stage->integer("radius");
  return {.tile = {launch.block.width, launch.block.height},
          .halo = {radius, radius},
          .work = 100.0 * (radius + 1)};
}

/// One tile serves for the row pass and then for the column pass.
Footprint tiled(const Launch& launch) {
  Footprint footprint = direct(launch);
  const auto [width, height] = footprint.tile;
  const int both_sides = 2 * footprint.halo.width;
  footprint.shared_bytes = 4 * std::max((width + both_sides) * height, width * (height + both_sides));
  return footprint;
}

template <bool kPadded>
Footprint transposed(const Launch& launch) {
  Footprint footprint = tiled(launch);
  const int pitch = column_pitch(footprint.tile.height + 2 * footprint.halo.height, kPadded);
  footprint.shared_bytes = std::max(footprint.shared_bytes, 4 * pitch * footprint.tile.width);
  return footprint;
}

Footprint vectorized(const Launch& launch) {
  const int radius = launch.stage->integer("radius");
  const int words = launch.block.width + 2 * morphology_halo_words(radius);
  const int rows = morphology_rows(radius >= kWideRadius) * launch.block.height;
  return {.tile = {4 * launch.block.width, rows},
          .halo = {radius, radius},
          .shared_bytes = 4 * words * rows * bytes_per_pixel(launch.input.format),
          .work = 10.0 * (radius + 2) * words / launch.block.width};
}

}  // namespace

Filter morphology_filter() {
  return {
      .name = "morphology",
      .help = "Grows dark or light areas, or removes specks.",
      .formula =
          "OpenCV's erode, dilate, open and close on each channel, with a square of side `2 * radius + 1`. "
          "Pixels outside the picture are ignored.",
      .params =
          {{.key = "op",
            .help =
                "erode grows the dark and dilate the light. open removes light specks, and close dark ones.",
            .kind = Param::Kind::Choice,
            .initial = "erode",
            .choices = {"erode", "dilate", "open", "close"},
            .label = "Action"},
           labelled("Reach", radius_param("radius", "How far it reaches, in pixels.", Param::Kind::Integer,
                                          "1", 0, kMaxMorphologyRadius))},
      .variants = {{"registers", "Rows, then columns, with every neighbour from global memory.",
                    HALOTONE_LAUNCHER(morphology_registers_launcher), direct},
                   {"shared-planar", "From a tile in which a pixel's bytes are a plane apart.",
                    HALOTONE_LAUNCHER(morphology_shared_planar_launcher), tiled},
                   {"shared-packed", "From a tile in which a pixel's four bytes are adjacent.",
                    HALOTONE_LAUNCHER(morphology_shared_packed_launcher), tiled},
                   {"colliding-pitch", "The column pass reads a tile whose columns all start in one bank.",
                    HALOTONE_LAUNCHER(morphology_colliding_pitch_launcher), transposed<false>},
                   {"padded-pitch", "The same tile one word wider, so that columns start in different banks.",
                    HALOTONE_LAUNCHER(morphology_padded_pitch_launcher), transposed<true>},
                   {"vectorized",
                    "Both passes in one kernel, 16 or 32 pixels a thread, two bytes an instruction.",
                    HALOTONE_LAUNCHER(morphology_vectorized_launcher), vectorized}},
      .prepare_cpu = morphology_on_cpu,
      .mixes_pixels = [](const Stage& stage) { return stage.integer("radius") > 0; },
      .lesson =
          "Banks. In colliding-pitch, a warp's threads are a multiple of 32 words apart, so they take turns "
          "at one bank. padded-pitch runs the same instructions on a tile one word wider.",
      .label = "Thicken or thin"};
}

}  // namespace halotone
