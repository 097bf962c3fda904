#include "app/media/read/video/video_decoder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/media/av_frame.hpp"
#include "app/media/read/video/decoders.hpp"

namespace halotone {
namespace {

/// libav's own decoders of VP8 and VP9 drop alpha, and its own of AV1 needs hardware.
const AVCodec* find_software_codec(AVCodecID id, bool side_alpha) {
  if (side_alpha) return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
  const AVCodec* codec = av::find_decoder(id);
  return codec != nullptr && std::string_view(codec->name) == "av1" ? nullptr : codec;
}

const AVCodec& software_codec(const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  if (const AVCodec* codec = find_software_codec(id, has_side_alpha(stream))) return *codec;
  if (has_side_alpha(stream)) throw Error("its alpha needs an FFmpeg with libvpx");
  throw Error(id == AV_CODEC_ID_AV1 ? "it needs an FFmpeg with libdav1d"
                                    : "this FFmpeg has no decoder for it");
}

/// All that a decoder is told of a stream, and may pass on with its pictures.
std::string setup_of(const AVStream& stream) {
  const AVCodecParameters& video = *stream.codecpar;
  const std::array<int, 15> numbers{video.codec_id,
                                    video.format,
                                    video.width,
                                    video.height,
                                    video.field_order,
                                    video.color_range,
                                    video.color_primaries,
                                    video.color_trc,
                                    video.color_space,
                                    video.chroma_location,
                                    video.video_delay,
                                    video.sample_aspect_ratio.num,
                                    video.sample_aspect_ratio.den,
                                    stream.time_base.num,
                                    stream.time_base.den};
  return fmt::format("{} {} {} {}", numbers, std::span(video.extradata, video.extradata_size),
                     av::side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL),
                     av::side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA));
}

}  // namespace

bool has_side_alpha(const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  const AVDictionaryEntry* mode = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  return (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) && mode != nullptr &&
         std::string_view(mode->value) == "1";
}

VideoDecoder::VideoDecoder(const AVCodec& codec, const AVStream& stream)
    : codec_(avcodec_alloc_context3(&codec)), setup_(setup_of(stream)) {
  av::check(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "set up a decoder");
  codec_->pkt_timebase = stream.time_base;
  // libav crops differently in hardware and in software, so FrameWrapper does it for both.
  codec_->apply_cropping = 0;
  // In these two, grain is only a suggestion, which NVDEC does not follow.
  if (codec.id == AV_CODEC_ID_H264 || codec.id == AV_CODEC_ID_HEVC)
    codec_->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
}

bool VideoDecoder::suits(const AVStream& stream) const { return setup_ == setup_of(stream); }

void VideoDecoder::start_again() {
  avcodec_flush_buffers(codec_.get());
  needs_headers_ = true;
}

int VideoDecoder::send(const AVPacket* packet) {
  if (packet == nullptr || !std::exchange(needs_headers_, false) ||
      av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr)
    return avcodec_send_packet(codec_.get(), packet);
  // The last stream may have replaced them with headers of its own.
  const av::Packet first(av_packet_clone(packet));
  std::uint8_t* headers =
      first ? av_packet_new_side_data(first.get(), AV_PKT_DATA_NEW_EXTRADATA, codec_->extradata_size)
            : nullptr;
  if (headers == nullptr) throw std::bad_alloc();
  std::copy_n(codec_->extradata, codec_->extradata_size, headers);
  return avcodec_send_packet(codec_.get(), first.get());
}

SoftwareDecoder::SoftwareDecoder(const AVStream& stream, Memory memory, int threads)
    : VideoDecoder(software_codec(stream), stream), pool_(memory) {
  codec_->thread_count = threads;
  decode_into(*codec_, pool_);
  if (const int status = avcodec_open2(codec_.get(), nullptr, nullptr); status < 0)
    throw Error(fmt::format("the {} decoder says \"{}\"", codec_->codec->name, av::error_text(status)));
}

std::string software_support() {
  std::string text = "all that this FFmpeg decodes";
  if (find_software_codec(AV_CODEC_ID_AV1, false) == nullptr) text += "; not AV1, which needs libdav1d";
  if (find_software_codec(AV_CODEC_ID_VP9, true) == nullptr) text += "; not WebM's alpha, which needs libvpx";
  return text;
}

}  // namespace halotone
