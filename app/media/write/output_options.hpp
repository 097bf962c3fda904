#pragma once

#include <optional>
#include <string>

#include "app/base/files.hpp"
#include "app/media/frame.hpp"

namespace halotone {

/// A clip whose sound, subtitles, chapters and tags are to be carried into the output.
struct ClipSound {
  Path clip;
  bool whole = true;          ///< They go on after the picture, up to any `end`. Otherwise they end with it.
  bool whole_picture = true;  ///< It is neither cropped nor mirrored.
};

struct OutputOptions {
  static constexpr int kBestQuality = 100;
  static constexpr int kMostPlays = 65535;

  Path path;
  bool overwrite = false;
  bool lossless = false;
  int quality = 80;
  std::string encoder = "auto";  ///< Or "nvenc" or "x264".
  double fps = 0;                ///< A lower frame rate, or zero to keep each frame's own time.
  bool microphone = false;
  bool sheet = false;           ///< Every frame goes into one picture.
  std::int64_t most_bytes = 0;  ///< For a render. Zero for no limit.
  std::optional<int> plays;     ///< How often an animation plays. Zero, like nothing, is for ever.
  std::optional<Color> matte;   ///< What a transparent picture lies on. Nothing for black.

  // The rest comes from the run, not from the user.

  /// A take that cannot be repeated. It is playable at every moment, and what was written is always kept.
  /// Otherwise the output appears only once it is whole.
  bool live = false;
  std::optional<int> gpu;  ///< The one that filters the frames.
  double source_rate = kUsualRate;
  double seconds = 0;            ///< How long it will be, where that is known.
  Path stands_for;               ///< For a trial: the output that it may become.
  bool constant_rate = false;    ///< The frames keep to `source_rate` exactly.
  bool has_alpha = false;        ///< The picture may have transparent pixels.
  bool palette_changes = false;  ///< It may, though this is no take.
  /// Listing a folder for each output of a batch would take quadratic time, so each name is checked in its
  /// turn.
  bool one_of_many = false;
  std::optional<double> origin;  ///< The frame time that becomes zero. By default the first frame's.
  std::optional<double> end;     ///< The frame time at which a clip is cut off.
  std::optional<ClipSound> sound;
  bool (*stop_requested)() = nullptr;  ///< Asked while a pipe takes nothing.
};

}  // namespace halotone
