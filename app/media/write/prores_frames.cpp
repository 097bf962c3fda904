#include "app/media/write/prores_frames.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace halotone {
namespace {

constexpr int kBlockRows = 16;
constexpr int kSampledOneIn = 8;

av::Packet prores_packet(const AVFrame& picture, int quantizer, const OpenProRes& open) {
  av::Packet result;
  av::encode(*open(picture.height, quantizer), &picture,
             [&](AVPacket& packet) { result.reset(av_packet_clone(&packet)); });
  return result;
}

av::Picture sampled_rows(const AVFrame& picture, int strips) {
  av::Picture sample(av_frame_alloc());
  sample->format = picture.format;
  sample->width = picture.width;
  sample->height = strips * kBlockRows;
  av::check(av_frame_get_buffer(sample.get(), 0), "encode");
  for (int plane = 0; plane < 3; ++plane) {
    for (int y = 0; y < sample->height; ++y) {
      const long from = (y / kBlockRows * kSampledOneIn + kSampledOneIn / 2) * kBlockRows + y % kBlockRows;
      std::memcpy(sample->data[plane] + 1L * y * sample->linesize[plane],
                  picture.data[plane] + from * picture.linesize[plane],
                  std::min(sample->linesize[plane], picture.linesize[plane]));
    }
  }
  return sample;
}

}  // namespace

av::Packet prores_frame(const AVFrame& picture, const OpenProRes& open) {
  constexpr int kFinest = 10;  // Below this the search is quick, and one step is too large.
  constexpr int kCoarsest = 64;
  const int strips = picture.height / (kBlockRows * kSampledOneIn);
  if (strips < 2) return prores_packet(picture, 0, open);
  const av::Picture sample = sampled_rows(picture, strips);
  const double searched = prores_packet(*sample, 0, open)->size;
  const double most = searched * picture.height / sample->height;
  // The size falls about as the root of the quantizer.
  double excess = prores_packet(*sample, kFinest, open)->size / searched;
  for (int quantizer = kFinest; excess > 1;) {
    quantizer = static_cast<int>(std::ceil(quantizer * excess * excess));
    if (quantizer > kCoarsest) break;
    av::Packet packet = prores_packet(picture, quantizer, open);
    excess = packet->size / most;
    if (excess <= 1) return packet;
  }
  return prores_packet(picture, 0, open);
}

}  // namespace halotone
