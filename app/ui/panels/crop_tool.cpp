#include "app/ui/panels/crop_tool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "app/ui/widgets/attempt.hpp"
#include "app/ui/window/control_log.hpp"

namespace halotone::ui {
namespace {

ImGuiMouseCursor cursor_for(const CropDrag& drag) {
  const bool across = drag.grip_x() != CropDrag::Grip::None;
  const bool down = drag.grip_y() != CropDrag::Grip::None;
  if (across != down) return across ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS;
  return across || drag.moves() ? ImGuiMouseCursor_Hand : ImGuiMouseCursor_Arrow;
}

void draw_crop_marks(const Box& picture, const Box& crop, bool with_thirds) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImU32 shade = ink(theme::kBackdrop, 0.62F);
  const ImVec2 first = crop.corner;
  const ImVec2 last = crop.far_corner();
  draw.AddRectFilled(picture.corner, {picture.far_corner().x, first.y}, shade);
  draw.AddRectFilled({picture.corner.x, last.y}, picture.far_corner(), shade);
  draw.AddRectFilled({picture.corner.x, first.y}, {first.x, last.y}, shade);
  draw.AddRectFilled({last.x, first.y}, {picture.far_corner().x, last.y}, shade);
  draw.AddRect(first, last, ink(theme::kText));
  for (const float share : {1.0F / 3, 2.0F / 3}) {
    if (!with_thirds) break;
    draw.AddLine(crop.at(share, 0), crop.at(share, 1), ink(theme::kText, 0.4F));
    draw.AddLine(crop.at(0, share), crop.at(1, share), ink(theme::kText, 0.4F));
  }
  const ImVec2 half{em(0.25F), em(0.25F)};
  for (const float down : {0.0F, 0.5F, 1.0F}) {
    for (const float across : {0.0F, 0.5F, 1.0F}) {
      if (across != 0.5F || down != 0.5F)
        draw.AddRectFilled(crop.at(across, down) - half, crop.at(across, down) + half, ink(theme::kAccent));
    }
  }
}

}  // namespace

PicturePoint PictureOnScreen::point_at(ImVec2 place) const {
  const double across = (place.x - box.corner.x) / box.size.x;
  return {(mirrored ? 1 - across : across) * size.width,
          1.0 * size.height * (place.y - box.corner.y) / box.size.y};
}

Box PictureOnScreen::box_of(const Rect& part) const {
  const int left = mirrored ? size.width - part.x - part.size.width : part.x;
  const auto on_screen = [&](int x, int y) {
    const ImVec2 place = box.at(static_cast<float>(x) / static_cast<float>(size.width),
                                static_cast<float>(y) / static_cast<float>(size.height));
    return ImVec2(std::round(place.x), std::round(place.y));
  };
  const ImVec2 corner = on_screen(left, part.y);
  return {corner, on_screen(left + part.size.width, part.y + part.size.height) - corner};
}

void CropTool::apply(const Crop& crop) {
  FramingOptions framing = session_.framing();
  framing.crop = crop;
  attempt([&] { session_.set_framing(framing); });
}

bool CropTool::draw_presets() {
  constexpr std::array<Size, 4> kShapes{{{1, 1}, {4, 3}, {16, 9}, {9, 16}}};
  const Group group("crop");
  if (toggle("Free", shape_.area() == 0, "Drag a crop of any shape.", em(3))) shape_ = {};
  for (const Size shape : kShapes) {
    ImGui::SameLine();
    if (toggle(to_text(Crop{.shape = shape}), shape == shape_,
               "The largest centred part of this shape. Dragging keeps the shape.", em(3))) {
      shape_ = shape;
      apply({.shape = shape});
    }
  }
  ImGui::SameLine(0, em(0.75F));
  const std::string part = to_text(Crop{.rect = dragged_.value_or(session_.player().framing().crop)});
  const std::string hint = part + "  ·  Drag on the picture";
  const float room = row_width() - em(8);
  text(ImGui::CalcTextSize(hint.c_str()).x < room ? hint : fitted(part, room), theme::kDim);
  describe("part", part, "Width, height, left and top, as --crop takes them.");
  align_right(em(7.375F));
  if (button("Reset", "Use the whole picture.", em(3.5F))) {
    shape_ = {};
    apply({});
  }
  ImGui::SameLine();
  return !toggle("Done", true, "Show only the crop (C or Esc).", em(3.5F));
}

void CropTool::draw_frame(const PictureOnScreen& picture) {
  const Rect crop = session_.player().framing().crop;
  const PicturePoint pointer = picture.point_at(ImGui::GetMousePos());
  const CropDrag from_here(picture.size, crop, pointer,
                           1.0 * em(0.5F) * picture.size.width / picture.box.size.x);
  if (ImGui::IsItemActivated() && ImGui::IsMouseDown(ImGuiMouseButton_Left)) drag_ = from_here;
  if (drag_ || ImGui::IsItemHovered()) ImGui::SetMouseCursor(cursor_for(drag_.value_or(from_here)));
  if (drag_ && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2)) dragged_ = drag_->to(pointer, shape_);
  if (!ImGui::IsItemActive()) {
    // A click that slipped would leave a crop too small to see.
    const ImVec2 size = picture.box_of(dragged_.value_or(Rect())).size;
    if (dragged_ && (dragged_->size == crop.size || std::min(size.x, size.y) >= em(0.25F)))
      apply({.rect = dragged_->size == picture.size ? Rect() : *dragged_});
    drag_.reset();
    dragged_.reset();
  }
  const Box marked = picture.box_of(dragged_.value_or(session_.player().framing().crop));
  draw_crop_marks(picture.box, marked, dragging());
  control_log::add_area("crop/frame", marked.corner, marked.size);
}

}  // namespace halotone::ui
