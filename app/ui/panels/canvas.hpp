#pragma once

#include "app/ui/panels/crop_tool.hpp"
#include "app/ui/panels/view.hpp"
#include "interop/gl/painter.hpp"

namespace halotone::ui {

/// Where the pictures go in the framebuffer. The source is drawn first.
struct CanvasLayout {
  std::optional<Placement> source;
  bool uncropped = false;  ///< The source is the whole picture, rather than the part that the chain is given.
  std::optional<Placement> result;
};

/// Zoom, pan, the divider and the crop. The pictures themselves are drawn under the overlay.
CanvasLayout draw_canvas(View& view, CropTool& crop_tool, const Session& session, const Box& box,
                         float pixel_ratio);

}  // namespace halotone::ui
