#pragma once

#include <optional>

#include "app/media/color_profile.hpp"
#include "app/media/demuxer.hpp"
#include "app/media/frame.hpp"
#include "kernels/image/frame_format.hpp"

namespace halotone {

/// What a file's headers say about a video track.
struct ClipFacts {
  Orientation orientation;
  Rect crop;                 ///< What the container says to show. Empty for all.
  double rate = kUsualRate;  ///< Frames a second, nominal or mean.
  Fraction exact_rate;       ///< Zero if the frames are known to stray from it.
  int peak_nits = 0;

  std::optional<double> end;  ///< When the track ends, on the clip's clock.
  bool end_is_sure = false;   ///< It was written down, and not worked out from a glance at the file.
  bool cut_short = false;     ///< The file is shorter than its headers say.

  std::optional<int> plays;        ///< Of an animation. Zero is for ever.
  std::optional<int> alpha_track;  ///< A track of gray frames that are this one's alpha.
  ColorTags profile;               ///< Of an animation, which is converted as a still is.
  bool has_alpha_layer = false;    ///< It is HEVC with a second layer for alpha, as Apple writes.

  /// Its format has alpha only because it must, so it is opaque if its first frame is.
  bool first_frame_tells_alpha = false;
};

/// Reads no packet. Throws if the track is past the limits.
ClipFacts facts_of(const Demuxer& demuxer, AVStream& track, const Path& path);

/// The brightest light that a picture's side data names, in cd/m². Zero if it names none.
int peak_nits_of(const AVFrame& picture);

}  // namespace halotone
