#include "app/media/sound/sound_decoder.hpp"

extern "C" {
#include <libswresample/swresample.h>
}

#include "app/media/demuxer.hpp"

namespace halotone {
namespace {

class ClipSoundDecoder final : public SoundDecoder {
 public:
  ClipSoundDecoder(Path clip, int rate, int channels)
      : clip_(std::move(clip)), rate_(rate), channels_(channels) {
    open();
  }

  [[nodiscard]] bool has_sound() const { return decoder_ != nullptr; }

  std::optional<Chunk> read() override {
    const av::Samples decoded(av_frame_alloc());
    const av::Packet packet(av_packet_alloc());
    while (decoder_) {
      if (avcodec_receive_frame(decoder_.get(), decoded.get()) >= 0) {
        if (std::optional<Chunk> chunk = convert(*decoded)) return chunk;
      } else if (ended_) {
        break;
      } else {
        ended_ = !demuxer_->read(*packet);
        avcodec_send_packet(decoder_.get(), ended_ ? nullptr : packet.get());
      }
    }
    return std::nullopt;
  }

  void seek(double time) override {
    // Where times were mended, only reading from the start comes to the same ones.
    if (!decoder_ || time < 1 || demuxer_->repair().has_jumped() || !demuxer_->seek(stream_, time - 0.2)) {
      open();
    } else {
      avcodec_flush_buffers(decoder_.get());
    }
    resampler_.reset();
    ended_ = false;
  }

 private:
  void open() {
    decoder_.reset();
    demuxer_.emplace(clip_);
    stream_ = av_find_best_stream(&demuxer_->input(), AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
    if (stream_ < 0) return;
    decoder_ = av::open_decoder(*demuxer_->input().streams[stream_]);
    demuxer_->keep_only({stream_});
  }

  std::optional<Chunk> convert(AVFrame& decoded) {
    if (decoded.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
      av_channel_layout_default(&decoded.ch_layout, decoded.ch_layout.nb_channels);
    const av::Samples result(av_frame_alloc());
    // The second try is for a sound whose layout or rate has changed.
    for (int tries = 0; tries < 2; ++tries, resampler_.reset()) {
      av_frame_unref(result.get());
      result->format = AV_SAMPLE_FMT_FLT;
      result->sample_rate = rate_;
      av_channel_layout_default(&result->ch_layout, channels_);
      if (!resampler_) resampler_.reset(swr_alloc());
      if (swr_convert_frame(resampler_.get(), result.get(), &decoded) < 0) continue;
      const double tick = av_q2d(demuxer_->input().streams[stream_]->time_base);
      const double time =
          decoded.pts != AV_NOPTS_VALUE ? static_cast<double>(decoded.pts) * tick : next_time_;
      next_time_ = time + 1.0 * result->nb_samples / rate_;
      const auto* first = reinterpret_cast<const float*>(result->data[0]);
      return Chunk{time, {first, first + result->nb_samples * channels_}};
    }
    return std::nullopt;
  }

  Path clip_;
  int rate_, channels_;
  std::optional<Demuxer> demuxer_;
  int stream_ = -1;
  av::Codec decoder_;
  std::unique_ptr<SwrContext, av::Free<swr_free>> resampler_;
  double next_time_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<SoundDecoder> open_sound(const Path& clip, int rate, int channels) {
  auto decoder = std::make_unique<ClipSoundDecoder>(clip, rate, channels);
  return decoder->has_sound() ? std::move(decoder) : nullptr;
}

}  // namespace halotone
