#pragma once

#include <map>
#include <optional>
#include <vector>

#include "app/base/files.hpp"

namespace halotone {

/// A name split at its "%04d", or at a "%d" that no letter follows.
struct NumberedName {
  std::string before;
  std::size_t digits = 0;
  std::string after;

  [[nodiscard]] std::string with(int number) const;

  /// The number, zero or more, that gives that name.
  [[nodiscard]] std::optional<int> number_in(std::string_view name) const;
};

std::optional<NumberedName> numbered_name(const Path& path);

/// Whether a source's name stands for numbered files. A file of that very name wins.
bool is_sequence(const Path& path);

/// The files that a numbered name stands for, by their numbers. None if it is no such name.
std::map<int, Path> numbered_files(const Path& path);

/// The same for a source, whose width may be mistyped: "f%d.png" is all of f01.png to f12.png, and not the
/// last three.
std::map<int, Path> sequence_files(const Path& path);

}  // namespace halotone
