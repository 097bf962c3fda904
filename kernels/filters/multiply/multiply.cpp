#include "kernels/filters/multiply/multiply.hpp"

#include <algorithm>

namespace halotone {
namespace {

const NamedPicture& mask_of(const Stage& stage) { return std::get<NamedPicture>(stage["mask"]); }

bool has_lines(const Stage& stage) {
  return mask_of(stage).name == "scanlines" || mask_of(stage).name == "grid";
}

}  // namespace

op::Mask mask_op(const Stage& stage) {
  const NamedPicture& source = mask_of(stage);
  op::Mask mask{.image = source.image, .fade = make_curve([amount = stage.real("amount")](int level) {
                                         return 255 - amount * (255 - level);
                                       })};
  const auto& patterns = stage.filter->params.front().choices;
  if (!source.image) {
    mask.pattern = {
        static_cast<op::Pattern::Kind>(std::ranges::find(patterns, source.name) - patterns.begin()),
        stage.integer("period"), stage.integer("thickness")};
  }
  return mask;
}

Filter multiply_filter() {
  using enum Param::Kind;
  return {.name = "multiply",
          .help = "Darkens the picture through a mask.",
          .formula =
              "Each channel times `round(255 - amount * (255 - mask))`, over 255, rounded. `scanlines` is 0 "
              "on the last `thickness` rows of each period, short of its first, and 255 elsewhere;"
              " `grid` has such columns too. `vignette` is "
              "the product of `round(255 * (1 - 0.625 u^2))` across and down, with u from -1 to 1. A file is "
              "stretched to the picture with OpenCV's `INTER_LINEAR_EXACT`.",
          .params = {{.key = "mask",
                      .help = "White leaves the picture alone, and black darkens it fully.",
                      .kind = Picture,
                      .initial = "vignette",
                      .choices = {"vignette", "scanlines", "grid"},
                      .label = "Pattern"},
                     labelled("Amount", {"amount", "How strongly the mask applies.", Real, "1", 0, 1}),
                     labelled("Spacing", length_param("period", "Pixels from one line to the next.", Integer,
                                                      "3", 2, 64, has_lines)),
                     labelled("Thickness", length_param("thickness", "How thick the lines are.", Integer, "1",
                                                        1, 63, has_lines))},
          .variants = {{"direct", "One pixel a thread: read both, multiply, write.",
                        HALOTONE_LAUNCHER(multiply_direct_launcher)},
                       {"shared", "Stages picture and mask in shared memory, though each is read once.",
                        HALOTONE_LAUNCHER(multiply_shared_launcher), staged_words<2>},
                       kVectorized},
          .pixel_ops = [](const Stage& stage, Layout) -> std::optional<PixelOps> {
            return PixelOps{mask_op(stage)};
          },
          .may_see_room = true,
          .lesson =
              "No reuse. Each value is read once, so the tiles in shared save no load, and add a barrier. "
              "The only gain left is wider loads.",
          .label = "Shade"};
}

}  // namespace halotone
