#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "kernels/base/files.hpp"

namespace halotone {

/// "12.3 kB", in powers of 1,000 as file managers count.
std::string size_text(std::int64_t bytes);

/// "8M", "500k" or "1.5 MB", in the same way. Throws for other text.
std::int64_t parse_bytes(std::string_view text);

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
