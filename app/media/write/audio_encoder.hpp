#pragma once

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include <array>
#include <limits>

#include "app/media/write/muxer.hpp"

namespace halotone {

/// Encodes the sound that a container takes, into a stream of its own. Samples are placed by their
/// times rather than by counting: gaps are filled, overlaps cut, and a clock that drifts is followed by
/// stretching.
class AudioEncoder {
 public:
  static constexpr int kRate = 48000;

  /// For a microphone.
  AudioEncoder(Muxer& muxer, int channels);
  /// For a clip's sound, which has the picture's clock and is never stretched.
  AudioEncoder(Muxer& muxer, const AVCodecContext& decoder);

  [[nodiscard]] int stream() const { return stream_; }

  /// What lies from that time on is left out.
  void end_at(double time);

  /// `time` is that of the first sample. What lies before zero is left out.
  void push(AVFrame& samples, double time);
  void finish();

 private:
  enum class Clock : std::uint8_t { Drifting, Shared };

  AudioEncoder(Muxer& muxer, av::Codec encoder, Clock clock);
  void configure(const AVFrame& samples);
  void fill_silence(double until);
  [[nodiscard]] std::int64_t samples_so_far() const { return encoded_ + av_audio_fifo_size(waiting_.get()); }
  void enqueue(const AVFrame& samples);
  void resample(const AVFrame* samples);
  void encode_whole_frames(int at_least);
  void send(const AVFrame* samples);
  [[nodiscard]] av::Samples empty_samples(int count) const;

  Muxer& muxer_;
  Clock clock_;
  av::Codec encoder_;
  int rate_;
  int delay_ = 0;  // Samples by which the container counts times late.
  int frame_size_ = 0;
  int stream_ = 0;
  std::unique_ptr<SwrContext, av::Free<swr_free>> resampler_;
  double resampler_zero_ = 0;         // When its first sample goes.
  std::array<int, 3> input_shape_{};  // Format, rate and channels.
  std::unique_ptr<AVAudioFifo, void (*)(AVAudioFifo*)> waiting_{nullptr, av_audio_fifo_free};
  std::int64_t encoded_ = 0;
  std::int64_t limit_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace halotone
