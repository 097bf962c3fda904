#pragma once

#include "app/base/worker.hpp"
#include "app/bench/study.hpp"
#include "app/bench/variant_source.hpp"
#include "app/ui/lab/kernel_panel.hpp"
#include "interop/gl/display.hpp"
#include "interop/gl/painter.hpp"

namespace halotone::ui {

/// A kernel's text, with the lines that matter marked.
class SourceView {
 public:
  /// It scrolls to the source's start whenever `name` changes.
  void draw(const std::string& name, const VariantSource& source, Color mark);

 private:
  std::string shown_;
};

class LabPanel {
 public:
  LabPanel(Session& session, Editor& editor, const Display& display, FileDialog& dialog)
      : session_(session),
        editor_(editor),
        display_(display),
        dialog_(dialog),
        kernels_(session, editor, dialog, {display.gpu(), display.why()}) {}

  KernelPanel& kernels() { return kernels_; }

  /// The tab.
  void draw();

  /// What stands beside the picture: what became of the user's kernels and, `on_tab`, a variant's source.
  /// Returns the room that is left.
  Box draw_beside(Box room, bool on_tab);

  /// `placement` is the result's, in the framebuffer's pixels.
  void draw_over(const Placement& placement, float pixel_ratio);

 private:
  Stage& studied() { return *find_stage(editor_.chain, studied_); }

  /// How the stage runs when it runs alone. Its stage is `resolved`, which this sets.
  [[nodiscard]] Launch launch_of(const Stage& stage, Stage& resolved) const;
  [[nodiscard]] const Variant* variant_in_use(const Stage& stage) const;

  void draw_stage_picker();
  void draw_study_buttons();
  void start(Study::Kind kind);
  void draw_results(const Study& study);
  void draw_source(const Stage& stage);
  void draw_explanation(const Stage& stage);

  Session& session_;
  Editor& editor_;
  const Display& display_;
  FileDialog& dialog_;
  KernelPanel kernels_;
  StageId studied_ = 0;
  StageId measured_ = 0;                     // The stage that `study_` is of.
  std::shared_ptr<const UserKernel> raced_;  // The version of the user's kernel that it is of.
  std::optional<Study> study_;
  bool shows_source_ = false;
  SourceView source_view_;
  Worker<Study> worker_;
};

/// The Lab's drawings. Each returns the trial that was clicked, if any.
const Trial* draw_variant_bars(const Study& study, std::string_view in_use);
const Trial* draw_block_map(const Study& study, Block in_use);
void draw_radius_plot(const Study& study);
void draw_why(const Trial& trial);

/// Block, tile and halo to one scale, at a pixel to a thread.
void draw_tile_diagram(const Footprint& footprint, Block block, const Box& box);

/// A warp's threads, each joined to the bank that it uses.
void draw_bank_diagram(const SharedAccess& access, const Box& box);

}  // namespace halotone::ui
