#pragma once

#include "kernels/image/color.hpp"

/// Neutral grays, so that nothing competes with the picture's palette, and one accent.
namespace halotone::theme {

inline constexpr Color kBackdrop = 0x0C0D10;
inline constexpr Color kPanel = 0x17191E;
inline constexpr Color kCard = 0x20232A;
inline constexpr Color kField = 0x2E323C;
inline constexpr Color kFieldHovered = 0x3B404D;
inline constexpr Color kText = 0xE6E8EC;
inline constexpr Color kDim = 0x959BA8;
inline constexpr Color kAccent = 0x5CC8B0;
inline constexpr Color kAccentDark = 0x2A6E63;
inline constexpr Color kWarning = 0xF2B84B;
inline constexpr Color kAlarm = 0xF0625D;
inline constexpr Color kAlarmDark = 0xA8322F;

/// Sets Dear ImGui's style and font for a screen. Call it between frames.
void apply(float content_scale, float pixel_ratio);

}  // namespace halotone::theme
