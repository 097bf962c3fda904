#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "kernels/image/frame.hpp"

namespace halotone {

/// The microphone's levels, for as long as this lives. It opens in the background, and any trouble is logged.
class Listener {
 public:
  Listener() : thread_([this](const std::stop_token& stop) { listen(stop); }) {}

  [[nodiscard]] SoundLevels latest() const;
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  void listen(const std::stop_token& stop);

  mutable std::mutex mutex_;
  SoundLevels levels_;
  std::atomic<bool> failed_ = false;
  std::jthread thread_;
};

}  // namespace halotone
