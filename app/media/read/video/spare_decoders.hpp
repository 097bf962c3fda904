#pragma once

#include <list>
#include <mutex>

#include "app/media/read/video/video_decoder.hpp"

namespace halotone {

/// The card's decoders that the files of a batch have done with. Making and freeing one takes longer than
/// decoding a short clip, and the driver does so for one at a time. Any thread may use this.
class SpareDecoders {
 public:
  /// One that was made for just such a stream, as good as new. Otherwise null, and the oldest is freed, so
  /// that there are never more decoders than files that were open at once.
  std::unique_ptr<VideoDecoder> take(const AVStream& stream);

  void leave(std::unique_ptr<VideoDecoder> decoder);

 private:
  std::mutex mutex_;
  std::list<std::unique_ptr<VideoDecoder>> spares_;
};

}  // namespace halotone
