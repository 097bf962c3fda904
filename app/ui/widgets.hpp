#pragma once

// Dear ImGui's controls in the overlay's manner. Each takes its tooltip, so none can be made without one.
// Text is always drawn as it is, never as a format.

#include <imgui.h>

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "app/ui/theme.hpp"
#include "interop/gl.hpp"

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float n) { return {a.x * n, a.y * n}; }

namespace halotone::ui {

/// Lengths are in font heights, so that they follow the screen's density.
inline float em(float count) { return std::round(count * ImGui::GetFontSize()); }

inline ImVec2 to_vector(Size size) {
  return {static_cast<float>(size.width), static_cast<float>(size.height)};
}

struct Box {
  ImVec2 corner;
  ImVec2 size;

  [[nodiscard]] ImVec2 far_corner() const { return corner + size; }
  [[nodiscard]] ImVec2 at(float across, float down) const {
    return corner + ImVec2(across * size.x, down * size.y);
  }
};

ImU32 ink(Color color, float opacity = 1);

/// For the item just made.
void tip(std::string_view help, const Texture* picture = nullptr);

/// Gives the control just made its tooltip, and its line in the control log. A `field` label before it is
/// its name there, or else its id is.
void describe(std::string_view id, std::string_view value, std::string_view help);

void text(std::string_view words, Color color = theme::kText);
void paragraph(std::string_view words, Color color = theme::kDim);
void heading(std::string_view words);

/// As much of one line as fits that width, with an ellipsis if it is cut.
std::string fitted(std::string words, float width);

/// A message as the log has it, with its first letter raised.
std::string sentence(std::string words);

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

enum class Icon : std::uint8_t { Up, Down, Remove, Add, Play, Pause, Back, Forward };
bool icon_button(Icon icon, std::string_view help, Color fill = theme::kField);

/// True when Enter is pressed.
bool text_input(const char* id, std::string& value, const char* hint, std::string_view help);

/// What the user typed over `shown`, once they press Enter or leave the field.
std::optional<std::string> edited_text(const char* id, const std::string& shown, const char* hint,
                                       std::string_view help);

/// The width of each of `count` equal controls across what is left of the row.
float share_of_row(int count);

/// Moves to where a last item of that width ends at the row's right edge.
void align_right(float width);

/// Claims space to draw in, which can be hovered and clicked.
Box canvas(const std::string& id, ImVec2 size, std::string_view help, std::string_view value = {},
           ImGuiButtonFlags buttons = 0);

void draw_text(ImVec2 anchor, std::string_view words, Color color, ImVec2 alignment = {0, 0});
/// Text on a dark plate, so that it reads over any picture.
void draw_label(ImVec2 anchor, const std::string& words, Color color, ImVec2 alignment);

ImTextureID texture_id(const Texture& texture);
void draw_texture(const Texture& texture, const Box& box);
void draw_swatches(const Palette& colors, const Box& box);

/// A window fixed in the layout. End it with ImGui::End.
void begin_panel(const char* name, const Box& box, ImGuiWindowFlags flags = 0);

/// A window in the middle that takes all input while it is `showing`. If true, end it with `end_modal`.
bool begin_modal(const char* name, bool showing, float width);
void end_modal(bool showing);

/// While it lives, controls are told apart from others of the same label, and have `name` before theirs in
/// the control log.
class Group {
 public:
  explicit Group(std::string_view name, std::uint64_t id = 0);
  ~Group();
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
};

/// While it lives, what is added stands on a rounded card.
class Card {
 public:
  Card();
  ~Card();
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;

 private:
  ImVec2 corner_;
  float width_;
};

/// The width left in the row, inside any card.
float row_width();

/// "1:05.3"
std::string clock_text(double seconds, int decimals);

/// "812 µs" or "2.31 ms"
std::string duration_text(double microseconds);

}  // namespace halotone::ui
