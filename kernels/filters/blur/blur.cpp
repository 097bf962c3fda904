#include "kernels/filters/blur/blur.hpp"

#include <algorithm>

#include "kernels/chain/registry.hpp"
#include "kernels/filters/blur/on_cpu.hpp"

namespace halotone {
namespace {

std::optional<PixelOps> nothing_to_blur(const Stage& stage, Layout /*input*/) {
  return blur_weights(stage).reach == 0 ? std::optional(PixelOps()) : std::nullopt;
}

Footprint untiled(const Launch& launch) {
  const int reach = blur_weights(*launch.stage).reach;
  return {
      .tile = {launch.block.width, launch.block.height}, .halo = {reach, reach}, .work = 100.0 * (reach + 1)};
}

/// One tile serves for the row pass, at four bytes a pixel, and then for the column pass, at eight.
template <bool kWithHalo>
Footprint tiled(const Launch& launch) {
  Footprint footprint = untiled(launch);
  const auto [width, height] = footprint.tile;
  const int both_sides = kWithHalo ? 2 * footprint.halo.width : 0;
  footprint.shared_bytes = std::max(4 * (width + both_sides) * height, 8 * width * (height + both_sides));
  return footprint;
}

Footprint packed(const Launch& launch) {
  const PackedTileShape shape = packed_tile_shape(launch);
  const double outputs = 16.0 * shape.columns * shape.rows;
  const double per_channel = 30.0 * shape.plane_words() + 2.0 * shape.sum_words() * (2 * shape.halo + 1);
  return {.tile = {4 * shape.columns, 4 * shape.rows},
          .halo = {4 * shape.halo, 4 * shape.halo},
          .shared_bytes = shape.bytes(),
          .work = bytes_per_pixel(launch.input.format) * (per_channel / outputs + 5 * shape.halo)};
}

/// Every strip sums its halo again, so there are only as many as the card runs at once: three blocks on each
/// multiprocessor, or two if the strips would then be short. A small card gets more, to even out its load.
int strip_rows(TensorShape shape, int channels, const Launch& launch) {
  const auto rows_for = [&](int most_blocks) {
    const int strips = launch.gpu.multiprocessors *
                       std::min(most_blocks, tensor_blocks_per_multiprocessor(shape.window, channels));
    const int stacked = std::max(1, strips / divide_up(launch.input.size.width, TensorShape::kStripWidth));
    return round_up(divide_up(launch.input.size.height, stacked), TensorShape::kStepRows);
  };
  return std::min(rows_for(rows_for(3) >= 6 * shape.halo() ? 3 : 2), 32 * shape.halo());
}

Footprint tensor(const Launch& launch) {
  if (launch.input.size.width == 1) return packed(launch);  // Its launcher hands that picture to `packed`.
  const TensorShape shape = tensor_shape(blur_weights(*launch.stage).reach);
  const int channels = bytes_per_pixel(launch.input.format);
  return {.tile = {TensorShape::kStripWidth, strip_rows(shape, channels, launch)},
          .halo = {shape.halo(), shape.halo()},
          .shared_bytes = shape.bytes(channels)};
}

std::string why_no_tensor(const Launch& launch) {
  if (launch.gpu.architecture < 80) return "it needs sm_80 or later";
  return launch.block.threads() == TensorShape::kWarps * kWarp ? ""
                                                               : "it needs a block of exactly 256 threads";
}

}  // namespace

Gaussian gaussian(int radius, double sigma) {
  // What OpenCV takes for the smallest kernels, in 1/256.
  constexpr std::array<std::array<int, 5>, 5> kSmall{
      {{256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}}};
  const bool listed = sigma <= 0 && radius < std::ssize(kSmall);
  if (sigma <= 0) sigma = 0.3 * radius + 0.5;
  Gaussian shares{};
  double total = 0;
  for (int distance = radius; distance >= 0; --distance) {
    shares[distance] = listed          ? kSmall[radius][distance]
                       : distance == 0 ? 1
                                       : std::exp(-0.5 * distance * distance / (sigma * sigma));
    total += distance > 0 ? 2 * shares[distance] : shares[0];
  }
  for (int distance = 0; distance <= radius; ++distance) shares[distance] /= total;
  return shares;
}

BlurWeights blur_weights(const Stage& stage) {
  const int k = stage.integer("k");
  const Gaussian exact = gaussian(k, stage.real("sigma"));
  BlurWeights weights;
  weights.by_distance[0] = 256;
  double carried = 0;
  for (int distance = k; distance > 0; --distance) {
    const double wanted = exact[distance] * 256 + carried;
    const int weight = nearest_int(wanted);
    carried = wanted - weight;
    weights.by_distance[distance] = weight;
    weights.by_distance[0] -= 2 * weight;
    if (weight != 0) weights.reach = std::max(weights.reach, distance);
  }
  return weights;
}

Stage blur_stage(int k) {
  Stage stage = built_in_stage("blur");
  stage["k"] = static_cast<double>(k);
  return stage;
}

PackedTileShape packed_tile_shape(const Launch& launch) {
  PackedTileShape shape{launch.block.width, launch.block.height,
                        divide_up(blur_weights(*launch.stage).reach, 4),
                        bytes_per_pixel(launch.input.format)};
  if (shape.bytes() > launch.gpu.max_shared_bytes) shape.planes = 1;
  // A smaller tile leaves some threads with only loading to do, but lets every block shape run at every k.
  while (shape.bytes() > launch.gpu.max_shared_bytes && shape.columns * shape.rows > 1) {
    int& longer = shape.columns > shape.rows ? shape.columns : shape.rows;
    longer = divide_up(longer, 2);
  }
  return shape;
}

TensorShape tensor_shape(int reach) {
  return {*std::ranges::find_if(kTensorWindows,
                                [reach](int window) { return TensorShape{window}.halo() >= reach; })};
}

Filter blur_filter() {
  return {.name = "blur",
          .help = "Softens the picture with a Gaussian.",
          .formula =
              "`cv::GaussianBlur` on 8-bit data, of size `2k + 1`, with a reflect-101 border: `(sum of wy * "
              "wx * pixel + 32768) >> 16`. The weights are `cv::getGaussianKernel` times 256, rounded from "
              "the outside in with the error carried along. The centre takes what is left of 256.",
          .params = {labelled("Softness", radius_param("k", "The radius, in pixels.", Param::Kind::Integer,
                                                       "3", 0, kMaxBlurRadius)),
                     labelled("Falloff", length_param("sigma", "The Gaussian's width. 0 derives it from k.",
                                                      Param::Kind::Real, "0", 0, 100))},
          .variants = {{"global", "Rows, then columns, with every tap from global memory.",
                        HALOTONE_LAUNCHER(blur_global_launcher), untiled},
                       {"partial-tile", "The block's own pixels in shared memory, and a branch for the rest.",
                        HALOTONE_LAUNCHER(blur_partial_tile_launcher), tiled<false>},
                       {"halo-tile", "Tile and halo loaded once, then no branch.",
                        HALOTONE_LAUNCHER(blur_halo_tile_launcher), tiled<true>},
                       {"packed",
                        "Both passes in one kernel, four taps an instruction, 16 pixels a thread.",
                        HALOTONE_LAUNCHER(blur_packed_launcher),
                        packed,
                        nullptr,
                        true,
                        {16, 16}},
                       {"tensor", "Two banded matrix products on the tensor cores, streaming down a strip.",
                        HALOTONE_LAUNCHER(blur_tensor_launcher), tensor, why_no_tensor, true}},
          .pixel_ops = nothing_to_blur,
          .prepare_cpu = blur_on_cpu,
          .mixes_pixels = [](const Stage& stage) { return blur_weights(stage).reach > 0; },
          .lesson =
              "The halo. A block needs k more pixels on each side of its tile. partial-tile leaves them in "
              "global memory, so every tap gains a branch. halo-tile loads them once. The gap grows with k.",
          .label = "Soften"};
}

}  // namespace halotone
