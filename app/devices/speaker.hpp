#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "app/base/files.hpp"

namespace halotone {

/// Plays a clip's sound in step with its picture, on a thread of its own.
class Speaker {
 public:
  explicit Speaker(const Path& clip)
      : thread_([this, clip](const std::stop_token& stop) { run(clip, stop); }) {}

  /// `epoch` is when the clip's time zero shows, on the clock of `now()`. Nothing is silence.
  void follow(std::optional<double> epoch, double volume);
  /// Why it plays nothing, once that is known. Otherwise empty.
  [[nodiscard]] std::string why_silent() const;

 private:
  void run(const Path& clip, const std::stop_token& stop);
  void play(const Path& clip, const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::optional<double> epoch_;
  double volume_ = 0;
  std::string why_silent_;
  std::jthread thread_;
};

}  // namespace halotone
