#pragma once

#include "app/ui/panels/exporter.hpp"
#include "app/ui/window/window.hpp"

namespace halotone::ui {

/// Asks before quitting would throw an export away. The window closes by itself once the export has ended.
class QuitPrompt {
 public:
  QuitPrompt(Window& window, Exporter& exporter) : window_(window), exporter_(exporter) {}

  /// An export that fails keeps the window open, so that its message is seen.
  bool lets_quit();

  /// While it shows, it takes every key, and Escape answers it.
  bool takes(const KeyPress& press);

  void draw();

 private:
  Window& window_;
  Exporter& exporter_;
  bool waiting_ = false;
  bool discarding_ = false;
};

}  // namespace halotone::ui
