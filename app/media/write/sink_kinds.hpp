#pragma once

#include "app/media/write/sink.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

std::unique_ptr<Sink> open_movie_sink(const OutputOptions& options, OpenAudioTrack microphone);
std::unique_ptr<Sink> open_animation_sink(const OutputOptions& options);
std::unique_ptr<Sink> open_picture_sink(const OutputOptions& options);
std::unique_ptr<Sink> open_sheet_sink(const OutputOptions& options);
std::unique_ptr<Sink> open_y4m_sink(const OutputOptions& options);

/// How many frames of that size are compressed side by side. A take has one, since those in flight would be
/// lost in a crash.
std::size_t frames_at_once(const OutputOptions& options, Size size);

/// What a sink throws if it is finished before any frame has come.
inline Error nothing_written(const Path& path) {
  return Error{"no frame came, so '" + path.string() + "' was not written."};
}

}  // namespace halotone
