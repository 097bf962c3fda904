#pragma once

#include <string>

#include "app/media/libav.hpp"

namespace halotone {

/// Where no frame is, or one was cleared away, browsers show nothing. libav paints the background colour
/// there if the GIF has a shared palette, so this moves that palette into each frame that has none of its
/// own.
class GifPalette {
 public:
  /// Takes the packets in order, from the first.
  void hand_out(AVPacket& packet);

 private:
  std::string colors_;
  char size_code_ = 0;
};

}  // namespace halotone
