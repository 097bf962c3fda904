#include <algorithm>
#include <cmath>

#include "app/media/write/audio_encoder.hpp"
#include "app/media/write/clip_tracks.hpp"

namespace halotone {
namespace {

/// libav will put much more than AAC in an MP4, but phones or QuickTime do not play it. Editors want PCM with
/// no gaps, which only the encoder makes sure of.
bool copies_sound(const Muxer& muxer, AVCodecID codec) {
  if (muxer.is_mp4_or_mov()) return muxer.is("mp4") && codec == AV_CODEC_ID_AAC;
  if (muxer.is("webm")) return codec == AV_CODEC_ID_OPUS || codec == AV_CODEC_ID_VORBIS;
  return avformat_query_codec(muxer.context().oformat, codec, FF_COMPLIANCE_NORMAL) == 1;
}

/// A whole track. Its times are counted in samples.
class CopiedSound final : public CarriedStream {
 public:
  CopiedSound(const AVStream& stream, Muxer& muxer)
      : stream_(stream),
        muxer_(muxer),
        index_(muxer.add_stream(stream)),
        sample_{1, stream.codecpar->sample_rate},
        slack_(av_rescale_q(1, stream.time_base, sample_) + 1) {}

  void write(AVPacket& packet, double /*end*/) override {
    av_packet_rescale_ts(&packet, stream_.time_base, sample_);
    // Matroska rounds times to milliseconds, which an MP4 would keep as gaps and overlaps.
    const std::int64_t samples = av_get_audio_frame_duration2(stream_.codecpar, packet.size);
    if (samples > 0 && (packet.duration <= 0 || std::abs(packet.duration - samples) <= slack_))
      packet.duration = samples;
    if (next_ && std::abs(packet.pts - *next_) <= slack_) packet.pts = *next_;
    next_ = packet.pts + packet.duration;

    // Matroska itself tells the decoder to skip that much of the first packet.
    const int padding = stream_.codecpar->initial_padding;
    if (packet.pts < 0 && !hides_lead_in(muxer_) && padding > 0 && -packet.pts <= padding + slack_)
      packet.pts = 0;
    if (packet.size <= 0 || packet.pts <= last_ || (packet.pts < 0 && !hides_lead_in(muxer_))) return;
    last_ = packet.dts = packet.pts;
    muxer_.write(packet, index_, sample_);
  }

 private:
  const AVStream& stream_;
  Muxer& muxer_;
  int index_;
  AVRational sample_;
  std::int64_t slack_;
  std::optional<std::int64_t> next_;
  std::int64_t last_ = AV_NOPTS_VALUE;
};

class EncodedSound final : public CarriedStream {
 public:
  EncodedSound(const AVStream& stream, av::Codec decoder, Muxer& muxer)
      : tick_(av_q2d(stream.time_base)), decoder_(std::move(decoder)), encoder_(muxer, *decoder_) {
    muxer.describe(encoder_.stream(), stream);
  }

  /// Each packet waits for the next, since only the last one's duration says where the sound ends.
  void write(AVPacket& packet, double end) override {
    encoder_.end_at(end);
    if (held_) decode(*held_);
    held_.reset(av_packet_clone(&packet));
  }

  void finish(double end) override {
    const bool counts_samples = std::lround(1 / tick_) == decoder_->sample_rate;
    if (held_ && held_->duration > 0 && counts_samples)
      end = std::min(end, static_cast<double>(held_->pts + held_->duration) * tick_);
    encoder_.end_at(end);
    if (held_) decode(*held_);
    encoder_.finish();
  }

 private:
  /// A packet that does not decode leaves a gap, which the encoder fills with silence.
  void decode(AVPacket& packet) {
    packet.dts = packet.pts;
    if (avcodec_send_packet(decoder_.get(), &packet) < 0) return;
    const av::Samples samples(av_frame_alloc());
    while (avcodec_receive_frame(decoder_.get(), samples.get()) >= 0) {
      const double time =
          samples->pts != AV_NOPTS_VALUE ? static_cast<double>(samples->pts) * tick_ : next_time_;
      next_time_ = time + static_cast<double>(samples->nb_samples) / samples->sample_rate;
      encoder_.push(*samples, time);
    }
  }

  double tick_;
  av::Codec decoder_;
  AudioEncoder encoder_;
  av::Packet held_;
  double next_time_ = 0;
};

}  // namespace

std::unique_ptr<CarriedStream> carry_sound(const AVStream& stream, Muxer& muxer, bool cut) {
  av::Codec decoder = av::open_decoder(stream);
  if (!decoder || stream.codecpar->sample_rate <= 0) return nullptr;
  // A packet cannot be cut, and needs those before it, which hold what was meant to go.
  if (!cut && copies_sound(muxer, stream.codecpar->codec_id))
    return std::make_unique<CopiedSound>(stream, muxer);
  return std::make_unique<EncodedSound>(stream, std::move(decoder), muxer);
}

}  // namespace halotone
