#include "app/ui/panels/camera_panel.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/ui/panels/file_opener.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/image/notation.hpp"

namespace halotone::ui {

void draw_camera_modes(Session& session, const CameraInfo& camera) {
  const SourceInfo& source = session.player().info();
  std::error_code gone;  // The source may be named by a link under /dev/v4l.
  const bool in_use =
      source.name == camera.device || std::filesystem::canonical(source.name, gone) == camera.device;
  for (const CameraMode& mode : sorted_modes(camera.modes)) {
    const bool current = in_use && source.camera_mode == mode.text();
    if (choice(fmt::format("{}  ·  {:.4g} fps", to_text(mode.size), mode.rate), current,
               "--camera-mode " + mode.text(), mode.text()) &&
        !current)
      switch_source(session, in_use ? source.name : camera.device.string(), mode.text());
  }
}

void CameraPanel::poll() {
  constexpr double kInterval = 0.5;  // The camera moves its automatic values, and other programs may.
  attempt([&] { worker_.collect(); });
  if (const Path device = session_.player().info().name; std::exchange(device_, device) != device) {
    reading_.reset();
    changes_.clear();
  }
  // A reading from before a change would put its slider back.
  if (auto fresh = worker_.news(); fresh && fresh->camera.device == device_ && changes_.empty())
    reading_ = std::move(fresh);
  if (worker_.busy()) return;
  if (changes_.empty() && (!std::exchange(wants_reading_, false) || now() - read_at_ <= kInterval)) return;
  read_at_ = now();
  worker_.start([changes = std::exchange(changes_, {}),
                 reading = reading_.value_or(Reading{{device_}})](const auto& report) mutable {
    const Path device = reading.camera.device;
    for (const auto& change : changes)
      attempt([&] { set_camera_control(device, change.first, change.second); });
    try {
      if (reading.camera.modes.empty()) reading.camera = query_camera(device);
    } catch (const Error&) {
      return;  // It is unplugged, which the picture says.
    }
    reading.controls = read_camera_controls(device);
    report(reading);
  });
}

void CameraPanel::draw_control(CameraControl& control) {
  const Group group(control.label);
  const Card card;
  ImGui::AlignTextToFramePadding();
  text(control.label);
  if (control.switch_id != 0) {
    align_right(em(4.1F));
    if (checkbox("Auto", control.automatic, "Let the camera set this itself.")) {
      changes_.erase(control.id);
      changes_[control.switch_id] = control.automatic ? control.automatic_value : control.manual_value;
      control.settable = false;  // Until the camera has answered.
    }
  } else {
    ImGui::SameLine(em(6));
  }
  if (!control.has_value) return;
  ImGui::BeginDisabled(!control.settable);
  ImGui::SetNextItemWidth(row_width());
  const std::string help =
      fmt::format("{} Right-click for the camera's default, {}.", control.help, control.usual);
  if (slider("##value", control.value, control.low, control.high, help,
             control.logarithmic ? ImGuiSliderFlags_Logarithmic : 0))
    changes_[control.id] = control.value;
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) changes_[control.id] = control.value = control.usual;
  ImGui::EndDisabled();
}

void CameraPanel::draw() {
  wants_reading_ = true;
  if (!reading_) {
    paragraph("Asking the camera…");
    return;
  }
  const Group group("camera");
  {
    const Card card;
    field("Mode", "mode");
    if (begin_combo("##mode", session_.player().info().camera_mode, "The size, and the frames a second.")) {
      draw_camera_modes(session_, reading_->camera);
      ImGui::EndCombo();
    }
  }
  for (CameraControl& control : reading_->controls) draw_control(control);
  paragraph(reading_->controls.empty()
                ? "This camera has no controls for exposure, white balance or focus."
                : "The camera keeps these, for other programs too, until it is unplugged.");
}

}  // namespace halotone::ui
