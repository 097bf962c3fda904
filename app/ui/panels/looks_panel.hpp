#pragma once

#include "app/ui/panels/look_thumbnails.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace halotone::ui {

/// The looks' thumbnails, under the picture. They grow with the window.
class LooksPanel {
 public:
  LooksPanel(Session& session, Editor& editor, LookPicker& picker, LookKeys& keys, std::optional<Gpu> gpu)
      : session_(session),
        editor_(editor),
        picker_(picker),
        keys_(keys),
        thumbnails_(session, std::move(gpu)) {}

  /// For a panel that is that wide.
  [[nodiscard]] static float height(float width);
  void draw(const Box& box, float pixel_ratio);

  /// For a look whose file has changed.
  void forget(const std::string& name) {
    thumbnails_.forget(name);
    listed_at_ = 0;
  }

 private:
  /// From 1. Zero for none.
  [[nodiscard]] int key_of(std::size_t place) const;
  void draw_tile(std::size_t place, ImVec2 size);
  void draw_look_menu();

  Session& session_;
  Editor& editor_;
  LookPicker& picker_;
  LookKeys& keys_;
  LookThumbnails thumbnails_;
  std::vector<LookEntry> looks_;
  double listed_at_ = 0;
  std::string scrolled_to_;
  std::string menu_for_;  // The look whose menu is open.
};

}  // namespace halotone::ui
