#pragma once

#include <optional>

#include "app/session/session.hpp"
#include "app/ui/panels/crop_drag.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace halotone::ui {

/// Where an uncropped picture lies on the screen.
struct PictureOnScreen {
  Box box;
  Size size;
  bool mirrored = false;

  [[nodiscard]] PicturePoint point_at(ImVec2 place) const;
  [[nodiscard]] Box box_of(const Rect& part) const;
};

/// Sets the session's crop by dragging on the picture.
class CropTool {
 public:
  explicit CropTool(Session& session) : session_(session), shape_(session.framing().crop.shape) {}

  /// A row of controls. Returns false when the user is done.
  bool draw_presets();

  /// Follows drags on the last item, and draws the crop over the picture. A drag applies when it ends.
  void draw_frame(const PictureOnScreen& picture);

  [[nodiscard]] bool dragging() const { return dragged_.has_value(); }

 private:
  void apply(const Crop& crop);

  Session& session_;
  Size shape_;  // What drags keep to. Zero for any.
  std::optional<CropDrag> drag_;
  std::optional<Rect> dragged_;  // Once the pointer has moved.
};

}  // namespace halotone::ui
