#include <fmt/format.h>

#include <algorithm>

#include "app/ui/panels/camera_panel.hpp"
#include "app/ui/panels/panels.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {
namespace {

void draw_camera_choices(Session& session, const CameraInfo& camera) {
  const std::string device = camera.device.string();
  ImGui::PushID(device.c_str());
  if (choice(fmt::format("{} ({})", camera.name, device), session.player().info().name == device,
             camera.trouble.empty() ? "This camera's best mode at 30 frames a second." : camera.trouble))
    switch_source(session, device);
  ImGui::Indent();
  if (!camera.modes.empty() && ImGui::BeginMenu("Modes")) {
    draw_camera_modes(session, camera);
    ImGui::EndMenu();
  } else if (!camera.modes.empty()) {
    describe("Modes", {}, "The sizes and rates that this camera offers.");
  }
  ImGui::Unindent();
  ImGui::PopID();
}

void draw_view_buttons(View& view) {
  if (toggle("Before", view.divider, "Show the source left of a divider that you can drag (B)."))
    view.divider = !view.divider;
  ImGui::SameLine();
  if (toggle("Mirror", view.mirror, "Flip the preview. Recordings stay as they are (M)."))
    view.mirror = !view.mirror;
  ImGui::SameLine();
  if (toggle("Crop", view.cropping, "Choose a part of the picture, for the preview and every output (C)."))
    view.cropping = !view.cropping;
  ImGui::SameLine();
  if (toggle(view.zoom > 1 ? fmt::format("{:.1f}×###zoom", view.zoom) : "Fit###zoom", view.zoom > 1,
             "Scroll on the picture to zoom, and drag to pan. Click to fit it again (0).", em(3))) {
    view.zoom = 1;
  }
  ImGui::SameLine();
  if (toggle("Looks", view.panels.looks, "Show the looks under the picture (L)."))
    view.panels.looks = !view.panels.looks;
}

}  // namespace

void TopBar::draw_source_picker() {
  const SourceInfo& info = session_.player().info();
  const bool is_demo = info.name == kDemoSource;
  if (!begin_combo("##source", fmt::format("{}  ·  {}", info.label, to_text(session_.framed_size())),
                   "The source: a camera, a file or the demo."))
    return;
  if (ImGui::IsWindowAppearing()) cameras_ = list_cameras();
  for (const CameraInfo& camera : cameras_) draw_camera_choices(session_, camera);
  if (cameras_.empty()) text("No camera found", theme::kDim);
  ImGui::Separator();
  if (choice("Demo", is_demo, "A scene that halotone draws."))
    switch_source(session_, std::string(kDemoSource));
  if (choice("Open a file…", false, "A video or an image (Ctrl+O). You can also drop one on the window."))
    opener_.ask();
  ImGui::EndCombo();
}

void TopBar::draw_recording() {
  const Outputs::Output* take = session_.outputs().find(Outputs::Kind::Recording);
  const float buttons = em(15);
  if (take != nullptr) {
    const Recorder& recorder = *take->recorder;
    const std::string drops =
        recorder.dropped() > 0 ? fmt::format("  ·  {} dropped", recorder.dropped()) : "";
    const std::string figures = fmt::format("{}  ·  {:.1f} MB{}", clock_text(recorder.seconds(), 0),
                                            static_cast<double>(recorder.bytes()) / 1e6, drops);
    std::string status = fmt::format("{}  ·  {}", take->path.filename().string(), figures);
    ImGui::SameLine();
    if (ImGui::CalcTextSize(status.c_str()).x > row_width() - buttons - em(1)) status = figures;
    align_right(buttons + ImGui::CalcTextSize(status.c_str()).x + em(0.75F));
    text(status, drops.empty() ? theme::kText : theme::kWarning);
    tip("Recording to " + take->path.string());
  }
  align_right(buttons);
  if (button(take != nullptr ? "Stop###record" : "Record###record",
             take != nullptr ? "Finish the recording (R)."
                             : "Record the picture, without the overlay, into your Videos folder (R).",
             em(5.5F), theme::kAlarmDark)) {
    toggle_recording(session_, output_);
  }
  ImGui::SameLine();
  if (button("Snapshot", "Save this frame as a PNG in your Pictures folder (S).", em(5.5F)))
    take_snapshot(session_);
  ImGui::SameLine();
  if (toggle("Help", view_.help, "Keys and gestures (F1).", row_width())) view_.help = !view_.help;
}

void TopBar::draw(const Box& box) {
  begin_panel("top bar", box);
  ImGui::SetNextItemWidth(std::clamp(box.size.x - em(39.5F), em(8), em(19)));
  draw_source_picker();
  ImGui::SameLine(0, em(0.75F));
  const bool paused = session_.player().paused();
  if (icon_button(paused ? Icon::Play : Icon::Pause, paused ? "Play (Space)." : "Pause (Space)."))
    session_.player().set_paused(!paused);
  ImGui::SameLine();
  draw_view_buttons(view_);
  draw_recording();
  ImGui::End();
}

}  // namespace halotone::ui
