#pragma once

#include "kernels/image/frame_format.hpp"

namespace halotone::ui {

/// A place in a picture's pixels. It may lie outside.
struct PicturePoint {
  double x = 0;
  double y = 0;
};

/// What dragging from a point does to a crop: on an edge or a corner it resizes, inside it moves, and
/// elsewhere it draws a new one.
class CropDrag {
 public:
  enum class Grip : std::uint8_t { None, Low, High };

  /// `reach` is how near an edge takes hold of it.
  CropDrag(Size picture, Rect crop, PicturePoint from, double reach);

  /// Always within the picture, and at least a pixel a side. `shape` is the ratio to keep, or zero for any.
  [[nodiscard]] Rect to(PicturePoint pointer, Size shape) const;

  [[nodiscard]] Grip grip_x() const { return grip_x_; }
  [[nodiscard]] Grip grip_y() const { return grip_y_; }
  [[nodiscard]] bool moves() const { return moves_; }

 private:
  Size picture_;
  Rect crop_;
  PicturePoint from_;
  Grip grip_x_ = Grip::None;
  Grip grip_y_ = Grip::None;
  bool moves_ = false;
};

}  // namespace halotone::ui
