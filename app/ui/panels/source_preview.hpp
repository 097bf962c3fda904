#pragma once

#include "interop/gl/display.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone::ui {

/// A source's frames in a texture, unfiltered. They take the same route as the result, so a frame that is on
/// the GPU stays there.
class SourcePreview {
 public:
  explicit SourcePreview(const Display& like);

  /// Does nothing for the frame that it already has.
  void show(const Frame& frame);

  [[nodiscard]] const Texture& texture() const { return display_.texture(); }

 private:
  Display display_;
  Frame shown_;  // Held, so that its address cannot come back with another picture.
  Pipeline pipeline_;
};

}  // namespace halotone::ui
