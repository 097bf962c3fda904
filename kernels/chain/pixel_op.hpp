#pragma once

#include <array>
#include <memory>
#include <variant>
#include <vector>

#include "kernels/chain/owner.hpp"
#include "kernels/image/image.hpp"

namespace halotone {

struct ColorCube;
struct Matcher;

/// The operations that per-pixel filters are made of. Each backend implements them once, so a filter that
/// is a list of these needs no kernel of its own, and fuses.
namespace op {

/// Colour to gray.
struct Luma {
  bool operator==(const Luma&) const = default;
};

/// The same table on each channel.
struct alignas(4) Curve {
  std::array<std::uint8_t, kLevels> levels;
  bool operator==(const Curve&) const = default;
};

/// A Curve that is made afresh for each frame. It is the pass's second input, a row of 256 grays.
struct LiveCurve {
  bool operator==(const LiveCurve&) const = default;
};

/// Gray to colour.
struct Ramp {
  std::array<Color, kLevels> colors;
  bool operator==(const Ramp&) const = default;
};

struct Saturate {
  int scale;  ///< In 1/256.
  bool operator==(const Saturate&) const = default;
};

/// A drawn mask, which is a row times a column.
struct Pattern {
  enum class Kind : std::uint8_t { Vignette, Scanlines, Grid };  ///< In the order of `multiply`'s choices.

  Kind kind;
  int period, thickness;

  [[nodiscard]] std::vector<std::uint8_t> levels(int length, bool across) const;
  bool operator==(const Pattern&) const = default;
};

// The planner gives each of the rest the owner of its tables and its memory.

/// Multiplies by a pattern that has been through `fade`.
struct Mask {
  std::shared_ptr<const Image> image;  ///< Bgr, and stretched to the picture. Null for the pattern.
  Pattern pattern;
  Curve fade;
  Owner owner;
  bool operator==(const Mask&) const = default;
};

/// Repeats the pixel of the frame before, unless a channel has moved further than `tolerance` from it.
struct Hold {
  int tolerance;
  Owner owner;
  bool operator==(const Hold&) const = default;
};

/// The same, but follows by degrees, as kernels/filters/steady/steady.hpp defines it.
struct Ease {
  int tolerance;  ///< Above zero.
  Owner owner;
  bool operator==(const Ease&) const = default;
};

/// Looks a colour up in a table of three dimensions.
struct Grade {
  std::shared_ptr<const ColorCube> cube;
  int amount;  ///< In 1/256.
  Owner owner;
  bool operator==(const Grade&) const = default;
};

/// Replaces a pixel with a palette colour, with or without an ordered dither.
struct Match {
  std::shared_ptr<const Matcher> matcher;
  Owner owner;
  bool operator==(const Match&) const = default;
};

}  // namespace op

using PixelOp = std::variant<op::Luma, op::Curve, op::LiveCurve, op::Ramp, op::Saturate, op::Mask, op::Hold,
                             op::Ease, op::Grade, op::Match>;
using PixelOps = std::vector<PixelOp>;

/// The most operations on either side of a fused kernel. They travel in its parameters.
inline constexpr int kMaxPixelOps = 16;

/// A table of `level_for(0)` to `level_for(255)`, each rounded half up and clamped to a byte.
template <class Function>
op::Curve make_curve(const Function& level_for) {
  op::Curve curve{};
  for (int level = 0; level < kLevels; ++level) {
    // NOLINTBEGIN(bugprone-incorrect-roundings): half up is the rule, and what is negative is clamped.
    curve.levels[level] =
        static_cast<std::uint8_t>(clamped(static_cast<int>(level_for(level) + 0.5), 0, 255));
    // NOLINTEND(bugprone-incorrect-roundings)
  }
  return curve;
}

Format format_after(const PixelOp& op, Format format);
Format format_after(const PixelOps& ops, Format format);

/// The same result from fewer operations, for pixels that arrive as `format`: adjacent tables become one,
/// and what changes nothing is left out.
PixelOps simplified(const PixelOps& ops, Format format);

}  // namespace halotone
