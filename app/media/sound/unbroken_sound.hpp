#pragma once

#include "app/media/sound/sound_decoder.hpp"

namespace halotone {

/// A decoder's samples as one run on the clip's clock: a gap is silence, and what overlaps is left out.
class UnbrokenSound {
 public:
  /// The rate and the channels are those that the decoder gives.
  UnbrokenSound(SoundDecoder& decoder, int rate, int channels)
      : decoder_(decoder), rate_(rate), channels_(channels) {}

  /// The next few, and of silence at most a second. Nothing at the end.
  std::optional<std::vector<float>> read();
  /// `place` counts one channel's samples.
  void seek(long place);

 private:
  SoundDecoder& decoder_;
  int rate_, channels_;
  long reached_ = 0;
  std::optional<SoundDecoder::Chunk> next_;  // It lies beyond a gap.
};

}  // namespace halotone
