#pragma once

// Input is queued in order and laid out an event at a time, so that however slow the frames are, no click or
// key is lost, and each lands where the pointer was. Keys, buttons, actions and modifiers are GLFW's.

#include <array>
#include <variant>
#include <vector>

#include "app/base/files.hpp"

struct GLFWwindow;

namespace halotone {

struct KeyPress {
  int key;  ///< For a letter it is the one printed on the key, whatever the layout.
  bool control, shift, repeat;
};

struct KeyEvent {
  KeyPress press;
  int physical_key, scancode, action, modifiers;

  [[nodiscard]] bool released() const;
};

struct TypedLetter {
  unsigned code_point;
};

struct PointerMove {
  double x, y;
};

struct PointerCrossing {
  bool entered;
};

struct ButtonEvent {
  int button, action, modifiers;
};

struct Scroll {
  double across, up;
};

struct FocusChange {
  bool focused;
};

struct DroppedFiles {
  std::vector<Path> paths;
};

using InputEvent = std::variant<KeyEvent, TypedLetter, PointerMove, PointerCrossing, ButtonEvent, Scroll,
                                FocusChange, DroppedFiles>;

/// What the user did since the last look.
struct Input {
  bool any = false;  ///< Also for a change to the window itself.
  std::vector<InputEvent> events;
};

/// The key that shortcuts know a physical key as, given what the layout prints on it, which may be null. On a
/// layout with no Latin letters, keys keep their American places.
int printed_key(int physical_key, const char* printed);

/// Whether the event can open, close or move things, rather than only point at them.
bool has_consequences(const InputEvent& event);

/// Hands events to Dear ImGui.
class InputFeed {
 public:
  explicit InputFeed(GLFWwindow* window) : window_(window) {}

  /// Starts a frame in which that event, which may be null, is the only news.
  void begin_frame(const InputEvent* event);

 private:
  void pass_on(const InputEvent& event);

  GLFWwindow* window_;
  PointerMove pointer_{};
  bool pointer_inside_ = false;
  std::array<bool, 3> buttons_{};
};

}  // namespace halotone
