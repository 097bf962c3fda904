#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/base/files.hpp"
#include "app/ui/widgets/file_pictures.hpp"

namespace halotone::ui {

/// A file picker inside the window, so that the picture and any recording go on behind it.
class FileDialog {
 public:
  /// If it throws, the dialog stays open and shows why.
  using Use = std::function<void(const Path&)>;

  /// `recent` outlives this. It has the folders last used, latest first.
  explicit FileDialog(std::vector<std::string>& recent) : recent_(recent) {}

  void ask_to_open(std::string title, Use use);

  /// Starts in the suggestion's folder, if it has one. A name typed with no extension gets the suggestion's.
  void ask_to_save(std::string title, const Path& suggestion, Use use);

  [[nodiscard]] bool showing() const { return static_cast<bool>(use_); }
  void dismiss() { use_ = nullptr; }
  void draw();

 private:
  void enter(const Path& folder);
  void accept();
  void draw_contents();
  void draw_places(float height);
  void draw_entries(float height);
  void draw_preview(float height);

  std::vector<std::string>& recent_;
  std::vector<std::pair<std::string, Path>> places_;
  FilePictures preview_{1, {400, 400}};
  std::string title_;
  Use use_;
  bool saving_ = false;
  bool focus_name_ = false;
  Path folder_ = ".";
  std::vector<std::string> entries_;  // Folders end in a slash.
  std::string name_;
  Path suggested_name_;
  std::string problem_;
  Path replacing_;  // The user has been told that this exists.
};

}  // namespace halotone::ui
