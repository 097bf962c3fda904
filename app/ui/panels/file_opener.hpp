#pragma once

#include <deque>
#include <functional>
#include <future>

#include "app/editing/look_picker.hpp"
#include "app/ui/widgets/file_dialog.hpp"

namespace halotone::ui {

/// Opens another source with the options in use, less those that were for the old one alone.
void switch_source(Session& session, const std::string& name, const std::string& camera_mode = {});

/// Opens a look, a palette or a source, told by its content.
class FileOpener {
 public:
  FileOpener(Session& session, Editor& editor, LookPicker& looks, FileDialog& dialog)
      : session_(session), editor_(editor), looks_(looks), dialog_(dialog) {}

  /// Throws for a file that cannot be read, or a bad look or palette. Pictures and clips open in the
  /// background, and their failures are logged.
  void open(const Path& path, bool prefer_palette = false);

  /// The same, but a picture or a clip becomes the background, at once.
  void open_as_background(const Path& path);

  /// Shows the file dialog.
  void ask();

  /// Acts on the pictures that have been looked at. Call it between the editor's `begin` and `commit`.
  void poll();

  /// The name of what is on its way, or empty.
  [[nodiscard]] std::string opening() const;

  /// What takes a .cu file.
  std::function<void(const Path&)> open_kernel;

 private:
  /// Only its pixels tell whether a picture is a palette.
  struct Picture {
    Path path;
    std::future<std::optional<NamedPalette>> palette;
  };

  Session& session_;
  Editor& editor_;
  LookPicker& looks_;
  FileDialog& dialog_;
  std::deque<Picture> pictures_;
};

}  // namespace halotone::ui
