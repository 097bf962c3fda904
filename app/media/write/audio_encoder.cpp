#include "app/media/write/audio_encoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "app/media/write/audio_track.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

namespace {

av::Codec sound_encoder(const char* name, AVSampleFormat format, int rate) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name);
  if (codec == nullptr) throw Error("this FFmpeg has no encoder for the sound. Use another format.");
  av::Codec encoder(avcodec_alloc_context3(codec));
  encoder->sample_rate = rate;
  encoder->sample_fmt = format;
  return encoder;
}

av::Codec usual_sound_encoder(const Muxer& muxer, int channels) {
  av::Codec encoder = muxer.is("webm")  ? sound_encoder("libopus", AV_SAMPLE_FMT_FLT, AudioEncoder::kRate)
                      : muxer.is("mov") ? sound_encoder("pcm_s24le", AV_SAMPLE_FMT_S32, AudioEncoder::kRate)
                                        : sound_encoder("aac", AV_SAMPLE_FMT_FLTP, AudioEncoder::kRate);
  if (channels != 1 && channels != 6 && channels != 8) channels = 2;  // Layouts that every encoder takes.
  encoder->bit_rate = 96000LL * channels;
  av_channel_layout_default(&encoder->ch_layout, channels);
  return encoder;
}

/// Matroska gets FLAC, which loses nothing more and starts on the first sample.
av::Codec sound_encoder_for(const Muxer& muxer, const AVCodecContext& decoder) {
  constexpr int kMostFlacChannels = 8;
  constexpr int kHighestFlacRate = 384000;
  const int channels = decoder.ch_layout.nb_channels;
  if (!muxer.is("matroska") || channels < 1 || channels > kMostFlacChannels ||
      decoder.sample_rate > kHighestFlacRate)
    return usual_sound_encoder(muxer, channels);
  av::Codec encoder = sound_encoder(
      "flac", av_get_bytes_per_sample(decoder.sample_fmt) > 2 ? AV_SAMPLE_FMT_S32 : AV_SAMPLE_FMT_S16,
      decoder.sample_rate);
  if (decoder.ch_layout.order == AV_CHANNEL_ORDER_NATIVE) {
    encoder->ch_layout = decoder.ch_layout;
  } else {
    av_channel_layout_default(&encoder->ch_layout, channels);
  }
  return encoder;
}

}  // namespace

AudioEncoder::AudioEncoder(Muxer& muxer, int channels)
    : AudioEncoder(muxer, usual_sound_encoder(muxer, channels), Clock::Drifting) {}

AudioEncoder::AudioEncoder(Muxer& muxer, const AVCodecContext& decoder)
    : AudioEncoder(muxer, sound_encoder_for(muxer, decoder), Clock::Shared) {}

AudioEncoder::AudioEncoder(Muxer& muxer, av::Codec encoder, Clock clock)
    : muxer_(muxer), clock_(clock), encoder_(std::move(encoder)), rate_(encoder_->sample_rate) {
  encoder_->time_base = {1, rate_};
  encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  av::check(avcodec_open2(encoder_.get(), nullptr, nullptr), "open the sound encoder");
  frame_size_ = encoder_->frame_size > 0 ? encoder_->frame_size : rate_ / 50;  // PCM takes any.
  // The first packet starts that much before the first sample. WebM says so, and counts its times from there,
  // which libav sees to from release 6 on. Otherwise it must not start before zero.
  if (muxer.is("webm")) {
    delay_ = LIBAVFORMAT_VERSION_MAJOR < 60 ? encoder_->initial_padding : 0;
  } else if (!hides_lead_in(muxer)) {
    encoded_ = encoder_->initial_padding;
  }
  stream_ = muxer.add_stream(*encoder_);
  waiting_.reset(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1));
}

av::Samples AudioEncoder::empty_samples(int count) const {
  av::Samples samples(av_frame_alloc());
  samples->format = encoder_->sample_fmt;
  samples->sample_rate = rate_;
  samples->nb_samples = count;
  av::check(av_channel_layout_copy(&samples->ch_layout, &encoder_->ch_layout), "copy a channel layout");
  if (count > 0) av::check(av_frame_get_buffer(samples.get(), 0), "allocate sound");
  return samples;
}

void AudioEncoder::configure(const AVFrame& samples) {
  resampler_.reset(swr_alloc());
  resampler_zero_ = static_cast<double>(samples_so_far()) / rate_;
  av::check(swr_config_frame(resampler_.get(), empty_samples(0).get(), &samples), "convert the sound");
  // Errors over 15 ms, which is less than a packet of AAC, are cut or filled at once. A clock that drifts is
  // allowed twice that, since its smaller errors are stretched away, at 1% at most.
  av::set_options(resampler_.get(),
                  clock_ == Clock::Drifting
                      ? "first_pts=0:min_hard_comp=0.03:min_comp=0.002:max_soft_comp=0.01:flags=res"
                      : "first_pts=0:min_hard_comp=0.015:min_comp=0.00001");
  av::check(swr_init(resampler_.get()), "convert the sound");
}

void AudioEncoder::end_at(double time) {
  if (std::isfinite(time)) limit_ = std::llround(time * rate_);
}

/// The resampler would hold all of a gap in memory at once.
void AudioEncoder::fill_silence(double until) {
  if (resampler_) resample(nullptr);
  resampler_.reset();
  const av::Samples silence = empty_samples(frame_size_);
  av_samples_set_silence(silence->extended_data, 0, frame_size_, encoder_->ch_layout.nb_channels,
                         encoder_->sample_fmt);
  while (samples_so_far() + frame_size_ < std::min<std::int64_t>(limit_, std::llround(until * rate_))) {
    enqueue(*silence);
    encode_whole_frames(frame_size_);
  }
}

void AudioEncoder::push(AVFrame& samples, double time) {
  constexpr double kLongGap = 1;
  const double gap = time - static_cast<double>(samples_so_far()) / rate_;
  if (encoded_ >= limit_ || gap + static_cast<double>(samples.nb_samples) / samples.sample_rate < -kLongGap)
    return;
  if (gap > kLongGap) fill_silence(time);
  if (samples.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&samples.ch_layout, samples.ch_layout.nb_channels);
  if (const std::array shape{samples.format, samples.sample_rate, samples.ch_layout.nb_channels};
      !resampler_ || shape != input_shape_) {
    configure(samples);
    input_shape_ = shape;
  }
  swr_next_pts(resampler_.get(), std::llround((time - resampler_zero_) * samples.sample_rate * rate_));
  resample(&samples);
  encode_whole_frames(frame_size_);
}

void AudioEncoder::resample(const AVFrame* samples) {
  const av::Samples converted = empty_samples(0);
  av::check(swr_convert_frame(resampler_.get(), converted.get(), samples), "convert the sound");
  if (converted->nb_samples > 0) enqueue(*converted);
}

void AudioEncoder::enqueue(const AVFrame& samples) {
  av::check(av_audio_fifo_write(waiting_.get(), reinterpret_cast<void**>(samples.extended_data),
                                samples.nb_samples),
            "queue sound");
}

void AudioEncoder::encode_whole_frames(int at_least) {
  while (av_audio_fifo_size(waiting_.get()) >= at_least && encoded_ < limit_) {
    const av::Samples frame = empty_samples(static_cast<int>(
        std::min<std::int64_t>({frame_size_, av_audio_fifo_size(waiting_.get()), limit_ - encoded_})));
    av::check(
        av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(frame->extended_data), frame->nb_samples),
        "queue sound");
    frame->pts = encoded_ + delay_;
    encoded_ += frame->nb_samples;
    send(frame.get());
  }
}

void AudioEncoder::send(const AVFrame* samples) {
  av::encode(*encoder_, samples,
             [&](AVPacket& packet) { muxer_.write(packet, stream_, encoder_->time_base); });
}

void AudioEncoder::finish() {
  if (resampler_) resample(nullptr);
  encode_whole_frames(1);
  send(nullptr);
}

}  // namespace halotone
