#include "kernels/chain/param.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/motion.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

[[noreturn]] void refuse(const Param& param, std::string_view text) {
  throw UsageError(
      fmt::format("{} cannot be '{}'. It takes {}.", param.key, excerpt(text), accepted_values(param)));
}

double number_or_nan(std::string_view text) {
  return parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0)).value_or(NAN);
}

Relative parse_relative(const Param& param, std::string_view text) {
  const double percent = number_or_nan(trim(text.substr(0, text.size() - 1)));
  const bool in_range = percent >= 0 && percent <= 100;
  if (!in_range) refuse(param, text);
  return {percent + 0.0};
}

double parse_in_range(const Param& param, std::string_view text) {
  const double number = number_or_nan(text);
  const bool in_range = number >= param.low && number <= param.high;
  if (!in_range || (param.kind == Param::Kind::Integer && number != std::floor(number))) refuse(param, text);
  return number + 0.0;  // Turns -0 into 0.
}

/// Colours joined by dashes, if that is what the whole text is.
Palette parse_loose_colors(std::string_view text) {
  Palette colors;
  for (const std::string_view piece : split(text, "-")) {
    const auto color = parse_color(piece);
    if (!color) return {};
    colors.push_back(*color);
  }
  if (colors.size() > kMaxColors) {
    throw UsageError(fmt::format("the palette has {} colours. Keep at most {}.", colors.size(), kMaxColors));
  }
  return colors;
}

NamedPalette parse_palette(std::string_view text, const Resources& resources) {
  if (lower_case(text) == kAutoPalette) return {.name = std::string(kAutoPalette)};
  if (Palette colors = parse_loose_colors(text); !colors.empty()) return {.colors = std::move(colors)};
  return resources.palette(text);
}

}  // namespace

double in_pixels(const Param& param, Relative length, int rows) {
  double pixels = length.percent * rows / 100;
  if (param.kind == Param::Kind::Integer && pixels > 0) pixels = std::max(1.0, std::round(pixels));
  return std::clamp(pixels, param.low, param.high);
}

Relative relative_length(double pixels, int rows) {
  return {std::min(100.0, number_or_nan(fmt::format("{:.4g}", 100 * pixels / rows)))};
}

std::string parse_name(std::string_view key, std::string_view text) {
  constexpr std::size_t kLongest = 32;
  std::string name = lower_case(text);
  if (name.size() > kLongest ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw UsageError(fmt::format("{} cannot be '{}'. A name is up to {} of a to z, digits, - and _.", key,
                                 excerpt(text), kLongest));
  }
  return name;
}

Value parse_value(const Param& param, std::string_view text, const Resources& resources) {
  if (text.empty()) refuse(param, text);
  std::string word = lower_case(text);
  const bool listed = std::ranges::find(param.choices, word) != param.choices.end();
  switch (param.kind) {
    case Param::Kind::Colors:
      return parse_palette(text, resources);
    case Param::Kind::Picture:
      return listed ? NamedPicture{.name = word} : resources.picture(text);
    case Param::Kind::Backdrop:
      if (const auto color = parse_color(text)) return NamedPicture{.name = color_text(*color)};
      return listed ? NamedPicture{.name = word} : resources.backdrop(text);
    case Param::Kind::Logo:
      return listed ? NamedPicture{.name = word} : resources.logo(text);
    case Param::Kind::Cube:
      return listed ? NamedPicture{.name = word} : resources.cube(text);
    case Param::Kind::Layer:
      return parse_name(param.key, text);
    case Param::Kind::Choice:
      if (!listed) refuse(param, text);
      return word;
    default:
      if (text.find('@') != std::string_view::npos || text.find("..") != std::string_view::npos)
        return parse_motion(param, text);
      if (param.is_length() && text.ends_with('%')) return parse_relative(param, text);
      return parse_in_range(param, text);
  }
}

std::string value_text(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  if (const auto* length = std::get_if<Relative>(&value)) return fmt::format("{}%", length->percent);
  if (const auto* motion = std::get_if<Motion>(&value)) return motion_text(*motion);
  if (const auto* picture = std::get_if<NamedPicture>(&value)) return picture->name;
  if (const auto* palette = std::get_if<NamedPalette>(&value)) {
    return palette->name.empty() ? join(palette->colors, "-", color_text) : palette->name;
  }
  return std::get<std::string>(value);
}

std::string accepted_values(const Param& param) {
  const char* or_relative = param.is_length() ? ", or a percentage of the height" : "";
  switch (param.kind) {
    case Param::Kind::Colors:
      return "a built-in name, a file, colours joined by dashes, or auto";
    case Param::Kind::Picture:
    case Param::Kind::Logo:
      return join(param.choices) + " or an image file";
    case Param::Kind::Cube:
      return join(param.choices) + " or a .cube file";
    case Param::Kind::Backdrop:
      return join(param.choices) + ", a colour as RRGGBB, an image file or a clip";
    case Param::Kind::Layer:
      return join(param.choices) + " or an earlier stage's name";
    case Param::Kind::Choice:
      return join(param.choices);
    case Param::Kind::Integer:
      return fmt::format("a whole number from {} to {}{}", param.low, param.high, or_relative);
    default:
      return fmt::format("{} to {}{}", param.low, param.high, or_relative);
  }
}

}  // namespace halotone
