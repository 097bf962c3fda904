#pragma once

#include <map>
#include <memory>
#include <string>

#include "tests/support/screen.hpp"

namespace halotone::test {

/// A place on the screen.
struct Spot {
  int x = 0, y = 0;

  [[nodiscard]] std::string text() const { return std::to_string(x) + " " + std::to_string(y); }
};

/// A line of the viewer's control log, which app/ui/window/control_log.hpp describes.
struct Control {
  std::string value, state;
  int left = 0, top = 0, width = 0, height = 0;
  std::string tooltip;
};

/// Runs the real viewer, and works it with a real pointer and keyboard. Controls are found by name, and each
/// action returns when the viewer has handled it. A wait that never ends throws.
class ViewerDriver {
 public:
  void launch(const std::string& arguments, const Words& prefix = {});
  Outcome quit();
  Process& viewer() { return *viewer_; }
  void signal_viewer(int number);
  Screen& screen() { return screen_; }

  /// As they are now.
  static std::map<std::string, Control> controls();

  /// Waits for it to be there.
  static Control control(const std::string& name);
  static std::string value(const std::string& name) { return control(name).value; }

  /// Waits for its value to hold `part`.
  static testing::AssertionResult shows(const std::string& name, const std::string& part);
  static testing::AssertionResult shows_color(Spot spot, Color color);
  static void wait_for_frames(int count);

  /// Waits for a control to be ready, or an area to be there. The place is in shares of its sides, and may be
  /// outside it.
  static Spot at(const std::string& name, double across = 0.5, double down = 0.5);

  static void click(const std::string& name) { click(at(name)); }
  static void click(Spot spot) { drag(spot, spot); }
  static void drag(Spot from, Spot to);

  /// Opens a list, and clicks one of its choices.
  static void pick(const std::string& list, const std::string& option);

  /// Replaces what a field holds.
  static void enter(const std::string& field, const std::string& letters);

  static void drop(const Path& file, Spot spot);

  /// xdotool's names of keys, between spaces.
  static void press(const std::string& keys);
  static void type(const std::string& letters);

  /// Waits until all input so far is handled.
  static void settle();

 private:
  Screen screen_;
  std::unique_ptr<Process> viewer_;
};

}  // namespace halotone::test
