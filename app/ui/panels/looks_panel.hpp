#pragma once

#include "app/ui/panels/look_thumbnails.hpp"
#include "app/ui/widgets/file_dialog.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace halotone::ui {

/// The looks, where they apply, and the background, beside the picture.
class LooksPanel {
 public:
  LooksPanel(Session& session, Editor& editor, LookPicker& picker, FileDialog& dialog, std::optional<Gpu> gpu)
      : session_(session),
        editor_(editor),
        picker_(picker),
        dialog_(dialog),
        thumbnails_(session, std::move(gpu)) {}

  void draw(const Box& box, float pixel_ratio);
  static float width() { return em(18.5F); }

 private:
  void draw_heading();
  void draw_saver();
  void draw_tiles(float pixel_ratio);
  void draw_tile(const LookEntry& look, std::size_t number, ImVec2 size);
  void draw_look_menu();
  void draw_look_settings();

  Session& session_;
  Editor& editor_;
  LookPicker& picker_;
  FileDialog& dialog_;
  LookThumbnails thumbnails_;
  std::vector<LookEntry> looks_;
  double listed_at_ = 0;
  std::string scrolled_to_;
  std::string menu_for_;  // The look whose menu is open.
  std::string new_name_;
  float footer_height_ = 0;  // As it came out last time.
};

/// What stands behind the person, and whom the look is on.
void draw_background_controls(Editor& editor, FileDialog& dialog);
void draw_only_control(Editor& editor);

}  // namespace halotone::ui
