#include "app/ui/panels/canvas.hpp"

#include <algorithm>
#include <cmath>

#include "app/ui/window/control_log.hpp"

namespace halotone::ui {
namespace {

constexpr float kMostZoom = 64;

/// Where the whole picture lies, which when zoomed is mostly outside the canvas. Keeps the view within it.
Box place_picture(View& view, Size picture, const Box& canvas) {
  const ImVec2 natural = to_vector(picture);
  const ImVec2 size = natural * (view.zoom * std::min(canvas.size.x / natural.x, canvas.size.y / natural.y));
  const auto keep_inside = [](float& centre, float room, float length) {
    const float margin = std::min(0.5F, room / length / 2);
    centre = std::clamp(centre, margin, 1 - margin);
  };
  keep_inside(view.centre_x, canvas.size.x, size.x);
  keep_inside(view.centre_y, canvas.size.y, size.y);
  const ImVec2 corner = canvas.at(0.5F, 0.5F) - ImVec2(view.centre_x * size.x, view.centre_y * size.y);
  return {{std::round(corner.x), std::round(corner.y)}, size};
}

void zoom_and_pan(View& view, const Box& picture, const Box& canvas) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool crops = view.cropping && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  ImVec2 shift = ImGui::IsItemActive() && !ImGui::IsItemActivated() && !crops ? io.MouseDelta * -1 : ImVec2();
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    const float zoom = std::clamp(view.zoom * std::pow(1.25F, io.MouseWheel), 1.0F, kMostZoom);
    shift = (io.MousePos - canvas.at(0.5F, 0.5F)) *
            (1 - view.zoom / zoom);  // What is under the pointer stays there.
    view.zoom = zoom;
  }
  view.centre_x += shift.x / picture.size.x;
  view.centre_y += shift.y / picture.size.y;
}

void draw_divider(View& view, const Box& box) {
  ImGui::SetCursorScreenPos(box.at(view.split, 0) - ImVec2(em(0.6F), 0));
  canvas("divider", {em(1.2F), box.size.y}, "Drag to compare.");
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive())
    view.split = std::clamp((ImGui::GetMousePos().x - box.corner.x) / box.size.x, 0.01F, 0.99F);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddLine(box.at(view.split, 0), box.at(view.split, 1), ink(theme::kText), em(0.125F));
  draw.AddCircleFilled(box.at(view.split, 0.5F), em(0.5F), ink(theme::kText));
  draw_label(box.at(view.split, 0) + ImVec2(-em(0.5F), em(0.5F)), "Before", theme::kText, {1, 0});
  draw_label(box.at(view.split, 0) + ImVec2(em(0.5F), em(0.5F)), "After", theme::kText, {0, 0});
}

}  // namespace

CanvasLayout draw_canvas(View& view, CropTool& crop_tool, const Session& session, const Box& box,
                         float pixel_ratio) {
  const FeedFrame* frame = session.frame();
  const Framing& framing = frame != nullptr && !view.cropping ? frame->framing : session.player().framing();
  const Size size = view.cropping ? framing.canvas : framing.size;
  // The crop's handles stay inside the window.
  const ImVec2 margin = view.cropping ? ImVec2(em(0.75F), em(0.75F)) : ImVec2();
  const Box room{box.corner + margin, box.size - margin * 2};
  begin_panel("canvas", box, ImGuiWindowFlags_NoBackground);
  ImGui::PushClipRect(box.corner, box.far_corner(), false);
  const bool divided = view.divider && !view.cropping;
  // First, so that it takes the pointer before the picture does.
  if (divided && view.overlay) draw_divider(view, box);
  ImGui::SetCursorScreenPos(box.corner);
  canvas("picture", box.size, {}, {},
         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
             ImGuiButtonFlags_MouseButtonMiddle);
  zoom_and_pan(view, place_picture(view, size, room), room);
  // The result has --mirror in it already, and the uncropped source does not.
  const PictureOnScreen picture{place_picture(view, size, room), size,
                                view.mirror != (view.cropping && framing.mirror)};
  if (view.cropping) crop_tool.draw_frame(picture);
  ImGui::PopClipRect();
  ImGui::End();
  control_log::add_area("shown picture", picture.box.corner, picture.box.size);

  const auto area_of = [pixel_ratio](const Box& part) {
    return Area{part.corner.x * pixel_ratio, part.corner.y * pixel_ratio, part.size.x * pixel_ratio,
                part.size.y * pixel_ratio};
  };
  const auto placed = [&](const Box& part, const Box& clip, bool mirror) {
    return Placement{area_of(part), area_of(clip), mirror, view.zoom > 1, em(0.625F) * pixel_ratio};
  };
  if (view.cropping) {
    CanvasLayout layout{.source = placed(picture.box, box, picture.mirrored), .uncropped = true};
    if (!crop_tool.dragging()) layout.result = placed(picture.box_of(framing.crop), box, view.mirror);
    return layout;
  }
  if (!divided) return {.result = placed(picture.box, box, view.mirror)};
  const ImVec2 left{std::round(view.split * box.size.x), 0};
  return {.source = placed(picture.box, {box.corner, {left.x, box.size.y}}, view.mirror),
          .result = placed(picture.box, {box.corner + left, box.size - left}, view.mirror)};
}

}  // namespace halotone::ui
