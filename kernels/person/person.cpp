#include "kernels/person/person.hpp"

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/person/edge.hpp"
#include "kernels/person/mask.hpp"

namespace halotone {
namespace {

PictureId shrunk_source(Wiring& wiring) {
  if (const std::string why = why_no_person(); !why.empty()) throw UsageError(why);
  return wiring.run_once(person::kShrink, {wiring.bare_source()},
                         {{person::kShrunkWidth, person::kShrunkHeight}, Format::Bgr});
}

}  // namespace

std::string why_no_person() {
  if (person::has_model()) return {};
  return "this build has no person model. In halotone's source folder, run scripts/fetch-model, and build "
         "again.";
}

bool finds_person(const Chain& chain) {
  return std::ranges::any_of(chain, [](const Stage& stage) {
    return stage.enabled && stage.filter->finds_person != nullptr && stage.filter->finds_person(stage);
  });
}

PictureId rough_person_mask(Wiring& wiring) {
  return wiring.run_once(person::kMask, {shrunk_source(wiring)},
                         {{person::kMaskWidth, person::kMaskHeight}, Format::Gray});
}

PictureId person_mask(Wiring& wiring) {
  return wiring.run_once(person::kEdge,
                         {wiring.bare_source(), shrunk_source(wiring), rough_person_mask(wiring)},
                         {wiring.layout_of(wiring.bare_source()).size, Format::Gray});
}

}  // namespace halotone
