#pragma once

#include "interop/gl.hpp"

namespace halotone {

/// In the framebuffer's pixels, from its top left.
struct Area {
  float left = 0, top = 0, width = 0, height = 0;
};

struct Placement {
  Area picture;
  Area clip;
  bool mirror = false;
  bool hard = false;  ///< No blending at all between pixels. Otherwise only their edges are blended.
};

/// Draws pictures into the window.
class Painter {
 public:
  Painter();

  /// Starts a frame, filled with `background`.
  void begin(Size framebuffer, Color background);
  void draw(const Texture& texture, const Placement& placement) const;

 private:
  GlObject program_;
  GlObject vertices_;
  Size framebuffer_;
};

}  // namespace halotone
