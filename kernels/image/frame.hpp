#pragma once

#include <array>
#include <memory>

#include "kernels/image/frame_format.hpp"

namespace halotone {

struct Faces;

/// What a sound is doing at one moment. Each is from 0 in silence to 1.
struct SoundLevels {
  float loudness = 0, bass = 0, treble = 0, beat = 0;
};

struct Plane {
  const std::uint8_t* data = nullptr;
  int pitch = 0;  ///< Bytes from one row to the next: any number that is at least a row's.
};

using Planes = std::array<Plane, 4>;

/// A picture as its source has it: a decoder's frame, a camera's buffer or an Image. Copies share the pixels.
struct Frame {
  FrameFormat format;
  Planes planes{};

  /// A backend waits for what was queued on CUDA's default stream before it reads Memory::Device, since that
  /// is where libav copies NVDEC's pictures.
  Memory memory = Memory::Pageable;

  /// For interlaced video, the planes of the frames on either side, in the same format and memory. Null for
  /// none.
  Planes previous{};
  Planes next{};

  std::shared_ptr<const void>
      owner;  ///< Keeps all those planes alive and unchanged. Null if the caller does.

  double time = 0;      ///< Seconds, on the source's own clock.
  int passed_over = 0;  ///< How many frames before it were not filtered, for what glides by frames.
  SoundLevels sound;    ///< At that time, for the values that follow it.
  /// The faces to cover, where the caller has looked ahead for them. Otherwise the plan finds them itself.
  std::shared_ptr<const Faces> faces;

  Frame() = default;

  template <class Byte>
  Frame(BasicImageView<Byte> image)  // NOLINT(google-explicit-constructor): an Image is one kind of frame.
      : format(image.layout()), planes{{{image.data, image.pitch}}} {}
};

/// The pitch with which halotone allocates that plane. For an Image's format it is the Image's.
int padded_pitch(const FrameFormat& format, int plane);

/// Whether its samples lie where they can be read whole. Those of more than 8 bits need even addresses.
bool has_whole_words(const Frame& frame);

/// The frame itself if it is on the host in whole words, and otherwise a copy that is.
Frame on_host(const Frame& frame);

}  // namespace halotone
