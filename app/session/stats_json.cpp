// What --stats writes.

#include "app/base/json.hpp"
#include "app/session/stats.hpp"

namespace halotone {

namespace {

Json json_of(const RunStats& stats) {
  Json passes = Json::array();
  for (const PassStats& pass : stats.passes) {
    passes.push_back({{"name", pass.name},
                      {"variant", pass.variant},
                      {"block", to_text(pass.block)},
                      {"median_us", rounded(pass.microseconds.median())}});
    if (pass.faces >= 0) passes.back()["faces"] = pass.faces;
  }
  Json json{{"backend", stats.gpu ? "cuda" : "cpu"},
            {"gpu", stats.gpu ? Json(stats.gpu->name) : Json()},
            {"route", stats.route},
            {"decoder", stats.decoder},
            {"frames", stats.frames},
            {"dropped", stats.dropped},
            {"damaged", stats.damaged},
            {"frames_written", stats.frames_written},
            {"bytes_written", stats.bytes_written},
            {"chain", stats.chain},
            {"block", to_text(stats.block)},
            {"passes", passes},
            {"decode_us", rounded(stats.decode.median())},
            {"upload_us", rounded(stats.upload.median())},
            {"unpack_us", rounded(stats.unpack.median())},
            {"map_us", rounded(stats.map.median())},
            {"download_us", rounded(stats.download.median())}};
  if (stats.latency_ms)
    json["latency_ms"] = {{"median", rounded(stats.latency_ms->median())},
                          {"p99", rounded(stats.latency_ms->percentile(0.99))}};
  return json;
}

}  // namespace

std::string stats_json(const RunStats& stats) { return json_text(json_of(stats)); }

std::string stats_json(const BatchStats& stats) {
  Json json = json_of(stats.whole);
  json["files"] = Json::array();
  for (const BatchStats::File& file : stats.files) {
    json["files"].push_back({{"source", file.source},
                             {"output", file.output},
                             {"decoder", file.decoder},
                             {"frames_written", file.frames_written},
                             {"bytes_written", file.bytes_written},
                             {"error", file.error.empty() ? Json() : Json(file.error)}});
  }
  return json_text(json);
}

}  // namespace halotone
