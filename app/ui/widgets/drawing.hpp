#pragma once

// Draws into the current window at a given place, and claims no space there.

#include <imgui.h>

#include <cmath>
#include <string>
#include <string_view>

#include "interop/gl/gl.hpp"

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

/// As much of one line as fits that width, with an ellipsis if it is cut.
std::string fitted(std::string words, float width);

void draw_text(ImVec2 anchor, std::string_view words, Color color, ImVec2 alignment = {0, 0});
/// Text on a dark plate, so that it reads over any picture.
void draw_label(ImVec2 anchor, const std::string& words, Color color, ImVec2 alignment);

ImTextureID texture_id(const Texture& texture);
void draw_texture(const Texture& texture, const Box& box);
void draw_swatches(const Palette& colors, const Box& box);

enum class Icon : std::uint8_t { Up, Down, Remove, Add, Play, Pause, Back, Forward };
void draw_icon(Icon icon, ImVec2 centre);

}  // namespace halotone::ui
