#include "app/ui/window/input.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <cctype>
#include <cfloat>

namespace halotone {

bool KeyEvent::released() const { return action == GLFW_RELEASE; }

int printed_key(int physical_key, const char* printed) {
  const unsigned char sign = printed != nullptr ? *printed : 0;
  if (sign >= 'a' && sign <= 'z') return GLFW_KEY_A + sign - 'a';
  if (sign == '[' || sign == ']') return sign == '[' ? GLFW_KEY_LEFT_BRACKET : GLFW_KEY_RIGHT_BRACKET;
  // Dvorak has an apostrophe where Q is.
  const bool in_a_letters_place = physical_key >= GLFW_KEY_A && physical_key <= GLFW_KEY_Z;
  return in_a_letters_place && std::ispunct(sign) != 0 ? GLFW_KEY_UNKNOWN : physical_key;
}

bool has_consequences(const InputEvent& event) {
  return std::holds_alternative<KeyEvent>(event) || std::holds_alternative<ButtonEvent>(event) ||
         std::holds_alternative<DroppedFiles>(event);
}

void InputFeed::pass_on(const InputEvent& event) {
  if (const auto* key = std::get_if<KeyEvent>(&event)) {
    // From 1.87, the backend applies the layout itself.
    const int code = IMGUI_VERSION_NUM >= 18700 ? key->physical_key : key->press.key;
    ImGui_ImplGlfw_KeyCallback(window_, code, key->scancode, key->action, key->modifiers);
  } else if (const auto* letter = std::get_if<TypedLetter>(&event)) {
    ImGui_ImplGlfw_CharCallback(window_, letter->code_point);
  } else if (const auto* scroll = std::get_if<Scroll>(&event)) {
    ImGui_ImplGlfw_ScrollCallback(window_, scroll->across, scroll->up);
  } else if (const auto* focus = std::get_if<FocusChange>(&event)) {
    ImGui_ImplGlfw_WindowFocusCallback(window_, focus->focused ? 1 : 0);
  } else if (const auto* crossing = std::get_if<PointerCrossing>(&event)) {
    pointer_inside_ = crossing->entered;
  } else if (const auto* move = std::get_if<PointerMove>(&event)) {
    pointer_ = *move;
    pointer_inside_ = true;
  } else if (const auto* click = std::get_if<ButtonEvent>(&event);
             click != nullptr && click->button < std::ssize(buttons_)) {
    buttons_[click->button] = click->action == GLFW_PRESS;
  }
}

void InputFeed::begin_frame(const InputEvent* event) {
  if (event != nullptr) pass_on(*event);
  ImGui_ImplGlfw_NewFrame();
  // The backend asks where the pointer is and what is held now. What counts is how they were at the event.
  ImGuiIO& io = ImGui::GetIO();
  const bool pointing = pointer_inside_ || std::ranges::count(buttons_, true) > 0;
  const ImVec2 place = pointing ? ImVec2(static_cast<float>(pointer_.x), static_cast<float>(pointer_.y))
                                : ImVec2(-FLT_MAX, -FLT_MAX);
#if IMGUI_VERSION_NUM >= 18700
  io.ConfigInputTrickleEventQueue = false;
  io.AddMousePosEvent(place.x, place.y);
  for (int i = 0; i < std::ssize(buttons_); ++i) io.AddMouseButtonEvent(i, buttons_[i]);
#else
  io.MousePos = place;
  std::ranges::copy(buttons_, io.MouseDown);
#endif
#if IMGUI_VERSION_NUM >= 18900
  const auto* key = std::get_if<KeyEvent>(event);
  const auto* click = std::get_if<ButtonEvent>(event);
  // A modifier's own event reports the state before it, so the backend's answer stands for those.
  if (click != nullptr || (key != nullptr && key->physical_key < GLFW_KEY_LEFT_SHIFT)) {
    const int held = key != nullptr ? key->modifiers : click->modifiers;
    io.AddKeyEvent(ImGuiMod_Ctrl, (held & GLFW_MOD_CONTROL) != 0);
    io.AddKeyEvent(ImGuiMod_Shift, (held & GLFW_MOD_SHIFT) != 0);
  }
#endif
  ImGui::NewFrame();
}

}  // namespace halotone
