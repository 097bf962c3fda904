#include "app/files/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/base/folders.hpp"
#include "app/base/json.hpp"
#include "app/base/log.hpp"
#include "app/media/write/formats.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

constexpr int kVersion = 2;

Path settings_path() { return config_folder() / "settings.json"; }

// The ordered kind of JSON copies its values as it grows, and deep nesting would overflow the stack.
using ReadJson = nlohmann::json;

/// A file's name need not be UTF-8, and a JSON string must be. Such text is kept as a list of its bytes.
Json text_or_bytes(const std::string& text) {
  Json json = text;
  if (Json::parse(json_text(json)) == json) return json;
  return std::vector<std::uint8_t>(text.begin(), text.end());
}

std::string text_at(const ReadJson& json, const char* key) {
  if (!json.contains(key) || !json[key].is_array()) return json.value(key, "");
  std::string text;
  for (const double byte : json[key].get<std::vector<double>>()) {
    if (byte < 0 || byte > UINT8_MAX) throw Error(fmt::format("{} holds {}, which is not a byte", key, byte));
    text += static_cast<char>(static_cast<std::uint8_t>(byte));
  }
  return text;
}

double number_at(const ReadJson& json, const char* key, double usual, double low, double high) {
  const double number = json.value(key, usual);
  if (number != usual && (number < low || number > high))
    throw Error(fmt::format("{} is {}, and not from {} to {}", key, number, low, high));
  return number;
}

int integer_at(const ReadJson& json, const char* key, int usual, int low, int high) {
  return static_cast<int>(number_at(json, key, usual, low, high));
}

/// A format of a later release gives way to the usual one.
std::string ending_at(const ReadJson& json, const char* key, const std::string& usual) {
  const std::string ending = json.value(key, usual);
  return std::ranges::count(output_formats(), ending, &OutputFormat::ending) > 0 ? ending : usual;
}

OutputSettings parse_output_settings(const ReadJson& json) {
  OutputSettings output;
  output.ending = ending_at(json, "format", output.ending);
  output.still_ending = ending_at(json, "still_format", output.still_ending);
  OutputOptions& options = output.options;
  options.lossless = json.value("lossless", false);
  options.quality = integer_at(json, "quality", options.quality, 0, OutputOptions::kBestQuality);
  options.fps = number_at(json, "fps", 0, 0.01, 1000);
  options.microphone = json.value("microphone", false);
  options.sheet = json.value("sheet", false);
  options.most_bytes = static_cast<std::int64_t>(number_at(json, "max_size", 0, 1, 1e15));
  if (json.contains("loop")) options.plays = integer_at(json, "loop", 0, 0, OutputOptions::kMostPlays);
  options.matte = parse_color(json.value("matte", ""));
  return output;
}

PanelSettings parse_panel_settings(const ReadJson& json) {
  const PanelSettings usual;
  return {.side_width = std::clamp(json.value("side_width", usual.side_width), PanelSettings::kNarrowest,
                                   PanelSettings::kWidest),
          .looks = json.value("looks_panel", usual.looks),
          .timing = json.value("timing_panel", usual.timing),
          .adapt = json.value("adapt", usual.adapt)};
}

Habits parse_habits(const ReadJson& json) {
  Habits habits{.volume = number_at(json, "volume", 1, 0, 1), .muted = json.value("muted", false)};
  for (std::size_t key = 0; key < habits.look_keys.size(); ++key)
    habits.look_keys[key] = text_at(json, fmt::format("key_{}", key + 1).c_str());
  for (std::size_t place = 1; place <= Habits::kMostFolders; ++place) {
    if (std::string folder = text_at(json, fmt::format("folder_{}", place).c_str()); !folder.empty())
      habits.folders.push_back(std::move(folder));
  }
  return habits;
}

void add_habits(const Habits& habits, Json& json) {
  json["volume"] = rounded(habits.volume);
  json["muted"] = habits.muted;
  for (std::size_t key = 0; key < habits.look_keys.size(); ++key) {
    if (!habits.look_keys[key].empty())
      json[fmt::format("key_{}", key + 1)] = text_or_bytes(habits.look_keys[key]);
  }
  for (std::size_t place = 0; place < habits.folders.size(); ++place)
    json[fmt::format("folder_{}", place + 1)] = text_or_bytes(habits.folders[place]);
}

void add_output_settings(const OutputSettings& output, Json& json) {
  json["format"] = output.ending;
  json["still_format"] = output.still_ending;
  json["lossless"] = output.options.lossless;
  json["quality"] = output.options.quality;
  json["fps"] = output.options.fps;
  json["microphone"] = output.options.microphone;
  json["sheet"] = output.options.sheet;
  json["max_size"] = output.options.most_bytes;
  if (output.options.plays) json["loop"] = *output.options.plays;
  if (output.options.matte) json["matte"] = color_text(*output.options.matte);
}

}  // namespace

OutputOptions options_for(const OutputSettings& output, const Path& path) {
  OutputOptions options = output.options;
  options.path = path;
  options.overwrite = false;
  options.sheet = false;
  options.most_bytes = 0;
  options.lossless = options.lossless && output_format(path).lossless;
  if (options.lossless) {
    options.encoder = OutputOptions().encoder;
    options.quality = OutputOptions().quality;
  }
  drop_idle_options(options);
  return options;
}

Settings parse_settings(std::string_view text) {
  try {
    const auto json = ReadJson::parse(text, nullptr, true, true);  // With any comments.
    if (json.value("version", 1.0 * kVersion) > kVersion) throw Error("they are from a later release");
    const Size window = parse_size(json.value("window", "")).value_or(Settings().window);
    require_size_within_limits(window, "the window");
    return {.source = text_at(json, "source"),
            .camera_mode = json.value("camera_mode", ""),
            .chain = text_at(json, "chain"),
            .resolved_chain = text_at(json, "resolved_chain"),
            .look = text_at(json, "look"),
            .background = text_at(json, "background"),
            .follow = json.value("follow", ""),
            .mix = json.value("mix", ""),
            .plan = {.block = parse_block(json.value("block", "auto")),
                     .fuse = json.value("fuse", false),
                     .native = json.value("native", false),
                     .scale = integer_at(json, "scale", 1, 1, kMaxSide)},
            .fade = number_at(json, "fade", kUsualFade, 0, kLongestFade),
            .mirror = json.value("mirror", false),
            .window = window,
            .size = {integer_at(json, "width", 0, 1, kMaxSide), integer_at(json, "height", 0, 1, kMaxSide)},
            .crop = parse_crop(json.value("crop", "")).value_or(Crop()),
            .output = parse_output_settings(json),
            .panels = parse_panel_settings(json),
            .habits = parse_habits(json)};
  } catch (const ReadJson::exception& error) {
    const std::string message = error.what();
    throw Error(message.substr(message.find(' ') + 1));  // Less the library's code for it.
  }
}

std::string settings_text(const Settings& settings) {
  Json json{{"version", kVersion},
            {"source", text_or_bytes(settings.source)},
            {"camera_mode", settings.camera_mode},
            {"chain", text_or_bytes(settings.chain)},
            {"resolved_chain", text_or_bytes(settings.resolved_chain)},
            {"look", text_or_bytes(settings.look)},
            {"background", text_or_bytes(settings.background)},
            {"follow", settings.follow},
            {"mix", settings.mix},
            {"block", to_text(settings.plan.block)},
            {"fuse", settings.plan.fuse},
            {"native", settings.plan.native},
            {"fade", settings.fade},
            {"mirror", settings.mirror},
            {"window", to_text(settings.window)},
            {"scale", settings.plan.scale},
            {"width", settings.size.width},
            {"height", settings.size.height},
            {"side_width", rounded(settings.panels.side_width)},
            {"looks_panel", settings.panels.looks},
            {"timing_panel", settings.panels.timing},
            {"adapt", settings.panels.adapt}};
  if (!settings.crop.empty()) json["crop"] = to_text(settings.crop);
  add_output_settings(settings.output, json);
  add_habits(settings.habits, json);
  return json_text(json);
}

Settings load_settings() {
  if (!std::filesystem::exists(settings_path())) return {};
  try {
    return parse_settings(read_small_file(settings_path()));
  } catch (const Error& error) {
    const Path aside = settings_path() += ".unread";
    std::filesystem::rename(settings_path(), aside);
    throw Error(fmt::format("the saved settings could not be read ({}). They are kept as '{}'.", error.what(),
                            aside.string()));
  }
}

void save_changes(const Settings& before, const Settings& after) {
  // Each of these means nothing without the others of its group.
  static const std::vector<std::vector<std::string>> groups{
      {"source", "camera_mode", "crop"},
      {"chain", "resolved_chain", "look", "background", "follow", "mix"},
      {"width", "height"}};
  Settings saved;
  try {
    saved = load_settings();
  } catch (const Error& error) {
    log::warning(error.what());
  }
  ReadJson merged = ReadJson::parse(settings_text(saved));
  const ReadJson now = ReadJson::parse(settings_text(after));
  for (const ReadJson& change : ReadJson::diff(ReadJson::parse(settings_text(before)), now)) {
    const std::string key(split(change["path"].get_ref<const std::string&>(), "/").front());
    const auto group =
        std::ranges::find_if(groups, [&](const auto& keys) { return std::ranges::count(keys, key) > 0; });
    for (const std::string& member : group == groups.end() ? std::vector{key} : *group) {
      merged.erase(member);
      if (now.contains(member)) merged[member] = now[member];
    }
  }
  save_settings(parse_settings(merged.dump()));
}

void save_settings(const Settings& settings) {
  std::filesystem::create_directories(config_folder());
  save_document(settings_path(), settings_text(settings));
}

}  // namespace halotone
