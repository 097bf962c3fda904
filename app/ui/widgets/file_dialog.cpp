#include "app/ui/widgets/file_dialog.hpp"

#include <algorithm>
#include <utility>

#include "app/base/folders.hpp"
#include "app/files/settings.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "kernels/base/text.hpp"
#include "kernels/looks/looks.hpp"

namespace halotone::ui {

namespace fs = std::filesystem;

void FileDialog::ask_to_open(std::string title, Use use) {
  title_ = std::move(title);
  use_ = std::move(use);
  saving_ = false;
  name_.clear();
  replacing_.clear();
  places_ = {{"Home", home_folder()},
             {"Desktop", user_folder("Desktop")},
             {"Videos", user_folder("Videos")},
             {"Pictures", user_folder("Pictures")},
             {"Downloads", user_folder("Download")},
             {"Downloads", home_folder() / "Downloads"},
             {"My looks", saved_look_file("a").parent_path()},
             {"Computer", "/"}};
  std::error_code missing;
  std::erase_if(places_, [&](const auto& place) { return !fs::is_directory(place.second, missing); });
  places_.erase(std::ranges::unique(places_, {}, &std::pair<std::string, Path>::first).begin(),
                places_.end());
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
      const std::string folder = path.lexically_normal().parent_path().string();
      std::erase(recent_, folder);
      recent_.insert(recent_.begin(), folder);
      recent_.resize(std::min(recent_.size(), Habits::kMostFolders));
    } catch (const std::exception& error) {
      problem_ = sentence(error.what());
    }
  }
  focus_name_ = true;
}

void FileDialog::draw_places(float height) {
  ImGui::BeginChild("places", {em(8), height});
  const auto offer = [&](const std::string& label, const Path& folder) {
    ImGui::PushID(folder.c_str());
    if (choice(fitted(label, em(6.5F)), folder == folder_, folder.string(), label)) enter(folder);
    ImGui::PopID();
  };
  text("Places", theme::kDim);
  for (const auto& [label, folder] : places_) offer(label, folder);
  if (!recent_.empty()) text("Recent", theme::kDim);
  {
    const Group group("recent");
    for (const Path folder : recent_)
      offer(folder.has_filename() ? folder.filename().string() : folder.string(), folder);
  }
  ImGui::EndChild();
}

void FileDialog::draw_preview(float height) {
  preview_.follow(std::ranges::count(entries_, name_) > 0 ? folder_ / name_ : Path());
  const Box box = canvas("preview", {row_width(), height}, "The file that is chosen.",
                         preview_.pictures().empty() ? "" : preview_.facts());
  ImGui::GetWindowDrawList()->AddRectFilled(box.corner, box.far_corner(), ink(theme::kPanel),
                                            ImGui::GetStyle().FrameRounding);
  ImVec2 size;
  if (!preview_.pictures().empty()) {
    const ImVec2 natural = to_vector(preview_.picture_size());
    size = natural * std::max(0.0F, std::min(box.size.x / natural.x, (height - em(4)) / natural.y));
    draw_texture(preview_.pictures().front(), {box.at(0.5F, 0.5F) - size * 0.5F, size});
  }
  draw_text(box.at(0.5F, 0.5F) + ImVec2(0, size.y / 2 + em(0.25F)), preview_.facts(), theme::kDim, {0.5F, 0});
}

void FileDialog::draw_entries(float height) {
  std::string picked;
  ImGui::BeginChild("entries", {0.55F * row_width(), height});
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
  if (!begin_modal("file dialog", showing(), std::min(em(52), ImGui::GetIO().DisplaySize.x - em(2)))) return;
  draw_contents();
  end_modal(showing());
}

void FileDialog::draw_contents() {
  const Group group("dialog");
  text(title_);
  paragraph(folder_.string());
  describe("folder", folder_.string(), "The folder on show. Type a whole path to go elsewhere.");
  ImGui::Separator();
  const float height = std::min(em(21), ImGui::GetIO().DisplaySize.y - em(12));
  draw_places(height);
  ImGui::SameLine();
  draw_entries(height);
  ImGui::SameLine();
  draw_preview(height);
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
