#include "kernels/filters/threshold/threshold.hpp"

namespace halotone {

Filter threshold_filter() {
  return {
      .name = "threshold",
      .help = "Turns each channel fully off or on.",
      .formula = "Each channel: 0 below `level`, else 255.",
      .params = {labelled("Cut-off", {"level", "Channels at this level or above become white.",
                                      Param::Kind::Integer, "128", 0, 255})},
      .variants = {{"registers", "One pixel a thread, kept in registers.",
                    HALOTONE_LAUNCHER(threshold_registers_launcher)},
                   {"shared-packed", "Through shared memory, with a thread's four bytes adjacent.",
                    HALOTONE_LAUNCHER(threshold_shared_packed_launcher), staged_words<1>},
                   {"shared-planar", "Through shared memory, with a thread's bytes a block apart.",
                    HALOTONE_LAUNCHER(threshold_shared_planar_launcher), staged_words<1>},
                   kVectorized},
      .pixel_ops = [](const Stage& stage, Layout) -> std::optional<PixelOps> {
        return PixelOps{
            make_curve([limit = stage.integer("level")](int level) { return level < limit ? 0 : 255; })};
      },
      .may_see_room = true,
      .lesson =
          "Banks. A bank is a 32-bit word, so a pixel's four adjacent bytes are no conflict. shared-planar "
          "fixes what was not broken, and turns one access into four. morphology has a real conflict.",
      .label = "Hard contrast"};
}

}  // namespace halotone
