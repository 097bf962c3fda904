// One clip, read by several decoders at once.
#pragma once

#include <memory>

#include "app/media/source.hpp"

namespace halotone {

struct SideBySide {
  std::function<std::unique_ptr<Source>()> open;  ///< Another reader of the same clip. Called on any thread.
  int lanes = 1;
  int frames_a_part = 1;  ///< At least.
  Framing framing;
  TimeRange range;
  Thinning wanted;       ///< May be null.
  double kept_rate = 0;  ///< Frames a second that are wanted.
  std::optional<Gpu> gpu;
  /// May be null. It has the first reader to itself, on the caller's thread, while the others start.
  std::function<void(Source&)> meanwhile;
};

/// Gives the clip's frames in that range, once and in order. Each lane decodes a part from one keyframe to a
/// later one, and its frames wait cropped and scaled. Where that cannot pay, it returns `source` itself.
std::unique_ptr<Source> read_side_by_side(std::unique_ptr<Source> source, SideBySide options);

}  // namespace halotone
