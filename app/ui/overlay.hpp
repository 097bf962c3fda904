#pragma once

#include "app/editing/remote_control.hpp"
#include "app/ui/keys.hpp"
#include "app/ui/lab/lab_panel.hpp"
#include "app/ui/panels/camera_panel.hpp"
#include "app/ui/panels/canvas.hpp"
#include "app/ui/panels/look_card.hpp"
#include "app/ui/panels/looks_panel.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/panels/quit_prompt.hpp"
#include "app/ui/panels/timeline.hpp"

namespace halotone::ui {

/// Dear ImGui, and the layout of the panels around the picture.
class Overlay {
 public:
  Overlay(Window& window, const Display& display, Session& session, OutputSettings& output);
  ~Overlay();
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  /// Acts on the input, and lays out the next picture of the overlay.
  void update(const Input& input);

  /// Draws what was last laid out. It may be called again and again.
  static void paint();

  /// Whether the user wants to quit, and no export stands in the way. Ask it often, even while hidden.
  bool quitting();

  /// Takes commands from outside, and keeps the sound in step. Call it often, even while hidden.
  void serve() {
    remote_.poll();
    timeline_.play_sound();
  }

  View& view() { return view_; }
  RecentPalettes& recent_palettes() { return editor_.recent_palettes; }
  [[nodiscard]] const CanvasLayout& canvas_layout() const { return canvas_layout_; }

 private:
  enum class Tab : std::uint8_t { Chain, Camera, Output, Lab };

  /// One frame of Dear ImGui, with one event or none.
  void lay_out(const InputEvent* event);

  /// Returns the space that is left for the picture.
  Box draw_panels();
  void draw_sidebar(const Box& box);
  void draw_tabs();
  void draw_splitter(const Box& sidebar);
  void open_dropped(const DroppedFiles& dropped);
  [[nodiscard]] float sidebar_width() const;

  Window& window_;
  Session& session_;
  bool on_gpu_;
  View view_;
  OutputSettings& output_;
  Editor editor_;
  LookPicker look_picker_;
  RemoteControl remote_;
  FileDialog dialog_{view_.habits.folders};
  FileOpener opener_;
  Exporter exporter_;
  Shortcuts shortcuts_;
  InputFeed feed_;
  float content_scale_ = 0;
  Tab tab_ = Tab::Chain;
  float footer_height_ = 0;  // As it came out last time.
  CanvasLayout canvas_layout_;
  CropTool crop_tool_;
  TopBar top_bar_;
  ChainPanel chain_panel_;
  CameraPanel camera_panel_;
  LookCard look_card_;
  LooksPanel looks_;
  Box looks_box_;  // Empty while they are hidden.
  Timeline timeline_;
  OutputPanel output_panel_;
  LabPanel lab_;
  TimingPanel timing_;
  QuitPrompt quit_prompt_;
};

}  // namespace halotone::ui
