#pragma once

#include <functional>
#include <memory>

#include "app/media/frame.hpp"
#include "app/media/write/formats.hpp"

namespace halotone {

/// Where filtered frames go. All are of one size. Destroying a sink before `finish` abandons it.
class Sink {
 public:
  virtual ~Sink() = default;

  /// The format that it takes, given the first result's size and the latest one's palette, which may be
  /// empty. This is asked on another thread, and may outlive the sink.
  using Wish = std::function<FrameFormat(Size, const Palette&)>;
  [[nodiscard]] virtual Wish wish() const = 0;

  /// If not, it must be given opaque pictures.
  [[nodiscard]] virtual bool takes_alpha() const { return false; }

  virtual void write(const OutputFrame& frame) = 0;
  virtual void finish() = 0;

  /// Whether whoever read the output has gone, which ends it and is no failure.
  [[nodiscard]] virtual bool closed() const { return false; }

  /// What it has written. A format may leave frames out, or repeat them.
  [[nodiscard]] virtual int frames() const { return 0; }
  [[nodiscard]] virtual std::int64_t bytes() const = 0;
};

class AudioTrack;
using OpenAudioTrack = std::unique_ptr<AudioTrack> (*)();

/// Throws at once if the output cannot be made, or would replace an input or a file that should stay.
/// `microphone` is called if the options ask for one.
std::unique_ptr<Sink> open_file_sink(const OutputOptions& options, OpenAudioTrack microphone = nullptr);

}  // namespace halotone
