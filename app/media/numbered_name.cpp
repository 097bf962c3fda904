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

std::map<int, Path> numbered_files(const Path& path) {
  namespace fs = std::filesystem;
  std::map<int, Path> files;
  const std::optional<NumberedName> pattern = numbered_name(path);
  if (!pattern) return files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(path).parent_path(), missing)) {
    const Path name = entry.path().filename();
    if (const auto number = pattern->number_in(name.string())) files[*number] = path.parent_path() / name;
  }
  return files;
}

}  // namespace halotone
