#include "app/media/write/sink.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/base/log.hpp"
#include "app/media/write/clip_tracks.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "kernels/base/parallel.hpp"

namespace halotone {
namespace {

std::unique_ptr<Sink> open_sink_for(const OutputFormat& format, const OutputOptions& options,
                                    OpenAudioTrack microphone) {
  if (options.sheet) return open_sheet_sink(options);
  if (format.single || format.sequence) return open_picture_sink(options);
  if (format.loop) return open_animation_sink(options);
  if (format.kind == OutputKind::Y4m) return open_y4m_sink(options);
  return open_movie_sink(options, microphone);
}

}  // namespace

std::size_t frames_at_once(const OutputOptions& options, Size size) {
  constexpr std::size_t kMostPixels = 1 << 27;
  return options.live ? 1 : std::clamp<std::size_t>(kMostPixels / size.area(), 1, core_count() + 1);
}

std::unique_ptr<Sink> open_file_sink(const OutputOptions& options, OpenAudioTrack microphone) {
  const OutputFormat& format = output_format(options.path);
  std::unique_ptr<Sink> sink = open_sink_for(format, options, microphone);
  if (options.sound && !format.sound) note_tracks_left_out(options);
  if (options.has_alpha && !keeps_alpha(options) && !options.matte) {
    log::note(
        fmt::format("{}{} holds no transparency, so the picture lies on black. --matte sets the colour.",
                    format.alpha ? "lossless " : "", format.name));
  }
  return sink;
}

}  // namespace halotone
