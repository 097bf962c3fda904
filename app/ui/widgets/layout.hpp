#pragma once

// What controls stand in: windows, groups, cards and rows.

#include <cstdint>
#include <string_view>

#include "app/ui/widgets/drawing.hpp"

namespace halotone::ui {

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

/// The width of each of `count` equal controls across what is left of the row.
float share_of_row(int count);

/// Moves to where a last item of that width ends at the row's right edge.
void align_right(float width);

}  // namespace halotone::ui
