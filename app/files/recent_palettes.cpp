#include "app/files/recent_palettes.hpp"

#include <algorithm>
#include <utility>

#include "app/base/folders.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

constexpr std::size_t kMostRecentPalettes = 8;

/// A line a palette: its colours, a tab, and its file's path if it has one.
Path recent_palettes_path() { return config_folder() / "recent-palettes.txt"; }

bool same_entry(const NamedPalette& a, const NamedPalette& b) {
  return a.name == b.name && (!a.name.empty() || a.colors == b.colors);
}

}  // namespace

RecentPalettes RecentPalettes::load() {
  RecentPalettes recent;
  std::string text;
  try {
    text = read_small_file(recent_palettes_path());
  } catch (const Error&) {
    return recent;
  }
  std::vector<std::string_view> lines = split(text, "\r\n");
  std::ranges::reverse(lines);
  for (const std::string_view line : lines) {
    const std::size_t tab = std::min(line.find('\t'), line.size());
    NamedPalette palette{std::string(line.substr(std::min(tab + 1, line.size())))};
    for (const std::string_view word : split(line.substr(0, tab), "-")) {
      if (const auto color = parse_color(word)) palette.colors.push_back(*color);
    }
    if (palette.colors.size() <= kMaxColors) recent.add(palette);
  }
  recent.used_ = 0;
  return recent;
}

void RecentPalettes::save() const {
  if (used_ == 0) return;
  RecentPalettes merged = load();
  for (const NamedPalette& palette : edited_) merged.remove(palette);
  for (std::size_t place = used_; place-- > 0;) merged.add(palettes_[place]);
  std::filesystem::create_directories(config_folder());
  save_document(recent_palettes_path(), join(merged.palettes_, "", [](const NamedPalette& palette) {
                  return join(palette.colors, "-", color_text) + "\t" + palette.name + "\n";
                }));
}

void RecentPalettes::remove(const NamedPalette& palette) {
  const auto found =
      std::ranges::find_if(palettes_, [&](const NamedPalette& entry) { return same_entry(entry, palette); });
  if (found == palettes_.end()) return;
  if (std::cmp_less(found - palettes_.begin(), used_)) {
    --used_;
  } else {
    edited_.push_back(*found);
  }
  palettes_.erase(found);
}

void RecentPalettes::add(const NamedPalette& palette) {
  if (palette.colors.empty() || !(palette.name.empty() || Path(palette.name).is_absolute())) return;
  remove(palette);
  palettes_.insert(palettes_.begin(), palette);
  if (palettes_.size() > kMostRecentPalettes) palettes_.pop_back();
  used_ = std::min(used_ + 1, palettes_.size());
}

void RecentPalettes::add_edit(const NamedPalette& before, const NamedPalette& after) {
  if (before.name.empty()) remove(before);
  add(after);
}

bool RecentPalettes::has(const NamedPalette& palette) const {
  return std::ranges::any_of(palettes_,
                             [&](const NamedPalette& entry) { return same_entry(entry, palette); });
}

}  // namespace halotone
