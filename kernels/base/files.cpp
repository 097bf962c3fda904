#include "kernels/base/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "kernels/base/error.hpp"
#include "kernels/base/host.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

namespace fs = std::filesystem;

Path path_from_environment(const char* name, const Path& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && Path(value).is_absolute() ? Path(value) : otherwise;
}

}  // namespace

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

void require_readable(const Path& path) {
  const std::string name = path.string();
  if (access(path.c_str(), R_OK) != 0) {
    if (name.find("://") != std::string::npos) {
      throw Error(
          fmt::format("'{}' is a URL, and halotone opens no network. Pipe a stream in: ffmpeg -i URL -c copy "
                      "-f matroska - | halotone -",
                      name));
    }
    throw Error(
        fmt::format("cannot read '{}': {}. Check its name and permissions.", name, std::strerror(errno)));
  }
  if (!fs::is_regular_file(path)) {
    throw Error(fmt::format("'{}' is {}. Name a file.", name,
                            fs::is_directory(path) ? "a folder" : "not an ordinary file"));
  }
  if (fs::file_size(path) == 0) throw Error(fmt::format("'{}' is empty. Copy or save it again.", name));
  host.reads(path);
}

std::string read_small_file(const Path& path, std::size_t most) {
  require_readable(path);
  const std::size_t size = fs::file_size(path);
  if (size > most) {
    throw Error(fmt::format("'{}' is too large: the limit is {} MiB. Check that it is the right file.",
                            path.string(), most >> 20));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error(fmt::format("cannot read '{}': {}.", path.string(), std::strerror(errno)));
  }
  return bytes;
}

std::string_view as_text(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.find('\0') != std::string_view::npos) {
    throw Error("it is binary, damaged or UTF-16. If it is text, save it as UTF-8.");
  }
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

Path config_home() { return path_from_environment("XDG_CONFIG_HOME", home_folder() / ".config"); }

Path home_folder() { return path_from_environment("HOME", fs::current_path()); }

}  // namespace halotone
