#pragma once

// The overlay's parts. Each is in the file of its name.

#include "app/base/worker.hpp"
#include "app/devices/cameras.hpp"
#include "app/ui/panels/exporter.hpp"
#include "app/ui/panels/file_opener.hpp"
#include "app/ui/panels/recording.hpp"
#include "app/ui/panels/size_estimate.hpp"
#include "app/ui/panels/view.hpp"
#include "app/ui/widgets/attempt.hpp"
#include "app/ui/widgets/param_editor.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "interop/gl/display.hpp"
#include "interop/gl/painter.hpp"
#include "kernels/base/error.hpp"

namespace halotone::ui {

class TopBar {
 public:
  TopBar(Session& session, View& view, FileOpener& opener, const OutputSettings& output)
      : session_(session), view_(view), opener_(opener), output_(output) {}

  void draw(const Box& box);

 private:
  void draw_source_picker();
  void draw_recording();

  Session& session_;
  View& view_;
  FileOpener& opener_;
  const OutputSettings& output_;
  std::vector<CameraInfo> cameras_;  // As they were when the picker was opened.
};

class ChainPanel {
 public:
  ChainPanel(Editor& editor, FileDialog& dialog) : editor_(editor), dialog_(dialog) {}

  void draw_stages();

  /// They stand under the stages, and do not scroll with them.
  void draw_buttons();

 private:
  Editor& editor_;
  FileDialog& dialog_;
  StageId added_ = 0;  // To be scrolled into view.
};

/// Fusing and the block shape, under the chain and the Lab.
void draw_launch_controls(Editor& editor, bool blocks_act);

/// A stage's variant, with its idea.
void draw_variant_picker(Stage& stage, std::size_t place, const Plan& plan);

void draw_export_progress(const Progress& progress, float width);

class OutputPanel {
 public:
  OutputPanel(Session& session, Editor& editor, OutputSettings& settings, Exporter& exporter,
              FileDialog& dialog, std::optional<Gpu> gpu)
      : session_(session),
        editor_(editor),
        settings_(settings),
        exporter_(exporter),
        dialog_(dialog),
        estimate_(std::move(gpu)) {}

  void draw();

 private:
  void draw_size();
  void draw_format();
  void draw_limits(const OutputFormat& format);
  void draw_export();
  void draw_virtual_camera();

  Session& session_;
  Editor& editor_;
  OutputSettings& settings_;
  Exporter& exporter_;
  FileDialog& dialog_;
  SizeEstimate estimate_;
};

class TimingPanel {
 public:
  TimingPanel(Session& session, const Display& display) : session_(session), display_(display) {}

  void draw(const Box& box, bool& unfolded);
  static float height(bool unfolded) { return em(unfolded ? 8.6F : 2.25F); }

 private:
  void draw_summary();
  void draw_details();
  void draw_decoder();
  void draw_rates();

  Session& session_;
  const Display& display_;
  double rate_ = 0;
  double counted_at_ = 0;
  int counted_frames_ = 0;
};

/// Recent messages, what is opening, and a camera's trouble, over the picture.
void draw_notices(const Session& session, const std::string& opening, const Box& canvas);

}  // namespace halotone::ui
