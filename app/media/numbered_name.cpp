#include "app/media/numbered_name.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/base/text.hpp"

namespace halotone {

std::string NumberedName::with(int number) const {
  return fmt::format("{}{:0{}}{}", before, number, std::max<std::size_t>(digits, 1), after);
}

std::optional<int> NumberedName::number_in(std::string_view name) const {
  if (name.size() <= before.size() + after.size()) return std::nullopt;
  const auto number =
      parse_number<int>(name.substr(before.size(), name.size() - before.size() - after.size()));
  return number && *number >= 0 && with(*number) == name ? number : std::nullopt;
}

std::optional<NumberedName> numbered_name(const Path& path) {
  constexpr std::size_t kMostDigits = 20;
  const std::string name = path.filename().string();
  for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789", at + 1);
    if (end == std::string::npos || name[end] != 'd') continue;
    // Neither "my%20dog" nor "50%done" is numbered.
    const bool before_letter =
        end + 1 < name.size() &&
        (static_cast<unsigned char>(name[end + 1]) >= 0x80 ||
         lower_case(name.substr(end + 1, 1)).find_first_of("abcdefghijklmnopqrstuvwxyz") == 0);
    if (end == at + 1 ? before_letter : name[at + 1] != '0' || end == at + 2) continue;
    const std::size_t digits =
        parse_number<std::size_t>(std::string_view(name).substr(at + 1, end - at - 1)).value_or(0);
    return NumberedName{name.substr(0, at), std::min(digits, kMostDigits), name.substr(end + 1)};
  }
  return std::nullopt;
}

bool is_sequence(const Path& path) {
  std::error_code ignored;
  return numbered_name(path) && !std::filesystem::exists(path, ignored);
}

namespace {

std::vector<Path> files_beside(const Path& path) {
  std::vector<Path> files;
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), missing))
    files.push_back(path.parent_path() / entry.path().filename());
  return files;
}

std::map<int, Path> by_number(const std::vector<Path>& files, const NumberedName& pattern) {
  std::map<int, Path> numbered;
  for (const Path& file : files) {
    if (const auto number = pattern.number_in(file.filename().string())) numbered[*number] = file;
  }
  return numbered;
}

}  // namespace

std::map<int, Path> numbered_files(const Path& path) {
  const std::optional<NumberedName> pattern = numbered_name(path);
  return pattern ? by_number(files_beside(path), *pattern) : std::map<int, Path>();
}

std::map<int, Path> sequence_files(const Path& path) {
  constexpr std::size_t kWidest = 10;
  std::optional<NumberedName> pattern = numbered_name(path);
  if (!pattern) return {};
  const std::vector<Path> files = files_beside(path);
  const std::map<int, Path> as_typed = by_number(files, *pattern);
  std::map<int, Path> best = as_typed;
  for (pattern->digits = 1; pattern->digits <= kWidest; ++pattern->digits) {
    std::map<int, Path> found = by_number(files, *pattern);
    if (found.size() > best.size() && std::ranges::includes(found, as_typed)) best = std::move(found);
  }
  return best;
}

}  // namespace halotone
