#include "app/ui/keys.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/ui/widgets/attempt.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace halotone::ui {
namespace {

void help_line(const char* name, const char* help) {
  text(name, theme::kAccent);
  ImGui::SameLine(em(9));
  text(help);
}

}  // namespace

Shortcuts make_shortcuts(Window& window, View& view, Session& session, Editor& editor, LookPicker& looks,
                         FileOpener& opener, const OutputSettings& output) {
  const auto flip = [](bool& setting) { return [&setting] { setting = !setting; }; };
  const auto flip_overlay = [&view] {
    view.overlay = !view.overlay;
    view.help = view.cropping = false;
  };
  Shortcuts shortcuts{
      {{GLFW_KEY_1},
       "1 to 9",
       "Pick a look. Right-click one to give it a key",
       [&] { looks.pick_number(1, view.habits.look_keys); }},
      {{GLFW_KEY_LEFT_BRACKET}, "[ and ]", "The look before, and the next", [&] { looks.step(-1); }},
      {{GLFW_KEY_RIGHT_BRACKET}, nullptr, nullptr, [&] { looks.step(1); }},
      {{GLFW_KEY_SPACE},
       "Space",
       "Pause or play",
       [&] { session.player().set_paused(!session.player().paused()); }},
      {{GLFW_KEY_R}, "R", "Start or stop recording", [&] { toggle_recording(session, output); }},
      {{GLFW_KEY_S}, "S", "Save a snapshot", [&] { take_snapshot(session); }},
      {{GLFW_KEY_B}, "B", "Before and after", flip(view.divider)},
      {{GLFW_KEY_M}, "M", "Mirror the preview", flip(view.mirror)},
      {{GLFW_KEY_V}, "V", "Mute the clip", flip(view.habits.muted)},
      {{GLFW_KEY_C}, "C", "Crop", flip(view.cropping)},
      {{GLFW_KEY_0}, "0", "Fit the picture", [&] { view.zoom = 1; }},
      {{.key = GLFW_KEY_LEFT, .repeat = true}, "Left", "One frame back", [&] { session.player().step(-1); }},
      {{.key = GLFW_KEY_RIGHT, .repeat = true}, "Right", "One frame on", [&] { session.player().step(1); }},
      {{GLFW_KEY_I}, "I", "Set the in point", [&] { session.player().mark_in(); }},
      {{GLFW_KEY_O}, "O", "Set the out point", [&] { session.player().mark_out(); }},
      {{GLFW_KEY_O, true}, "Ctrl+O", "Open a file", [&] { opener.ask(); }},
      {{GLFW_KEY_Z, true, false, true}, "Ctrl+Z", "Undo", [&] { editor.undo(); }},
      {{GLFW_KEY_Z, true, true, true}, "Ctrl+Shift+Z", "Redo", [&] { editor.redo(); }},
      {{GLFW_KEY_C, true},
       "Ctrl+C",
       "Copy the render command",
       [&] { copy_render_command(session, output); }},
      {{GLFW_KEY_TAB}, "Tab", "Hide or show the overlay", flip_overlay},
      {{GLFW_KEY_L}, "L", "Hide or show the looks", flip(view.panels.looks)},
      {{GLFW_KEY_T}, "T", "Fold or unfold the timings", flip(view.panels.timing)},
      {{GLFW_KEY_F}, "F", "Full screen", [&] { window.toggle_full_screen(); }},
      {{GLFW_KEY_F1}, "F1", "This help", flip(view.help)},
      {{GLFW_KEY_Q}, "Q", "Quit", [&] { window.set_closing(true); }}};
  for (int number = 1; number <= 9; ++number) {
    const auto pick = [&looks, &view, number] { looks.pick_number(number, view.habits.look_keys); };
    if (number > 1) shortcuts.push_back({{GLFW_KEY_0 + number}, nullptr, nullptr, pick});
    shortcuts.push_back({{GLFW_KEY_KP_0 + number}, nullptr, nullptr, pick});
  }
  return shortcuts;
}

void handle_key(const KeyPress& press, const Shortcuts& shortcuts, View& view, FileDialog& dialog) {
  if (press.key == GLFW_KEY_ESCAPE) {
    dialog.dismiss();
    view.help = view.cropping = false;
  }
  if (dialog.showing() || ImGui::GetIO().WantTextInput) return;
  // Shift tells shortcuts apart only with Ctrl, so that a capital R records too.
  const auto found = std::ranges::find_if(shortcuts, [&](const Shortcut& shortcut) {
    return shortcut.press.key == press.key && shortcut.press.control == press.control &&
           shortcut.press.shift == (press.shift && press.control);
  });
  if (found != shortcuts.end() && (!press.repeat || found->press.repeat)) attempt(found->act);
}

void draw_help(const Shortcuts& shortcuts, bool& open) {
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, ink(theme::kCard));
  ImGui::Begin("Keys and gestures", &open,
               ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoMove);
  for (const Shortcut& shortcut : shortcuts) {
    if (shortcut.name != nullptr) help_line(shortcut.name, shortcut.help);
  }
  ImGui::Separator();
  help_line("Scroll, drag", "Zoom and pan the picture");
  help_line("Right-drag", "Pan while cropping");
  help_line("Double-click", "Type a slider's value");
  help_line("Drop a file", "Open a video, image, palette, look or .cube table");
  help_line("Drop on the looks", "Use an image or a clip as the background");
  ImGui::End();
  ImGui::PopStyleColor();
}

}  // namespace halotone::ui
