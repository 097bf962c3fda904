#include "app/devices/microphone.hpp"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "app/base/log.hpp"
#include "app/base/queue.hpp"
#include "app/devices/sound_stream.hpp"
#include "app/media/write/audio_encoder.hpp"
#include "app/media/write/audio_track.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

class Microphone final : public AudioTrack {
 public:
  Microphone()
      : input_(SoundStream::Direction::In, AudioEncoder::kRate, 0.02),
        thread_([this](const std::stop_token& stop) { listen(stop); }) {}

  void attach(Muxer& muxer, double origin) override {
    encoder_ = std::make_unique<AudioEncoder>(muxer, kChannels);
    origin_ = origin;
  }

  void write_until(double time) override { write_chunks(time, 0); }

  void finish(double end) override {
    write_chunks(end, 0.2);
    encoder_->finish();
  }

 private:
  using Chunk = SoundStream::Chunk;
  static constexpr int kChannels = SoundStream::kChannels;
  static constexpr std::size_t kMostChunks = 1000;  // About 20 s.

  void listen(const std::stop_token& stop) {
    constexpr double kLongestSilence = 2;
    bool silent = false;
    try {
      for (double heard = now(); !stop.stop_requested();) {
        if (std::optional<Chunk> chunk = input_.read(0.1)) {
          heard = now();
          chunks_.push_over_oldest(std::move(*chunk));
          if (std::exchange(silent, false)) log::warning("the microphone is back.");
        } else if (now() - heard > kLongestSilence && !std::exchange(silent, true)) {
          log::warning("the microphone gives no sound. The recording goes on, and waits for it.");
        }
      }
    } catch (const Error& error) {
      log::warning(
          fmt::format("the microphone stopped ({}). The recording goes on without sound.", error.what()));
    }
    chunks_.close();
  }

  void write_chunks(double until, double patience) {
    while (written_until_ < until) {
      std::optional<Chunk> chunk = chunks_.pop(patience);
      if (!chunk) return;
      const av::Samples samples(av_frame_alloc());
      samples->format = AV_SAMPLE_FMT_S16;
      samples->sample_rate = AudioEncoder::kRate;
      samples->nb_samples = static_cast<int>(chunk->samples.size()) / kChannels;
      samples->data[0] = reinterpret_cast<std::uint8_t*>(chunk->samples.data());
      av_channel_layout_default(&samples->ch_layout, kChannels);
      written_until_ = chunk->time - origin_ + 1.0 * samples->nb_samples / AudioEncoder::kRate;
      if (written_until_ > 0) encoder_->push(*samples, chunk->time - origin_);
    }
  }

  SoundStream input_;
  Queue<Chunk> chunks_{kMostChunks};
  std::unique_ptr<AudioEncoder> encoder_;
  double origin_ = 0;
  double written_until_ = 0;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<AudioTrack> open_microphone() { return std::make_unique<Microphone>(); }

}  // namespace halotone
