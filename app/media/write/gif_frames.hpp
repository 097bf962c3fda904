#pragma once

#include <array>

#include "app/media/libav.hpp"
#include "kernels/backends/cpu/packer.hpp"
#include "kernels/palette/palette_follower.hpp"

namespace halotone {

/// What libav's GIF encoder needs done before and after it, for exact colours and for transparency.
class GifFrames {
 public:
  explicit GifFrames(bool alpha) : alpha_(alpha) {}

  /// Fills `frame` with indices and colours. A picture that has no palette is Bgra, and gets one here.
  void prepare(OutputFrame given, AVCodecContext& encoder, AVFrame& frame);

  /// Corrects the packet that the encoder made of that frame.
  void correct(AVPacket& packet) const;

 private:
  const Palette& stand_in_for(ImageView picture);

  bool alpha_;
  Packer packer_;
  BufferPool pool_{Memory::Pageable};
  Palette first_palette_;
  Chain stand_in_;  // One stage, whose palette serves a take that has none.
  PaletteFollower follower_{make_cpu_backend(), true};
  double followed_at_ = 0;
  std::array<Color, kMaxColors> color_table_{};
  int transparent_index_ = 0;
  bool noted_ = false;
};

}  // namespace halotone
