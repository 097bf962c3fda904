#pragma once

// What travels beside a clip's picture: sound, subtitles, chapters and tags.

#include <set>

#include "app/media/write/audio_track.hpp"

namespace halotone {

/// All of that from `options.sound`, cut to the range. What the container cannot hold is named in a note. The
/// options must outlive it.
std::unique_ptr<AudioTrack> open_clip_tracks(const OutputOptions& options);

/// Names in a note what the clip has of it, for a format that holds none.
void note_tracks_left_out(const OutputOptions& options);

/// One of a clip's streams on its way into a muxer.
class CarriedStream {
 public:
  virtual ~CarriedStream() = default;

  /// The packet's times are the output's, in the stream's own time base. What lies before zero, or from `end`
  /// seconds on, is cut off.
  virtual void write(AVPacket& packet, double end) = 0;
  virtual void finish(double /*end*/) {}
};

/// Each adds a stream to the muxer: a copy where that will do, and otherwise encoded. Null if neither can be.
std::unique_ptr<CarriedStream> carry_sound(const AVStream& stream, Muxer& muxer, bool cut);
std::unique_ptr<CarriedStream> carry_subtitles(const AVStream& stream, Muxer& muxer);

/// The subtitle tracks that mostly give coordinates, judged by their start. `input` is the clip, open
/// already. In any other track, `carry_subtitles` drops the lines that do.
std::set<int> telemetry_tracks(const Path& clip, const AVFormatContext& input);

/// libav does not know the name under which mkvmerge stores WebVTT.
void name_webvtt_tracks(AVFormatContext& input);

}  // namespace halotone
