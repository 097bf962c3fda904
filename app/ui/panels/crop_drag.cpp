#include "app/ui/panels/crop_drag.hpp"

#include <algorithm>
#include <cmath>

namespace halotone::ui {
namespace {

using Grip = CropDrag::Grip;

int nearest_whole(double value) { return static_cast<int>(std::lround(value)); }

Grip grip_at(double place, int start, int length, double reach) {
  const double inside = std::min(reach, length / 3.0);  // A small crop keeps a middle to be moved by.
  if (place >= start - reach && place <= start + inside) return Grip::Low;
  return place >= start + length - inside && place <= start + length + reach ? Grip::High : Grip::None;
}

/// One axis of a crop that is being resized.
struct CropAxis {
  double anchor;  ///< The place that stays.
  double behind;  ///< The share of the length that lies before it.
  double length;
  int limit;
  bool dragged;

  /// From an anchor towards the pointer, on whichever side of it that is.
  static CropAxis towards(double fixed, double pointer, int side) {
    fixed = std::clamp(nearest_whole(fixed), 0, side);
    const double reached = std::clamp<double>(pointer, 0, side);
    return {fixed, reached < fixed || fixed == side ? 1.0 : 0.0, std::abs(reached - fixed), side, true};
  }

  static CropAxis held(Grip grip, int start, int extent, double moved, int side) {
    if (grip == Grip::Low) return towards(start + extent, start + moved, side);
    if (grip == Grip::High) return towards(start, start + extent + moved, side);
    return {start + extent / 2.0, 0.5, 1.0 * extent, side, false};
  }

  [[nodiscard]] double room() const {
    if (!dragged) return limit;
    return behind > 0 ? anchor : limit - anchor;
  }
  [[nodiscard]] int whole_length() const { return std::clamp(nearest_whole(length), 1, limit); }
  [[nodiscard]] int first() const {
    return std::clamp(nearest_whole(anchor - behind * whole_length()), 0, limit - whole_length());
  }
};

}  // namespace

CropDrag::CropDrag(Size picture, Rect crop, PicturePoint from, double reach)
    : picture_(picture), crop_(crop), from_(from) {
  if (from.x < crop.x - reach || from.x > crop.x + crop.size.width + reach || from.y < crop.y - reach ||
      from.y > crop.y + crop.size.height + reach)
    return;
  grip_x_ = grip_at(from.x, crop.x, crop.size.width, reach);
  grip_y_ = grip_at(from.y, crop.y, crop.size.height, reach);
  moves_ = grip_x_ == Grip::None && grip_y_ == Grip::None && crop.size != picture;
}

Rect CropDrag::to(PicturePoint pointer, Size shape) const {
  const PicturePoint moved{pointer.x - from_.x, pointer.y - from_.y};
  if (moves_) {
    return {std::clamp(crop_.x + nearest_whole(moved.x), 0, picture_.width - crop_.size.width),
            std::clamp(crop_.y + nearest_whole(moved.y), 0, picture_.height - crop_.size.height), crop_.size};
  }
  const bool fresh = grip_x_ == Grip::None && grip_y_ == Grip::None;
  CropAxis across = fresh ? CropAxis::towards(from_.x, pointer.x, picture_.width)
                          : CropAxis::held(grip_x_, crop_.x, crop_.size.width, moved.x, picture_.width);
  CropAxis down = fresh ? CropAxis::towards(from_.y, pointer.y, picture_.height)
                        : CropAxis::held(grip_y_, crop_.y, crop_.size.height, moved.y, picture_.height);
  if (shape.area() > 0) {
    const double ratio = 1.0 * shape.width / shape.height;
    const double wanted =
        std::max(across.dragged ? across.length : 0, down.dragged ? down.length * ratio : 0);
    across.length = std::min({wanted, across.room(), down.room() * ratio});
    down.length = across.length / ratio;
  }
  return {across.first(), down.first(), {across.whole_length(), down.whole_length()}};
}

}  // namespace halotone::ui
