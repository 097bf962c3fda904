#include "kernels/faces/faces.hpp"

#include <array>

#include "kernels/faces/cover.hpp"
#include "kernels/faces/search.hpp"
#include "kernels/person/person.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone {
namespace {

constexpr Helper search_helper(std::string_view name) {
  return {name,
          {"graph", "The network's layers as one CUDA graph.", HALOTONE_LAUNCHER(faces_launcher)},
          steps_on_cpu<faces::SearchPass>,
          true};
}

constexpr std::array kSearches{search_helper("faces"), search_helper("faces alone"),
                               search_helper("faces to follow"), search_helper("all faces")};

}  // namespace

PictureId find_faces(FaceSearch search, Wiring& wiring) {
  require_models();
  return wiring.run_once(kSearches.at(static_cast<int>(search)), {wiring.bare_source()},
                         layout_for_values<Faces>());
}

FaceSearch search_of(const Pass& pass) {
  return static_cast<FaceSearch>(std::get<const Helper*>(pass.task) - kSearches.data());
}

Stage face_report(FaceSearch search) {
  static const Filter kReport{
      .name = "face report", .wire = [](const Stage& stage, Wiring& wiring) {
        return ColorAndAlpha{find_faces(static_cast<FaceSearch>(std::get<double>(stage.values[0])), wiring)};
      }};
  return {.filter = &kReport, .values = {static_cast<double>(search)}};
}

Faces reported_faces(Pipeline& pipeline, const Chain& chain, const Frame& frame, Continuity step) {
  Faces all{};
  pipeline.configure_for(chain, frame, {.result = Format::Gray});
  pipeline.run(
      frame, {.pictures = {Target(layout_for_values<Faces>(), reinterpret_cast<std::uint8_t*>(&all))}}, step);
  return all;
}

PictureId faces_mask(Wiring& wiring) {
  static constexpr Helper kCover{"cover",
                                 {"direct", "One pixel a thread.", HALOTONE_LAUNCHER(cover_launcher)},
                                 steps_on_cpu<faces::CoverPass>};
  return wiring.run_once(kCover, {find_faces(FaceSearch::ToCover, wiring)},
                         {wiring.layout_of(wiring.bare_source()).size, Format::Gray});
}

}  // namespace halotone
