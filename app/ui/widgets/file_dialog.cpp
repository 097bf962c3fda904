#include "app/ui/widgets/file_dialog.hpp"

#include <algorithm>
#include <utility>

#include "app/base/folders.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/base/text.hpp"

namespace halotone::ui {

namespace fs = std::filesystem;

void FileDialog::ask_to_open(std::string title, Use use) {
  title_ = std::move(title);
  use_ = std::move(use);
  saving_ = false;
  name_.clear();
  replacing_.clear();
  enter(folder_);
}

void FileDialog::ask_to_save(std::string title, const Path& suggestion, Use use) {
  if (suggestion.has_parent_path()) folder_ = suggestion.parent_path();
  ask_to_open(std::move(title), std::move(use));
  saving_ = true;
  suggested_name_ = suggestion.filename();
  name_ = suggested_name_.string();
}

void FileDialog::enter(const Path& folder) {
  std::error_code error;
  folder_ = fs::weakly_canonical(fs::absolute(folder, error), error);
  entries_ = {"../"};
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::error_code unreadable;
    if (!name.starts_with('.')) entries_.push_back(entry->is_directory(unreadable) ? name + "/" : name);
  }
  std::sort(entries_.begin() + 1, entries_.end(), [](const std::string& a, const std::string& b) {
    return std::pair(!a.ends_with('/'), lower_case(a)) < std::pair(!b.ends_with('/'), lower_case(b));
  });
  problem_ = error ? "This folder cannot be read: " + error.message() + "." : "";
  focus_name_ = true;
}

void FileDialog::accept() {
  Path path = name_.starts_with("~/") ? home_folder() / name_.substr(2) : folder_ / name_;
  std::error_code missing;
  const bool is_folder = fs::is_directory(path, missing);
  if (saving_ && !is_folder && path.has_filename() && !path.has_extension())
    path += suggested_name_.extension();
  if (is_folder) {
    name_ = saving_ ? suggested_name_.string() : "";
    enter(path);
  } else if (saving_ && fs::exists(path, missing) && std::exchange(replacing_, path) != path) {
    problem_ = "That file exists. Save again to replace it.";
  } else {
    try {
      use_(path);
      dismiss();
    } catch (const std::exception& error) {
      problem_ = sentence(error.what());
    }
  }
  focus_name_ = true;
}

void FileDialog::draw_entries() {
  std::string picked;
  ImGui::BeginChild("entries", {0, std::min(em(18), ImGui::GetIO().DisplaySize.y - em(12))});
  ImGuiListClipper visible;
  visible.Begin(static_cast<int>(entries_.size()));
  while (visible.Step()) {
    for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
      const char* help =
          entries_[i].ends_with('/') ? "Go into this folder." : "Click to choose, and again to use it.";
      if (choice(entries_[i], entries_[i] == name_, help)) picked = entries_[i];
    }
  }
  ImGui::EndChild();
  if (picked.ends_with('/')) {
    enter(folder_ / picked);
  } else if (!picked.empty() && std::exchange(name_, picked) == picked) {
    accept();
  }
}

void FileDialog::draw() {
  if (!begin_modal("file dialog", showing(), em(34))) return;
  draw_contents();
  end_modal(showing());
}

void FileDialog::draw_contents() {
  const Group group("dialog");
  text(title_);
  paragraph(folder_.string());
  describe("folder", folder_.string(), "The folder on show. Type a whole path to go elsewhere.");
  ImGui::Separator();
  draw_entries();
  ImGui::Separator();
  if (std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(row_width() - em(10.75F));
  const bool entered = text_input("##name", name_, "Name or path",
                                  "A name in this folder, or a whole path. Enter accepts it.");
  ImGui::SameLine();
  if (button("Cancel", "Close, and do nothing (Esc).", em(5))) dismiss();
  ImGui::SameLine();
  if ((toggle(saving_ ? "Save" : "Open", true, "Use this file.", em(5)) || entered) && showing()) accept();
  if (problem_.empty()) return;
  paragraph(problem_, theme::kWarning);
  describe("problem", problem_, "Why that name was not used.");
}

}  // namespace halotone::ui
