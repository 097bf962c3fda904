#pragma once

#include "app/editing/look_picker.hpp"
#include "app/ui/widgets/file_dialog.hpp"

namespace halotone::ui {

/// What holds for the look as a whole, above its stages: its palette and strength, where it applies, and the
/// background.
class LookCard {
 public:
  LookCard(Editor& editor, LookPicker& picker, FileDialog& dialog)
      : editor_(editor), picker_(picker), dialog_(dialog) {}

  void draw();

  /// Is told the name of each look that is saved.
  std::function<void(const std::string&)> on_saved;

 private:
  void draw_heading();
  void draw_saver();
  void draw_look_settings();

  Editor& editor_;
  LookPicker& picker_;
  FileDialog& dialog_;
  std::string new_name_;
};

/// What stands behind the person, and whom the look is on.
void draw_background_controls(Editor& editor, FileDialog& dialog);
void draw_only_control(Editor& editor);

}  // namespace halotone::ui
