#include "app/base/folders.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <fstream>
#include <mutex>
#include <set>

#include "kernels/base/text.hpp"

namespace halotone {

namespace fs = std::filesystem;

Path user_folder(std::string_view folder) {
  const std::string key = fmt::format("xdg_{}_dir=\"", lower_case(folder));
  std::ifstream file(config_home() / "user-dirs.dirs");
  for (std::string line; std::getline(file, line);) {
    if (!lower_case(line).starts_with(key)) continue;
    const std::string value = line.substr(key.size(), line.rfind('"') - key.size());
    return value.starts_with("$HOME") ? Path(home_folder().string() + value.substr(5)) : Path(value);
  }
  return home_folder() / folder;
}

Path dated_path(std::string_view folder, std::string_view extension) {
  const Path parent = user_folder(folder);
  std::error_code error;
  fs::create_directories(parent, error);
  if (error) cannot_write(parent, error.value());
  const std::time_t time = std::time(nullptr);
  std::tm local{};
  const std::string stem = fmt::format("halotone-{:%Y-%m-%d-%H%M%S}", *localtime_r(&time, &local));
  // A file appears only some time after it is named, so the folder alone cannot tell which names are free.
  static std::mutex mutex;
  static std::set<Path> given;
  const std::scoped_lock lock(mutex);
  Path path = parent / fmt::format("{}{}", stem, extension);
  for (int number = 2; fs::exists(fs::symlink_status(path, error)) || !given.insert(path).second; ++number)
    path = parent / fmt::format("{}-{}{}", stem, number, extension);
  return path;
}

}  // namespace halotone
