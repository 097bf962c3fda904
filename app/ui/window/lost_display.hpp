#pragma once

#include <functional>

namespace halotone {

/// Xlib ends the program from inside whichever call finds that the X server has gone, so no destructor runs.
/// While one of these lives, the user is told, its `rescue` runs first, and the status is 1. Of several, the
/// oldest goes first. Make them on the window's thread, after the window.
class OnLostDisplay {
 public:
  /// `rescue` must use neither the window nor OpenGL.
  explicit OnLostDisplay(std::function<void()> rescue);
  ~OnLostDisplay();
  OnLostDisplay(const OnLostDisplay&) = delete;
  OnLostDisplay& operator=(const OnLostDisplay&) = delete;

 private:
  std::function<void()> rescue_;
};

}  // namespace halotone
