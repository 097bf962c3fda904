#pragma once

#include "app/media/frame.hpp"
#include "kernels/backends/cpu/packer.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone {

/// For a GIF that is recorded from a chain with no palette: one that follows the picture.
class StandInPalette {
 public:
  explicit StandInPalette(bool alpha) : alpha_(alpha) {}

  /// A Bgra frame as indices.
  OutputFrame indexed(const OutputFrame& frame);

 private:
  bool alpha_;
  Packer packer_;
  BufferPool pool_{Memory::Pageable};
  Chain chain_;  // One stage.
  PaletteFollower follower_{make_cpu_backend(), true};
  double followed_at_ = 0;
};

}  // namespace halotone
