#include "app/media/read/video/spare_decoders.hpp"

#include <algorithm>

namespace halotone {

std::unique_ptr<VideoDecoder> SpareDecoders::take(const AVStream& stream) {
  std::unique_ptr<VideoDecoder> spare;
  if (const std::scoped_lock lock(mutex_); !spares_.empty()) {
    auto place = std::ranges::find_if(spares_, [&](const auto& one) { return one->suits(stream); });
    if (place == spares_.end()) place = spares_.begin();
    spare = std::move(*place);
    spares_.erase(place);
  }
  return spare && spare->suits(stream) ? std::move(spare) : nullptr;
}

void SpareDecoders::leave(std::unique_ptr<VideoDecoder> decoder) {
  // For H.264, libav makes the card's decoder anew after a flush. Other codecs have not been tried.
  if (decoder->context().codec_id != AV_CODEC_ID_HEVC || decoder->context().extradata_size == 0) return;
  decoder->start_again();
  const std::scoped_lock lock(mutex_);
  spares_.push_back(std::move(decoder));
}

}  // namespace halotone
