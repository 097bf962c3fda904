#pragma once

// Dear ImGui's controls in the overlay's manner. Each takes its tooltip, so none can be made without one.
// Text is always drawn as it is, never as a format.

#include <imgui.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "app/ui/widgets/drawing.hpp"
#include "app/ui/widgets/layout.hpp"
#include "app/ui/widgets/theme.hpp"
#include "app/ui/widgets/wording.hpp"

namespace halotone::ui {

/// For the item just made.
void tip(std::string_view help, const Texture* picture = nullptr);

/// Gives the control just made its tooltip, and its line in the control log. A `field` label before it is
/// its name there, or else its id is.
void describe(std::string_view id, std::string_view value, std::string_view help);

void text(std::string_view words, Color color = theme::kText);
void paragraph(std::string_view words, Color color = theme::kDim);
void heading(std::string_view words);

/// Starts a row with a label, and gives the rest of its width to the next control.
/// `name` is the chain's word for it, which the control log and the tooltip give.
void field(std::string_view label, std::string_view name = {});

bool button(const std::string& label, std::string_view help, float width = 0, Color fill = theme::kField);

/// A button that is lit while `on`.
inline bool toggle(const std::string& label, bool on, std::string_view help, float width = 0) {
  return button(label, help, width, on ? theme::kAccentDark : theme::kField);
}

bool checkbox(const std::string& label, bool& value, std::string_view help);
bool slider(const char* id, int& value, int low, int high, std::string_view help, ImGuiSliderFlags flags = 0);

/// `unit` follows the number.
bool slider(const char* id, double& value, double low, double high, std::string_view help,
            std::string_view unit = {}, ImGuiSliderFlags flags = 0);

struct Segment {
  const char* label;
  const char* help;
  bool possible = true;
};

/// Buttons that share the rest of the row, with the `chosen` one lit. Returns the one that was pressed.
std::optional<std::size_t> segments(std::span<const Segment> options, std::size_t chosen);

/// If true, list the choices and then call ImGui::EndCombo.
bool begin_combo(const char* id, const std::string& shown, std::string_view help, ImGuiComboFlags flags = 0);

/// The chosen one is marked. `name` is for the control log, where that is not the label.
bool choice(const std::string& label, bool chosen, std::string_view help = {}, std::string_view name = {});

bool swatch_button(const char* id, Color color, ImVec2 size, std::string_view help);
bool color_picker(const char* id, Color& color, std::string_view help);

/// Hex digits, and a swatch that opens a picker, across the rest of the row. `what` names it.
bool color_field(const std::string& what, Color& color, std::string_view help);

bool icon_button(Icon icon, std::string_view help, Color fill = theme::kField);

/// True when Enter is pressed.
bool text_input(const char* id, std::string& value, const char* hint, std::string_view help);

/// What the user typed over `shown`, once they press Enter or leave the field.
std::optional<std::string> edited_text(const char* id, const std::string& shown, const char* hint,
                                       std::string_view help);

/// Claims space to draw in, which can be hovered and clicked.
Box canvas(const std::string& id, ImVec2 size, std::string_view help, std::string_view value = {},
           ImGuiButtonFlags buttons = 0);

}  // namespace halotone::ui
