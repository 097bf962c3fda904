#pragma once

#include <string>
#include <string_view>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {

/// What people and spreadsheets put between a palette's numbers.
inline constexpr std::string_view kPaletteSeparators = " \t,;\"'";

/// The trimmed lines of a text that are not blank. Lines may end in LF, CRLF or CR.
class PaletteLines {
 public:
  explicit PaletteLines(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
      const std::string_view line = trim(rest_.substr(0, end));
      rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
      ++number_;
      if (!line.empty()) return line;
    }
    return {};
  }

  /// Throws, naming the line last read.
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error("line " + std::to_string(number_) + ": " + cause);
  }

 private:
  std::string_view rest_;
  int number_ = 0;
};

}  // namespace halotone
