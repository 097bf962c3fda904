#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/base/files.hpp"

namespace halotone {

/// The sound that a player would play from a clip, on the clip's clock.
class SoundDecoder {
 public:
  struct Chunk {
    double time = 0;             ///< Of its first sample.
    std::vector<float> samples;  ///< With the channels in turn.
  };

  virtual ~SoundDecoder() = default;

  /// Nothing at the end. What does not decode leaves a gap.
  virtual std::optional<Chunk> read() = 0;
  /// Goes to that time, or to before it.
  virtual void seek(double time) = 0;
};

/// Null for a clip with no sound that can be decoded. Throws if it cannot be read.
std::unique_ptr<SoundDecoder> open_sound(const Path& clip, int rate, int channels);

}  // namespace halotone
