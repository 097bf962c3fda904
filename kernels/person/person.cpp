#include "kernels/person/person.hpp"

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/person/edge.hpp"
#include "kernels/person/mask.hpp"

namespace halotone {
namespace {

PictureId shrunk_source(Wiring& wiring) {
  if (const std::string why = why_no_person(); !why.empty()) throw UsageError(why);
  return wiring.run_once({.filter = &person::shrink_filter()}, {wiring.bare_source()});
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
  return wiring.run_once({.filter = &person::mask_filter()}, {shrunk_source(wiring)});
}

PictureId person_mask(Wiring& wiring) {
  return wiring.run_once(
      {.filter = &person::edge_filter()},
      {wiring.bare_source(), shrunk_source(wiring), rough_person_mask(wiring)});
}

}  // namespace halotone
