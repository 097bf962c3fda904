#include "app/bench/recorded.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "app/base/json.hpp"
#include "app/files/resources.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_studies();

namespace {

std::string recording_name(std::string_view filter, Study::Kind kind) {
  constexpr std::array kOptions{"compare", "sweep", "radii"};
  return fmt::format("{}-{}", filter, kOptions.at(static_cast<std::size_t>(kind)));
}

Trial read_trial(const Json& json, Stage stage, const Variant& variant, Size size) {
  const Size block = parse_size(json["block"].get<std::string>()).value_or(Size());
  Trial trial{.variant = &variant, .block = {block.width, block.height}, .radius = json["k"]};
  if (!json["refusal"].is_null()) {
    trial.refusal = json["refusal"];
    return trial;
  }
  trial.measured = {json["exact"],
                    {json["median_us"], json["min_us"], json["max_us"]},
                    {json["registers"], json["shared_bytes"], json["occupancy"], json["spill_bytes"]}};
  if (const Param* radius = radius_param(*stage.filter)) set_number(stage, *radius, 1.0 * trial.radius);
  trial.footprint = variant.footprint({&stage, {size, Format::Bgr}, trial.block, kRecordedLimits});
  return trial;
}

}  // namespace

bool has_recorded_study(std::string_view filter, Study::Kind kind) {
  return embedded_studies().contains(recording_name(filter, kind));
}

Study recorded_study(std::string_view filter, Study::Kind kind) {
  const Json json = Json::parse(embedded_studies().at(recording_name(filter, kind)));
  const double floor = json["floor_us"];
  Study study{.kind = kind,
              .gpu = {.name = json["gpu"], .driver = json["driver"], .limits = kRecordedLimits},
              .stage = json["stage"],
              .size = parse_size(json["size"].get<std::string>()).value_or(Size()),
              .floor = {floor, floor, floor},
              .recorded = true};
  study.bytes =
      Layout{study.size, Format::Bgr}.pixel_bytes() + Layout{study.size, Format::Bgra}.pixel_bytes();
  const Stage stage = parse_chain(study.stage, FileResources()).front();
  for (const Json& trial : json["trials"]) {
    const auto variant =
        std::ranges::find(stage.filter->variants, trial["variant"].get<std::string>(), &Variant::name);
    if (variant != stage.filter->variants.end())
      study.trials.push_back(read_trial(trial, stage, *variant, study.size));
  }
  study.planned = study.trials.size();
  return study;
}

}  // namespace halotone
