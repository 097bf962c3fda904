#pragma once

// --crop, --size and --mirror. They come before the chain, so they never blend palette colours.

#include <optional>
#include <string>
#include <string_view>

#include "kernels/image/frame.hpp"

namespace halotone {

/// Part of the upright picture, given in one of two ways. The default is all of it.
struct Crop {
  Size shape;  ///< The largest centred part of this shape.
  Rect rect;

  [[nodiscard]] bool empty() const { return shape.area() == 0 && rect.empty(); }
  bool operator==(const Crop&) const = default;
};

/// "16:9", "2.39:1" or "640x480+10+20".
std::optional<Crop> parse_crop(std::string_view text);
std::string to_text(const Crop& crop);

struct FramingOptions {
  Size size;  ///< Zero for the crop's own. With a zero height, that follows the width.
  bool mirror = false;
  Crop crop;

  bool operator==(const FramingOptions&) const = default;
};

/// What the options mean for a source of that size, with nothing left zero. Throws if the crop lies outside
/// the picture, or the result is past the limits.
Framing framing_for(const FramingOptions& options, Size source);

/// Whether the size has another shape than the crop, by more than rounding.
bool stretches(const Framing& framing);

/// The same pixels with that framing. The plan's first pass does the work.
Frame framed(Frame picture, const Framing& framing);

}  // namespace halotone
