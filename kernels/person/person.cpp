#include "kernels/person/person.hpp"

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/person/edge.hpp"
#include "kernels/person/own_colors.hpp"

namespace halotone {
namespace {

Layout shrunk_layout(const Wiring& wiring, Format format) {
  return {person::shrunk_size(wiring.layout_of(wiring.bare_source()).size), format};
}

PictureId shrunk_source(Wiring& wiring) {
  static constexpr Helper kShrink{"shrink",
                                  {"direct", "One pixel a thread.", HALOTONE_LAUNCHER(shrink_launcher)},
                                  steps_on_cpu<person::ShrinkPass>};
  require_models();
  return wiring.run_once(kShrink, {wiring.bare_source()}, shrunk_layout(wiring, Format::Bgr));
}

}  // namespace

std::string why_no_person() {
  if (nn::has_models()) return {};
  return "this build has no models of people. In halotone's source folder, run scripts/fetch-model, and "
         "build again.";
}

void require_models() {
  if (!nn::has_models()) throw UsageError(why_no_person());
}

bool finds_person(const Chain& chain) {
  return std::ranges::any_of(chain, [](const Stage& stage) {
    return stage.enabled && stage.filter->finds_person != nullptr && stage.filter->finds_person(stage);
  });
}

PictureId rough_person_mask(Wiring& wiring) {
  static constexpr Helper kMask{
      "person",
      {"graph", "The network's layers as one CUDA graph.", HALOTONE_LAUNCHER(person_launcher)},
      steps_on_cpu<person::MaskPass>};
  return wiring.run_once(kMask, {wiring.bare_source(), shrunk_source(wiring)},
                         shrunk_layout(wiring, Format::Gray));
}

PictureId person_mask(Wiring& wiring) {
  static constexpr Helper kEdge{"edge",
                                {"guided", "Planes fitted in a small copy, and applied to the source.",
                                 HALOTONE_LAUNCHER(edge_launcher)},
                                steps_on_cpu<person::EdgePass>};
  return wiring.run_once(kEdge, {wiring.bare_source(), shrunk_source(wiring), rough_person_mask(wiring)},
                         {wiring.layout_of(wiring.bare_source()).size, Format::Gray});
}

PictureId in_own_colors(const Stage& served, PictureId picture, Wiring& wiring) {
  static constexpr Helper kOwnColors{
      "own colours",
      {"cells", "Both sides' colours from a small copy.", HALOTONE_LAUNCHER(own_colors_launcher)},
      steps_on_cpu<person::OwnColorsPass>};
  return wiring.run(kOwnColors, served, {picture, person_mask(wiring)}, wiring.layout_of(picture));
}

}  // namespace halotone
