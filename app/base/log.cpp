#include "app/base/log.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <set>

#include "kernels/base/clock.hpp"

namespace halotone::log {
namespace {

constexpr std::size_t kKept = 4;

std::mutex mutex;
std::vector<Message> kept;
int no_repeats = 0;
std::set<std::string> said;

}  // namespace

void write(Level level, std::string_view text) {
  constexpr std::array kPrefixes{"", "warning: ", "error: "};
  const std::scoped_lock lock(mutex);
  if (no_repeats > 0 && level != Level::Error && !said.emplace(text).second) return;
  // In one write, so that lines never mix. Nobody may be reading, which is no failure.
  const std::string line = fmt::format("halotone: {}{}\n", kPrefixes[static_cast<int>(level)], text);
  std::fwrite(line.data(), 1, line.size(), stderr);
  if (kept.size() == kKept) kept.erase(kept.begin());
  kept.push_back({level, std::string(text), now()});
}

void note_once(std::string_view text) {
  static std::mutex given_mutex;
  static std::set<std::string> given;
  const std::scoped_lock lock(given_mutex);
  if (given.emplace(text).second) note(text);
}

NoRepeats::NoRepeats() {
  const std::scoped_lock lock(mutex);
  ++no_repeats;
}

NoRepeats::~NoRepeats() {
  const std::scoped_lock lock(mutex);
  --no_repeats;
}

std::vector<Message> latest() {
  const std::scoped_lock lock(mutex);
  return kept;
}

}  // namespace halotone::log
