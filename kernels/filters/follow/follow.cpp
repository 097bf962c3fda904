#include "kernels/filters/follow/follow.hpp"

#include "kernels/faces/faces.hpp"

namespace halotone {
namespace {

constexpr Variant kFollowVariant{"direct", "One pixel a thread, from a window that never leaves the card.",
                                 HALOTONE_LAUNCHER(follow_launcher)};

ColorAndAlpha wire_follow(const Stage& stage, Wiring& wiring) {
  static constexpr Helper kWindow{"window",
                                  {"one-thread", "A few springs.", HALOTONE_LAUNCHER(follow_window_launcher)},
                                  steps_on_cpu<follow::WindowPass>};
  static constexpr Helper kCut{"follow", kFollowVariant, steps_on_cpu<follow::CutPass>};
  const ColorAndAlpha whole = wiring.picture();
  const PictureId window = wiring.run(kWindow, stage, {find_faces(FaceSearch::ToFollow, wiring), whole.color},
                                      layout_for_values<follow::Window>());
  const auto cut = [&](PictureId picture) {
    return wiring.run(kCut, stage, {picture, window},
                      {wiring.framed_size(), wiring.layout_of(picture).format});
  };
  if (!whole.alpha) return {cut(whole.color)};
  const PictureId alpha = cut(*whole.alpha);
  return {wiring.alpha_op(AlphaOp::Unpremultiply,
                          cut(wiring.alpha_op(AlphaOp::Premultiply, whole.color, *whole.alpha)), alpha),
          alpha};
}

}  // namespace

Filter follow_filter() {
  return {.name = "follow",
          .help = "Keeps people framed. It runs first, wherever it stands.",
          .formula =
              "A window of the crop's shape, which follows the faces. Each pixel is "
              "the mean of enough "
              "bilinear samples of it to cover the pixel.",
          .params = {labelled("Most zoom", {"zoom", "How far it may zoom in, where nothing is cropped.",
                                            Param::Kind::Real, "2.5", 1, 8})},
          .variants = {kFollowVariant},
          .wire = wire_follow,
          .may_see_room = true,
          .reframes = true,
          .label = "Follow"};
}

}  // namespace halotone
