#pragma once

#include <optional>
#include <utility>

#include "app/editing/editor.hpp"
#include "app/editing/kernel_watcher.hpp"
#include "app/ui/widgets/file_dialog.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace halotone::ui {

/// The user's own kernels in the window: asking before one runs, and saying what became of each version.
class KernelPanel {
 public:
  KernelPanel(Session& session, Editor& editor, FileDialog& dialog, const GpuSearch& search)
      : session_(session),
        editor_(editor),
        dialog_(dialog),
        no_gpu_(search.why_not),
        watcher_(session, kernel_builder(search.gpu)) {}

  /// Call it before the editor's `begin`.
  void poll();

  /// Puts a file that the user has picked in the chain, which is leave to run it.
  void open(const Path& file);

  /// The stage that was last given a file, once.
  std::optional<StageId> take_opened() { return std::exchange(opened_, std::nullopt); }

  /// For starting and opening files. The new one is a rival to `studied`, if that takes one.
  void draw_buttons(const Stage* studied);

  /// A strip along the bottom of `room`, while the chain wants a file. Returns the rest.
  Box draw_status(Box room);

  /// The wrong pixels and the tile grid, over the picture that lies at `picture` and shows inside `clip`.
  void draw_marks(const Box& picture, const Box& clip, bool mirrored);

  /// Null if the stage's file has not been read.
  [[nodiscard]] const KernelReport* report_of(const Stage& stage) {
    return watcher_.file(stage.kernel.path).report.get();
  }

 private:
  void draw_file(const Stage& stage);
  void draw_question(const Stage& stage, bool refused);
  void draw_report(const Stage& stage, const KernelWatcher::File& file);

  Session& session_;
  Editor& editor_;
  FileDialog& dialog_;
  std::string no_gpu_;  // A clause, if there is none.
  KernelWatcher watcher_;
  std::optional<StageId> opened_;
  float status_height_ = 0;  // As it came out last time.
  bool shows_marks_ = true;
  std::shared_ptr<const WrongPixels> marked_;  // What `marks_` holds.
  Texture marks_;
};

}  // namespace halotone::ui
