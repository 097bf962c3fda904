#pragma once

#include "app/media/read/video/clip_facts.hpp"
#include "app/media/read/video/track_decoder.hpp"

namespace halotone {

/// Makes a track's decoded pictures into frames, with all that the container and the codec say of them.
class ClipPictures {
 public:
  ClipPictures(const VideoPackets& packets, const ClipFacts& facts, const std::string& name, Memory memory);

  /// The first picture decides whether the clip has alpha.
  Frame frame_from(TimedPicture decoded);

  /// Converts the frame, if it is of an animation with a colour profile.
  Frame in_srgb(Frame frame);

  /// Gives an interlaced frame its neighbours, where they are of its kind. Either may be null.
  static Frame between(const Frame* previous, Frame frame, const Frame* next);

  /// The frame, with a gray one of its size as its alpha.
  static Frame with_alpha(Frame frame, const Frame& alpha);

 private:
  [[nodiscard]] FieldOrder fields_of(const AVFrame& picture) const;

  const VideoPackets& packets_;
  const ClipFacts& facts_;
  int peak_nits_;  // Only some frames may carry it.
  std::optional<bool> opaque_;
  FrameWrapper wrapper_;
  ToSrgb to_srgb_;
};

}  // namespace halotone
