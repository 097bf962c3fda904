#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Messages for the user. They go to standard error, and the viewer shows the latest. Safe on any thread.
namespace halotone::log {

enum class Level : std::uint8_t { Note, Warning, Error };

struct Message {
  Level level;
  std::string text;
  double time;  ///< On the clock of `now()`.
};

void write(Level level, std::string_view text);
inline void note(std::string_view text) { write(Level::Note, text); }
inline void warning(std::string_view text) { write(Level::Warning, text); }
inline void error(std::string_view text) { write(Level::Error, text); }

/// For what may come up again and again, as when the viewer reads a file each time that it is saved.
void note_once(std::string_view text);

/// While one lives, no note or warning is given twice: for work that is done several times over.
class NoRepeats {
 public:
  NoRepeats();
  ~NoRepeats();
  NoRepeats(const NoRepeats&) = delete;
  NoRepeats& operator=(const NoRepeats&) = delete;
};

/// The last few, oldest first.
std::vector<Message> latest();

}  // namespace halotone::log
