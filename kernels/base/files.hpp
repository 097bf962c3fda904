// Reading the small files that chains name, and finding the user's own.

#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace halotone {

using Path = std::filesystem::path;

/// The most that a look, a settings file or a palette that is not an image may hold.
inline constexpr std::size_t kMaxTextBytes = 1 << 20;

/// ".mp4" for "A.MP4".
std::string extension_of(const Path& path);

/// Throws, with the cause, unless `path` is an ordinary file that can be read and is not empty. The host
/// hears of it, so that no output replaces it.
void require_readable(const Path& path);

/// The bytes of a file. Throws for one of more than `most`.
std::string read_small_file(const Path& path, std::size_t most = kMaxTextBytes);

/// UTF-8 text without its byte-order mark. Throws for bytes that are no such text.
std::string_view as_text(std::string_view bytes);

Path home_folder();

/// XDG_CONFIG_HOME, or its default.
Path config_home();

/// It may not exist yet.
inline Path config_folder() { return config_home() / "halotone"; }

}  // namespace halotone
