#include "app/devices/mjpeg.hpp"

extern "C" {
#include <libavcodec/bsf.h>
}

#include <algorithm>

#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// Cameras pad frames, so the end marker need not be last. It cannot occur inside the picture's data.
bool is_whole_jpeg(std::span<const std::uint8_t> jpeg) {
  const std::string_view bytes(reinterpret_cast<const char*>(jpeg.data()), jpeg.size());
  const std::size_t end = bytes.rfind("\xFF\xD9");
  return bytes.starts_with("\xFF\xD8") && end != std::string_view::npos && end > bytes.find("\xFF\xDA");
}

}  // namespace

MjpegDecoder::MjpegDecoder(const std::optional<Gpu>& gpu, const BufferPool& pool)
    : pool_(pool),
      table_adder_(nullptr, [](AVBSFContext* filter) { av_bsf_free(&filter); }),
      software_(avcodec_alloc_context3(av::find_decoder(AV_CODEC_ID_MJPEG))),
      wrapper_(pool.memory()),
      why_software_(gpu ? "" : "nvJPEG needs the CUDA backend") {
  AVBSFContext* filter = nullptr;
  av::check(av_bsf_list_parse_str("mjpeg2jpeg", &filter), "read MJPEG");
  table_adder_.reset(filter);
  filter->par_in->codec_id = AV_CODEC_ID_MJPEG;
  av::check(av_bsf_init(filter), "read MJPEG");
  decode_into(*software_, pool_);
  av::check(avcodec_open2(software_.get(), nullptr, nullptr), "open the MJPEG decoder");
  try {
    if (gpu) gpu_ = open_gpu_jpeg(*gpu);
  } catch (const Error& error) {
    why_software_ = error.what();
  }
}

/// Many cameras leave out the standard Huffman tables. A frame's own come later, and so win. Null if it is no
/// JPEG.
av::Packet MjpegDecoder::with_tables(std::span<const std::uint8_t> bytes) {
  av::Packet packet(av_packet_alloc());
  av::check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "hold a frame");
  std::ranges::copy(bytes, packet->data);
  if (av_bsf_send_packet(table_adder_.get(), packet.get()) < 0 ||
      av_bsf_receive_packet(table_adder_.get(), packet.get()) < 0)
    return nullptr;
  return packet;
}

std::optional<Frame> MjpegDecoder::decode(std::span<const std::uint8_t> bytes) {
  constexpr int kMostRefusals = 10;
  const av::Packet packet = is_whole_jpeg(bytes) ? with_tables(bytes) : nullptr;
  if (!packet) return std::nullopt;
  if (std::optional<Frame> frame =
          gpu_ ? gpu_->decode({packet->data, packet->data + packet->size}) : std::nullopt) {
    refusals_ = 0;
    return frame;
  }
  av::Picture picture(av_frame_alloc());
  if (avcodec_send_packet(software_.get(), packet.get()) < 0 ||
      avcodec_receive_frame(software_.get(), picture.get()) < 0 ||
      std::max(picture->width, picture->height) > kMaxSide)
    return std::nullopt;
  if (gpu_ && ++refusals_ == kMostRefusals) {
    gpu_.reset();
    why_software_ = "nvJPEG does not take this camera's frames";
  }
  return wrapper_.wrap(std::move(picture));
}

}  // namespace halotone
