#include "app/base/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <fstream>

#include "app/base/file_descriptor.hpp"
#include "app/base/inputs.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

namespace fs = std::filesystem;

/// What is there to be replaced: a link itself, and not what it leads to.
fs::file_status status_for_writing(const Path& path) {
  std::error_code failure;
  const fs::file_status status = fs::symlink_status(path, failure);
  if (!fs::status_known(status)) cannot_write(path, failure.value());
  return status;
}

}  // namespace

void cannot_write(const Path& path, int error) {
  throw Error(fmt::format("cannot write '{}': {}. Choose {}.", path.string(), std::strerror(error),
                          error == ENAMETOOLONG ? "a shorter name" : "another place"));
}

std::string size_text(std::int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} bytes", bytes);
  double size = static_cast<double>(bytes) / 1000;
  std::string_view prefixes = "kMGT";
  for (; size >= 999.95 && prefixes.size() > 1; size /= 1000) prefixes.remove_prefix(1);
  return fmt::format("{:.1f} {}B", size, prefixes.front());
}

std::int64_t parse_bytes(std::string_view text) {
  std::string word = lower_case(trim(text));
  if (word.ends_with('b')) word.pop_back();
  const std::size_t prefix =
      word.empty() ? std::string_view::npos : std::string_view("kmg").find(word.back());
  if (prefix != std::string_view::npos) word.pop_back();
  const double bytes =
      parse_number<double>(trim(word)).value_or(0) * std::pow(1000, static_cast<double>(prefix + 1));
  if (bytes >= 1 && bytes <= 1e15) return std::llround(bytes);
  throw UsageError(fmt::format("the largest size cannot be '{}'. It takes bytes, such as 500k, 8M or 1.5G.",
                               excerpt(text)));
}

void require_safe_output(const Path& path, bool overwrite) {
  require_not_input(path);
  if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0) {
    if (errno != ENOENT) cannot_write(path, errno);
    throw Error(fmt::format("cannot write '{}': its folder does not exist. Make it first.", path.string()));
  }
  if (!fs::exists(status_for_writing(path))) return;
  if (std::error_code dangling; !fs::is_regular_file(path, dangling))
    throw Error(fmt::format("'{}' exists and is not an ordinary file. Choose another name.", path.string()));
  if (!overwrite)
    throw Error(fmt::format("'{}' exists. Choose another name, or add --overwrite.", path.string()));
}

Path partial_path(const Path& path) {
  constexpr std::size_t kLongestName = 200;  // Leaves room for the ending within a file system's 255 bytes.
  static std::atomic<unsigned> count = 0;    // Two threads may be writing to one name.
  return path.parent_path() /
         fmt::format("{}.{}-{}.part", path.filename().string().substr(0, kLongestName), getpid(), ++count);
}

void publish(const Path& finished, const Path& path, bool overwrite) {
  require_not_input(path);
  if (fs::exists(status_for_writing(path)) && !overwrite) {
    throw Error(fmt::format("'{}' appeared meanwhile, and was kept. Choose another name, or add --overwrite.",
                            path.string()));
  }
  replace_own_file(finished, path);
}

void replace_own_file(const Path& finished, const Path& path) {
  // Without this, a power cut could leave the new name on an empty file, with the old contents gone.
  if (fs::exists(status_for_writing(path)) && fsync(FileDescriptor::for_reading(finished).get()) != 0)
    cannot_write(path, errno);
  if (std::rename(finished.c_str(), path.c_str()) != 0) cannot_write(path, errno);
}

void write_atomically(const Path& path, std::string_view bytes) {
  require_not_input(path);
  save_document(path, bytes);
}

void save_document(const Path& path, std::string_view bytes) {
  // A link or a device such as /dev/stdout is written through, since renaming would replace it.
  const fs::file_status status = status_for_writing(path);
  const bool direct = fs::exists(status) && !fs::is_regular_file(status);
  const Path first = direct ? path : partial_path(path);
  std::ofstream file(first, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) {
    const int error = errno;
    if (!direct) std::remove(first.c_str());
    cannot_write(path, error);
  }
  if (!direct) replace_own_file(first, path);
}

}  // namespace halotone
