#pragma once

// A row for each kind of Param. Labels are an artist's words, and tooltips give the chain's.

#include "app/editing/editor.hpp"
#include "app/ui/widgets/file_dialog.hpp"
#include "app/ui/widgets/number_editor.hpp"

namespace halotone::ui {

std::string label_of(const Filter& filter);

/// The filter's help, and its name in chain text.
std::string help_of(const Filter& filter);

/// For a dialog's answer, which may come after the chain has changed. Throws if the stage has gone.
Stage& stage_still_there(Editor& editor, StageId id);

void draw_param(Editor& editor, FileDialog& dialog, std::size_t place, const Param& param);

/// Starts the parameter's row.
void param_field(const Param& param);
/// Its help, and its name in chain text.
std::string param_help(const Stage& stage, const Param& param);

/// Recent palettes, the built-in ones, and files. `current` may be null. A dialog may call `use` later.
void draw_palette_picker(Editor& editor, FileDialog& dialog, const NamedPalette* current,
                         std::string_view help, const std::function<void(const NamedPalette&)>& use);

void draw_palette_editor(Editor& editor, FileDialog& dialog, std::size_t place, const Param& param);

/// What a background starts as when it becomes a colour: the green of a green screen.
inline constexpr const char* kFirstBackdropColor = "00B140";

/// Nothing for a background that is no colour.
std::optional<Color> backdrop_color(const Value& value);

}  // namespace halotone::ui
