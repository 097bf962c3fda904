#pragma once

#include <array>
#include <optional>

#include "kernels/image/frame.hpp"

namespace halotone {

struct TargetPlane {
  std::uint8_t* data = nullptr;
  int pitch = 0;

  [[nodiscard]] HALOTONE_PORTABLE std::uint8_t* row(int y) const {
    return data + static_cast<std::ptrdiff_t>(y) * pitch;
  }
};

/// Where a result goes, and in what form: a Frame that can be written. Only its samples are, and never the
/// rows' padding.
struct Target {
  /// Its size, pixels, matrix and range count. Where it is larger than the result, the last column and row
  /// repeat.
  FrameFormat format;
  std::array<TargetPlane, 4> planes{};
  Memory memory = Memory::Pageable;
  /// What a transparent result lies on, which leaves it opaque. A format with no alpha has black by default.
  std::optional<Color> matte;
  Palette palette;  ///< What indices stand for. A pixel gets the nearest, and the first on a tie.

  Target() = default;
  Target(ImageView image)  // NOLINT(google-explicit-constructor): an Image is one kind of target.
      : format(image.layout()), planes{{{image.data, image.pitch}}} {}

  /// With its planes one after another in `bytes`, and no padding.
  Target(const FrameFormat& form, std::uint8_t* bytes);

  [[nodiscard]] bool keeps_alpha() const { return format.pixels.has_alpha && !matte; }

  /// Whether it holds a result of that layout byte for byte.
  [[nodiscard]] bool takes_as_it_is(Layout result, bool transparent) const {
    return format.size == result.size && format.pixels == pixel_format_of(result.format) &&
           !(transparent && matte);
  }

  /// Its first plane, as an Image of that format.
  [[nodiscard]] ImageView view(Format as) const {
    return {planes[0].data, format.size.width, format.size.height, planes[0].pitch, as};
  }

  [[nodiscard]] Frame as_frame() const;
};

/// What its planes take with no padding.
std::size_t tight_bytes(const FrameFormat& format);

}  // namespace halotone
