#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/media/sound/sound_decoder.hpp"
#include "kernels/image/frame.hpp"

namespace halotone {

/// A clip's sound as levels. They are measured in the background, always from its start, so that those of a
/// moment are the same however it is reached.
class ClipLevels {
 public:
  /// Null for a clip with no sound. Throws if it cannot be read.
  static std::unique_ptr<ClipLevels> open(const Path& clip);
  explicit ClipLevels(std::unique_ptr<SoundDecoder> decoder);

  /// Nothing if measuring has not come that far within `patience` seconds.
  std::optional<SoundLevels> at(double time, double patience);
  /// The largest amplitude in each of `count` equal parts, as far as it is known yet.
  std::vector<float> waveform(double start, double end, int count);

 private:
  struct Step {
    SoundLevels levels;
    float amplitude;
  };

  void measure(SoundDecoder& decoder, const std::stop_token& stop);
  void want(std::size_t steps);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Step> steps_;
  std::size_t wanted_ = 0;  // A pipe is read no further ahead than is needed.
  bool ended_ = false;
  std::jthread thread_;
};

}  // namespace halotone
