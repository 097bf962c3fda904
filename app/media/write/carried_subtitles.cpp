extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "app/base/log.hpp"
#include "app/media/demuxer.hpp"
#include "app/media/write/clip_tracks.hpp"
#include "app/media/write/coordinates.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

constexpr AVRational kSubtitleTick{1, 1000};

bool is_text(const AVStream& stream) {
  const AVCodecDescriptor* kind = avcodec_descriptor_get(stream.codecpar->codec_id);
  return kind != nullptr && (kind->props & AV_CODEC_PROP_TEXT_SUB) != 0;
}

/// Positions in ASS's braces are numbers too.
bool gives_location(const AVPacket& line) {
  std::string text(line.data, line.data + line.size);
  for (std::size_t open = 0; (open = text.find("{\\", open)) != std::string::npos;)
    text.erase(open, std::min(text.find('}', open), text.size()) + 1 - open);
  return has_coordinates(text);
}

/// Copied if it has no encoder.
class CarriedSubtitles final : public CarriedStream {
 public:
  CarriedSubtitles(const AVStream& stream, Muxer& muxer, av::Codec decoder = {}, av::Codec encoder = {})
      : tick_(stream.time_base),
        is_text_(is_text(stream)),
        muxer_(muxer),
        decoder_(std::move(decoder)),
        encoder_(std::move(encoder)),
        index_(encoder_ ? muxer.add_stream(*encoder_) : muxer.add_stream(stream)) {
    muxer.describe(index_, stream);
  }

  void write(AVPacket& packet, double end) override {
    if (is_text_ && gives_location(packet)) {
      if (!std::exchange(dropped_location_, true)) log::note("subtitles that give a location are left out.");
      return;
    }
    const av::Packet converted = encoder_ ? convert(packet) : nullptr;
    if (encoder_ && !converted) return;
    av_packet_rescale_ts(&packet, tick_, kSubtitleTick);
    std::int64_t until = packet.pts + packet.duration;
    if (std::isfinite(end)) until = std::min<std::int64_t>(until, std::llround(end * kSubtitleTick.den));
    const std::int64_t from = std::max(packet.pts, reached_);
    // Subtitles that are pictures may have no duration: the next one takes them away.
    if (packet.duration > 0 ? until <= from : packet.pts < 0) return;
    AVPacket& out = converted ? *converted : packet;
    if (muxer_.is_mp4_or_mov()) {
      write_showing_until(from);
      showing_.push_back({until, std::string(out.data, out.data + out.size)});
    } else {
      send(out, from, std::max(from, until));
    }
    reached_ = from;
  }

  void finish(double /*end*/) override { write_showing_until(INT64_MAX); }

 private:
  struct Line {
    std::int64_t until;
    std::string sample;  ///< The text's length in two bytes, the text, and its styles.
  };

  void send(AVPacket& packet, std::int64_t from, std::int64_t until) {
    packet.pts = packet.dts = from;
    packet.duration = until - from;
    muxer_.write(packet, index_, kSubtitleTick);
  }

  /// An MP4 shows one subtitle at a time, so those that overlap are joined for as long as they do.
  void write_showing_until(std::int64_t time) {
    for (;;) {
      std::erase_if(showing_,
                    [&](const Line& line) { return line.until <= reached_ || line.sample.size() <= 2; });
      if (showing_.empty() || reached_ >= time) return;
      std::string sample = showing_.front().sample;
      if (showing_.size() > 1) {
        sample = "  " + join(showing_, "\n", [](const Line& line) {
                          return line.sample.substr(2, AV_RB16(line.sample.data()));
                        }).substr(0, UINT16_MAX);
        AV_WB16(sample.data(), static_cast<std::uint16_t>(sample.size() - 2));
      }
      const av::Packet packet(av_packet_alloc());
      av::check(av_new_packet(packet.get(), static_cast<int>(sample.size())), "convert the subtitles");
      std::ranges::copy(sample, packet->data);
      const std::int64_t until = std::min(time, std::ranges::min(showing_, {}, &Line::until).until);
      send(*packet, std::exchange(reached_, until), until);
    }
  }

  /// Null if it says nothing.
  av::Packet convert(AVPacket& packet) {
    constexpr int kRoomForMarkup = 1 << 16;
    AVSubtitle subtitle{};
    int decoded = 0;
    if (avcodec_decode_subtitle2(decoder_.get(), &subtitle, &decoded, &packet) < 0 &&
        !std::exchange(warned_, true))
      log::warning("some subtitles are damaged or not UTF-8, and are left out.");
    if (decoded == 0) return nullptr;
    const std::unique_ptr<AVSubtitle, void (*)(AVSubtitle*)> owner(&subtitle, avsubtitle_free);
    av::Packet result(av_packet_alloc());
    av::check(av_new_packet(result.get(), packet.size + kRoomForMarkup), "convert the subtitles");
    const int size = subtitle.num_rects > 0
                         ? avcodec_encode_subtitle(encoder_.get(), result->data, result->size, &subtitle)
                         : 0;
    if (size <= 0) return nullptr;
    av_shrink_packet(result.get(), size);
    return result;
  }

  AVRational tick_;
  bool is_text_;
  Muxer& muxer_;
  av::Codec decoder_;
  av::Codec encoder_;
  int index_;
  std::int64_t reached_ = 0;
  std::vector<Line> showing_;
  bool warned_ = false;
  bool dropped_location_ = false;
};

AVCodecID text_codec_of(const Muxer& muxer) {
  if (muxer.is_mp4_or_mov()) return AV_CODEC_ID_MOV_TEXT;
  return muxer.is("webm") ? AV_CODEC_ID_WEBVTT : AV_CODEC_ID_SUBRIP;
}

}  // namespace

void name_webvtt_tracks(AVFormatContext& input) {
  for (const AVStream* stream : std::span(input.streams, input.nb_streams)) {
    AVCodecParameters& track = *stream->codecpar;
    const std::string_view header(reinterpret_cast<const char*>(track.extradata), track.extradata_size);
    if (track.codec_type == AVMEDIA_TYPE_SUBTITLE && track.codec_id == AV_CODEC_ID_NONE &&
        header.starts_with("WEBVTT"))
      track.codec_id = AV_CODEC_ID_WEBVTT;
  }
}

std::set<int> telemetry_tracks(const Path& clip, const AVFormatContext& input) {
  constexpr int kPacketsJudged = 2000;
  std::vector<int> texts;
  for (const AVStream* stream : std::span(input.streams, input.nb_streams)) {
    if (is_text(*stream)) texts.push_back(stream->index);
  }
  if (texts.empty()) return {};
  Demuxer demuxer(clip);
  if (av::is_format(input, "mov")) demuxer.keep_only(texts);
  std::map<int, std::pair<int, int>> lines;  // With a location, and without.
  const av::Packet packet(av_packet_alloc());
  for (int count = 0; count < kPacketsJudged && demuxer.read(*packet); ++count) {
    if (std::ranges::count(texts, packet->stream_index) == 0 || packet->size <= 2) continue;
    auto& [with, without] = lines[packet->stream_index];
    ++(gives_location(*packet) ? with : without);
  }
  std::set<int> tracks;
  for (const auto& [track, counts] : lines) {
    if (counts.first >= counts.second) tracks.insert(track);
  }
  return tracks;
}

std::unique_ptr<CarriedStream> carry_subtitles(const AVStream& stream, Muxer& muxer) {
  const AVCodecID id = stream.codecpar->codec_id;
  if (id == text_codec_of(muxer) ||
      (muxer.is("matroska") && avformat_query_codec(muxer.context().oformat, id, FF_COMPLIANCE_NORMAL) == 1))
    return std::make_unique<CarriedSubtitles>(stream, muxer);

  // Only a decoder of text has a header, with the styles that its lines refer to.
  av::Codec decoder = is_text(stream) ? av::open_decoder(stream) : nullptr;
  const AVCodec* codec = avcodec_find_encoder(text_codec_of(muxer));
  if (!decoder || decoder->subtitle_header == nullptr || codec == nullptr) return nullptr;
  av::Codec encoder(avcodec_alloc_context3(codec));
  encoder->time_base = kSubtitleTick;
  encoder->subtitle_header = reinterpret_cast<std::uint8_t*>(
      av_strndup(reinterpret_cast<const char*>(decoder->subtitle_header), decoder->subtitle_header_size));
  encoder->subtitle_header_size = decoder->subtitle_header_size;
  if (avcodec_open2(encoder.get(), codec, nullptr) < 0) return nullptr;
  return std::make_unique<CarriedSubtitles>(stream, muxer, std::move(decoder), std::move(encoder));
}

}  // namespace halotone
