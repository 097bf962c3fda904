#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "app/session/live_follower.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

/// Keeps a session's palettes right: it takes automatic ones, has them follow the picture, and reads files
/// again when they are saved. Its pipelines are its own, so the chain's stages keep what they remember.
class Palettes {
 public:
  Palettes(const std::optional<Gpu>& gpu, bool real_time) : gpu_(gpu), real_time_(real_time), live_(gpu) {}

  /// Gives colours to each automatic palette that has none.
  void take(Chain& chain, const PictureSeries& pictures);

  /// Call it for each frame, and in real time often between them too. Returns whether a palette changed.
  bool follow(Chain& chain, const Frame& frame, bool new_picture);

 private:
  bool reload_files(Chain& chain);

  std::optional<Gpu> gpu_;
  bool real_time_;
  std::optional<Pipeline> sampler_;
  std::optional<PaletteFollower> follower_;  // Offline, where it sees every frame.
  LiveFollower live_;
  double last_poll_ = 0;
  std::map<std::string, std::filesystem::file_time_type> times_;
};

}  // namespace halotone
