#pragma once

#include "app/files/settings.hpp"

namespace halotone::ui {

/// How the picture is being looked at. None of it reaches a recording.
struct View {
  bool overlay = true;  ///< Without it, nothing at all is drawn over the picture.
  PanelSettings panels;
  Habits habits;
  bool help = false;
  bool mirror = false;
  bool divider = false;
  bool cropping = false;  ///< The whole picture shows, with the crop marked on it.
  float split = 0.5F;     ///< The divider's place, as a share of the canvas.
  float zoom = 1;         ///< 1 fits the window.
  float centre_x = 0.5F;  ///< The point of the picture at the canvas's middle, as shares of its sides.
  float centre_y = 0.5F;
};

}  // namespace halotone::ui
