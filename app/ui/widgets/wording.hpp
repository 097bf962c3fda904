#pragma once

// Messages and times, as the window writes them.

#include <string>

namespace halotone::ui {

/// A message as the log has it, with its first letter raised.
std::string sentence(std::string words);

/// "1:05.3"
std::string clock_text(double seconds, int decimals);

/// "812 µs" or "2.31 ms"
std::string duration_text(double microseconds);

}  // namespace halotone::ui
