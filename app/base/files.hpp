#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace halotone {

using Path = std::filesystem::path;

/// The most that a look, a settings file or a palette that is not an image may hold.
inline constexpr std::size_t kMaxTextBytes = 1 << 20;

/// ".mp4" for "A.MP4".
std::string extension_of(const Path& path);

/// "12.3 kB", in powers of 1,000 as file managers count.
std::string size_text(std::int64_t bytes);

/// Throws, with the cause, unless `path` is an ordinary file that can be read and is not empty. It is
/// then an input, which no output replaces.
void require_readable(const Path& path);

/// The bytes of a file of at most kMaxTextBytes.
std::string read_small_file(const Path& path);

/// UTF-8 text without its byte-order mark. Throws for bytes that are no such text.
std::string_view as_text(std::string_view bytes);

/// Throws, with the mend, unless a file can be made at `path` without harming one that should stay. An input
/// always stays.
void require_safe_output(const Path& path, bool overwrite);

/// Throws, with that errno as the cause.
[[noreturn]] void cannot_write(const Path& path, int error);

/// A name beside `path` for a file on its way to becoming it. It does not pass for the finished file.
Path partial_path(const Path& path);

/// Moves a finished file into place. Without `overwrite`, a file that has appeared there meanwhile stays.
void publish(const Path& finished, const Path& path, bool overwrite);

/// Readers see the old file or the new one, never a part.
void write_atomically(const Path& path, std::string_view bytes);

// These two alone may replace a file that the run has read, so they are not for outputs.

/// Saves what is there to be read and saved again: the settings, or a look or a palette that the user edits.
void save_document(const Path& path, std::string_view bytes);

/// Moves a finished file over one that this run has made.
void replace_own_file(const Path& finished, const Path& path);

}  // namespace halotone
