#pragma once

#include <map>

#include "app/base/worker.hpp"
#include "app/devices/camera_controls.hpp"
#include "app/devices/cameras.hpp"
#include "app/session/session.hpp"

namespace halotone::ui {

/// Lists a camera's modes, with the one in use marked, and opens the one that is picked.
void draw_camera_modes(Session& session, const CameraInfo& camera);

/// The camera's own exposure, white balance and focus. It talks to the camera on another thread, and sets
/// only what the user moves.
class CameraPanel {
 public:
  explicit CameraPanel(Session& session) : session_(session) {}

  void draw();

  /// Sends what is waiting. Call it often, also while the panel is out of view.
  void poll();

 private:
  struct Reading {
    CameraInfo camera;
    std::vector<CameraControl> controls;
  };

  void draw_control(CameraControl& control);

  Session& session_;
  Path device_;
  std::optional<Reading> reading_;
  std::map<std::uint32_t, int> changes_;  // By id. Of a drag, only the latest value is sent.
  bool wants_reading_ = false;
  double read_at_ = 0;
  Worker<Reading> worker_;
};

}  // namespace halotone::ui
