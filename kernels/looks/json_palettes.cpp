#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/looks/palette_formats.hpp"

namespace halotone {
namespace {

/// "RRGGBB", or Pixelorama's "(red, green, blue, alpha)" in fractions. Nothing if it is fully transparent.
std::optional<Color> parse_json_color(const std::string& text) {
  if (const auto color = parse_color(trim(text))) return color;
  const std::vector<std::string_view> words = split(text, "(), ");
  std::array<double, 4> channels{};
  for (std::size_t i = 0; i < channels.size(); ++i) {
    channels[i] = words.size() == channels.size() ? parse_number<double>(words[i]).value_or(NAN) : NAN;
    if (std::isnan(channels[i]) || channels[i] < 0 || channels[i] > 1)
      throw Error(fmt::format("'{}' is not a colour. Export the palette as .gpl or .png.", excerpt(text)));
  }
  if (channels[3] == 0) return std::nullopt;
  return color_from_fractions(channels[0], channels[1], channels[2]);
}

}  // namespace

PaletteBuilder parse_json_palette(std::string_view text) {
  std::vector<std::pair<double, std::string>> entries;  // By their place in the palette's grid.
  try {
    const auto json = nlohmann::json::parse(text);
    for (const auto& entry : json.is_array() ? json : json.at("colors")) {
      entries.emplace_back(entry.is_object() ? entry.value("index", 0.0) : 0,
                           (entry.is_object() ? entry.at("color") : entry).get<std::string>());
    }
  } catch (const nlohmann::json::parse_error& error) {
    throw Error(fmt::format("line {}: its JSON is damaged or cut short. Export it again.",
                            1 + std::ranges::count(text.substr(0, error.byte), '\n')));
  } catch (const nlohmann::json::exception&) {
    throw Error(
        "it is JSON, but not as Pixelorama 1 or Lospec write it. Export the palette as .gpl or .png.");
  }
  std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.first; });
  PaletteBuilder palette;
  for (const auto& entry : entries) {
    if (const auto color = parse_json_color(entry.second)) palette.add(*color);
  }
  return palette;
}

}  // namespace halotone
