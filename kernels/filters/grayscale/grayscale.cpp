#include "kernels/filters/grayscale/grayscale.hpp"

namespace halotone {

Filter grayscale_filter() {
  return {
      .name = "grayscale",
      .help = "Removes colour.",
      .formula =
          "OpenCV's `BGR2GRAY`: `v = (3735 B + 19235 G + 9798 R + 16384) >> 15`. Then `min(255, floor(v "
          "* gain + 0.5))`.",
      .params = {labelled("Exposure", {"gain", "Multiplies the brightness.", Param::Kind::Real, "1", 0, 8})},
      .variants = {{"strided",
                    "Neighbouring threads walk down a column, so each reads from a row of its own.",
                    HALOTONE_LAUNCHER(grayscale_strided_launcher),
                    [](const Launch& launch) {
                      return Footprint{.tile = {launch.block.height, launch.block.width}};
                    }},
                   {"coalesced", "One pixel a thread, and neighbouring threads read neighbouring bytes.",
                    HALOTONE_LAUNCHER(grayscale_coalesced_launcher)},
                   {"shared", "Stages each pixel in shared memory, though nothing reads it twice.",
                    HALOTONE_LAUNCHER(grayscale_shared_launcher), staged_words<1>},
                   kVectorized},
      .pixel_ops = [](const Stage& stage, Layout) -> std::optional<PixelOps> {
        return PixelOps{op::Luma{}, gain_curve(stage)};
      },
      .may_see_room = true,
      .removes_color = true,
      .lesson =
          "Coalescing. In strided, a warp's threads read 32 different rows. In coalesced they read "
          "adjacent bytes, which come in a few transfers. shared has nothing to save.",
      .label = "Black and white"};
}

}  // namespace halotone
