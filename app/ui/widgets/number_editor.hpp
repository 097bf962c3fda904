// A number's row: its slider, its unit, and the menu that makes it move.
#pragma once

#include "app/editing/editor.hpp"

namespace halotone::ui {

/// The stage need not be in the editor's chain.
void draw_number_slider(Editor& editor, Stage& stage, const Param& param);
/// The same after its label.
void draw_number_param(Editor& editor, Stage& stage, const Param& param);

}  // namespace halotone::ui
