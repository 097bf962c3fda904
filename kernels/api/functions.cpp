// The functions of halotone.h.

#include <fmt/format.h>

#include <deque>
#include <vector>

#include "kernels/api/boundary.hpp"
#include "kernels/api/guest_pipeline.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/looks/built_in_palettes.hpp"
#include "kernels/looks/looks.hpp"

struct halotone_pipeline
    : halotone::GuestPipeline {  // NOLINT(readability-identifier-naming): the header's name.
  using GuestPipeline::GuestPipeline;
  std::string lent_text;
};

namespace halotone::api {
namespace {

/// Keeps the text that a struct points to.
class LentText {
 public:
  const char* operator()(std::string_view text) { return kept_.emplace_back(text).c_str(); }

 private:
  std::deque<std::string> kept_;
};

template <class Named>
std::string_view label_or(const Named& named, std::string_view name) {
  return named.label.empty() ? name : named.label;
}

/// Names, labels and help.
std::vector<std::array<std::string, 3>> entries_of(int list) {
  std::vector<std::array<std::string, 3>> entries;
  if (list == HALOTONE_LOOKS) {
    for (const LookEntry& look : list_looks()) entries.push_back({look.name, look.name, look.about});
  } else if (list == HALOTONE_FILTERS) {
    for (const Filter& filter : registry().filters())
      entries.push_back(
          {std::string(filter.name), std::string(label_or(filter, filter.name)), std::string(filter.help)});
  } else if (list == HALOTONE_PALETTES) {
    for (const NamedPalette& palette : built_in_palettes())
      entries.push_back({palette.name, palette.name, fmt::format("{} colours", palette.colors.size())});
  } else {
    throw UsageError("there is no such list.");
  }
  return entries;
}

}  // namespace
}  // namespace halotone::api

namespace api = halotone::api;

halotone_status halotone_create(const char* look_or_chain, const halotone_options* options,
                                halotone_pipeline** pipeline) {
  return api::guarded([&] {
    *api::required(pipeline, "the place for the pipeline") = nullptr;
    *pipeline =
        new halotone_pipeline(api::required(look_or_chain, "the look or chain"),
                              options != nullptr ? api::sized(options, "the options") : halotone_options());
    return HALOTONE_OK;
  });
}

void halotone_destroy(halotone_pipeline* pipeline) { delete pipeline; }

const char* halotone_why_cpu(const halotone_pipeline* pipeline) {
  return pipeline != nullptr ? pipeline->why_cpu() : "there is no pipeline";
}

halotone_status halotone_set(halotone_pipeline* pipeline, const char* key, const char* value) {
  return api::guarded([&] {
    api::required(pipeline, "the pipeline")
        ->set(api::required(key, "the key"), api::required(value, "the value"));
    return HALOTONE_OK;
  });
}

halotone_status halotone_chain(halotone_pipeline* pipeline, const char** text) {
  return api::guarded([&] {
    api::required(pipeline, "the pipeline");
    pipeline->lent_text = halotone::chain_text(halotone::carrying_colors(pipeline->chain()));
    *api::required(text, "the place for the text") = pipeline->lent_text.c_str();
    return HALOTONE_OK;
  });
}

halotone_status halotone_run(halotone_pipeline* pipeline, const halotone_image* in, const halotone_image* out,
                             double time, void* stream) {
  return api::guarded([&] {
    api::required(pipeline, "the pipeline")->run(in, out, time, stream);
    return HALOTONE_OK;
  });
}

halotone_status halotone_reset(halotone_pipeline* pipeline) {
  return api::guarded([&] {
    api::required(pipeline, "the pipeline")->reset();
    return HALOTONE_OK;
  });
}

halotone_status halotone_wait(halotone_pipeline* pipeline, void* stream) {
  return api::guarded([&] {
    api::required(pipeline, "the pipeline")->wait(stream);
    return HALOTONE_OK;
  });
}

halotone_status halotone_list(int list, int index, halotone_entry* entry) {
  return api::guarded([&] {
    thread_local api::LentText lend;
    halotone_entry& out = api::sized(entry, "the entry");
    const auto entries = api::entries_of(list);
    if (index < 0 || index >= std::ssize(entries)) return HALOTONE_END;
    lend = {};
    out = {out.size, lend(entries[index][0]), lend(entries[index][1]), lend(entries[index][2])};
    return HALOTONE_OK;
  });
}

halotone_status halotone_get_param(halotone_pipeline* pipeline, int index, halotone_param* param) {
  return api::guarded([&] {
    thread_local api::LentText lend;
    thread_local std::vector<const char*> choices;
    halotone_param& out = api::sized(param, "the parameter");
    const auto controls = controls_of(api::required(pipeline, "the pipeline")->choices());
    if (index < 0 || index >= std::ssize(controls)) return HALOTONE_END;
    const halotone::Stage& stage = *controls[index].stage;
    const halotone::Param& declared = *controls[index].param;
    lend = {};
    choices.clear();
    for (const std::string_view choice : declared.choices) choices.push_back(lend(choice));
    choices.push_back(nullptr);
    out = {.size = out.size,
           .key = lend(controls[index].key),
           .stage = lend(api::label_or(*stage.filter, stage.filter->name)),
           .label = lend(api::label_or(declared, declared.key)),
           .help = lend(declared.help),
           .value = lend(value_text(stage[declared.key])),
           .initial = lend(declared.initial),
           .choices = choices.data(),
           .low = declared.low,
           .high = declared.high,
           .kind = std::min<int>(static_cast<int>(declared.kind),
                                 HALOTONE_TEXT),  // The first three are in the same order.
           .is_length = int{declared.is_length()},
           .relevant = int{stage.enabled && (declared.relevant == nullptr || declared.relevant(stage))}};
    return HALOTONE_OK;
  });
}
