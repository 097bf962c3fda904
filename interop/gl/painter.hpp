#pragma once

#include <array>

#include "interop/gl/gl.hpp"

namespace halotone {

/// The grays of the checkerboard that stands for transparency.
inline constexpr std::array<std::uint8_t, 2> kCheckerLevels{0x66, 0x99};

/// In the framebuffer's pixels, from its top left.
struct Area {
  float left = 0, top = 0, width = 0, height = 0;
};

struct Placement {
  Area picture;
  Area clip;
  bool mirror = false;
  bool hard = false;  ///< No blending at all between pixels. Otherwise only their edges are blended.

  /// For a picture with straight alpha, the side of the checkerboard's squares. Zero for an opaque one.
  float checker_side = 0;
};

/// Draws pictures into the window.
class Painter {
 public:
  Painter();

  /// Starts a frame, filled with `background`.
  void begin(Size framebuffer, Color background);
  void draw(const Texture& texture, const Placement& placement) const;

 private:
  GlObject opaque_program_;
  GlObject transparent_program_;
  GlObject vertices_;
  Size framebuffer_;
};

}  // namespace halotone
