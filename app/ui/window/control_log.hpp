#pragma once

// Lets a test or a script find the viewer's controls by name, and wait on their state.
//
// While HALOTONE_CONTROLS names a file, the viewer replaces that file whenever its overlay changes. Each line
// has eight fields between tabs:
//
//   name  value  state  left  top  width  height  tooltip
//
// A name is the control's label, after those of the groups around it, as in "blur/k". A name that comes again
// ends in "#2", "#3" and so on. The state is "ready", "disabled", "hidden" (scrolled out of view), or "fact"
// for a line that is no control. Rectangles are in the window's pixels.
//
// The fact "sync" counts presses of the Pause key, which does nothing else. Input is handled in order, so to
// wait for any input to take effect, send Pause after it and wait for the count to rise.

#include <imgui.h>

#include <string>
#include <string_view>

#include "app/ui/window/input.hpp"

namespace halotone::ui::control_log {

bool wanted();

void begin_frame(const InputEvent* event);

/// For Dear ImGui's last item.
void add_item(std::string_view name, std::string_view value, std::string_view help);

/// A part of the window that is no control.
void add_area(std::string_view name, ImVec2 corner, ImVec2 size);

void add_fact_text(std::string_view name, std::string_view value);

/// `value` is called only if the log is wanted.
template <class Value>
void add_fact(std::string_view name, const Value& value) {
  if (wanted()) add_fact_text(name, value());
}

void enter_group(std::string_view name);
void leave_group();

/// Writes the last frame's lines.
void publish();

}  // namespace halotone::ui::control_log
