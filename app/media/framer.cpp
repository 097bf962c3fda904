#include "app/media/framer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

std::optional<Crop> parse_crop_shape(std::string_view width, std::string_view height) {
  const auto thousandths = [](std::string_view text) {
    const double number = parse_number<double>(text).value_or(0);
    return number > 0 && number <= kMaxSide ? static_cast<int>(std::lrint(1000 * number)) : 0;
  };
  const Size shape{thousandths(width), thousandths(height)};
  if (shape.area() == 0) return std::nullopt;
  const int common = std::gcd(shape.width, shape.height);
  return Crop{.shape = {shape.width / common, shape.height / common}};
}

Rect crop_within(const Crop& crop, Size source) {
  if (crop.empty()) return {0, 0, source};
  if (crop.rect.empty()) {
    const Size size = fit_inside(crop.shape, source);
    return {(source.width - size.width) / 2, (source.height - size.height) / 2, size};
  }
  const Rect& rect = crop.rect;
  if (std::min(rect.x, rect.y) < 0 || rect.size.width > source.width - rect.x ||
      rect.size.height > source.height - rect.y) {
    throw UsageError(fmt::format("--crop {} reaches outside the picture, which is {}. Choose a part of that.",
                                 to_text(crop), to_text(source)));
  }
  return rect;
}

}  // namespace

std::optional<Crop> parse_crop(std::string_view text) {
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos)
    return parse_crop_shape(text.substr(0, colon), text.substr(colon + 1));
  const std::vector<std::string_view> parts = split(text, "+");
  if (parts.size() != 3 || std::ranges::count(text, '+') != 2) return std::nullopt;
  const Rect rect{parse_number<int>(parts[1]).value_or(-1), parse_number<int>(parts[2]).value_or(-1),
                  parse_size(parts[0]).value_or(Size())};
  if (rect.empty() || std::min(rect.x, rect.y) < 0) return std::nullopt;
  return Crop{.rect = rect};
}

std::string to_text(const Crop& crop) {
  if (crop.rect.empty()) return fmt::format("{}:{}", crop.shape.width, crop.shape.height);
  return fmt::format("{}+{}+{}", to_text(crop.rect.size), crop.rect.x, crop.rect.y);
}

Framing framing_for(const FramingOptions& options, Size source) {
  const Rect crop = crop_within(options.crop, source);
  Size size = options.size.width > 0 ? options.size : crop.size;
  if (size.height == 0)
    size.height =
        std::max(1, static_cast<int>(std::lrint(1.0 * crop.size.height * size.width / crop.size.width)));
  require_size_within_limits(size, "the picture");
  return {source, crop, size, options.mirror, options.crop.shape.area() > 0};
}

bool stretches(const Framing& framing) {
  constexpr double kUnnoticed = 0.01;
  const Size fitted = fit_inside(framing.crop.size, framing.size);
  const auto differs = [](int kept, int asked) { return asked - kept > std::max(1.0, kUnnoticed * asked); };
  return differs(fitted.width, framing.size.width) || differs(fitted.height, framing.size.height);
}

Frame framed(Frame picture, const Framing& framing) {
  picture.format.framing = framing;
  return picture;
}

}  // namespace halotone
