#include "kernels/chain/filter.hpp"

namespace halotone {
namespace {

bool follows_smoothly(const Stage& stage) {
  return stage.choice("mode") == "smooth" && stage.integer("tolerance") > 0;
}

std::optional<PixelOps> steady_ops(const Stage& stage, Layout /*input*/) {
  const int tolerance = stage.integer("tolerance");
  return follows_smoothly(stage) ? PixelOps{op::Ease{tolerance}} : PixelOps{op::Hold{tolerance}};
}

}  // namespace

Filter steady_filter() {
  return {
      .name = "steady",
      .help = "Holds each pixel still until it really changes, so that sensor noise does not flicker.",
      .formula =
          "With `hold`, a pixel repeats its last output while no channel differs from that by more than "
          "`tolerance`, and otherwise takes the input. With `smooth`, t the tolerance, d the input less the "
          "last "
          "output and m its largest channel in size, the output moves by `(d * f + 128) >> 8`, where "
          "`f = max(4 * (m - t), |e| - 2 * t) * floor(8192 / t) >> 8`, clamped to 0..256. The drift e starts "
          "at 0, "
          "and each frame becomes `e - trunc(e / 8)` plus the gray of what is left of d, clamped to "
          "-127..127. A "
          "seek, a new source or another mode starts afresh.",
      .params = {{.key = "tolerance",
                  .help = "How many levels a pixel must move before it follows.",
                  .initial = "10",
                  .high = 255,
                  .label = "Tolerance"},
                 {.key = "mode",
                  .help =
                      "hold jumps to the new colour. smooth glides there, which leaves no ripples on skin.",
                  .kind = Param::Kind::Choice,
                  .initial = "hold",
                  .choices = {"hold", "smooth"},
                  .label = "Motion"}},
      .variants = {kVectorized},
      .pixel_ops = steady_ops,
      .adapt = [](Stage& stage) { stage["mode"] = "smooth"; },
      .keeps_colors = [](const Stage& stage) { return !follows_smoothly(stage); },
      .label = "Calm noise"};
}

}  // namespace halotone
