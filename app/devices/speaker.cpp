#include "app/devices/speaker.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "app/devices/sound_stream.hpp"
#include "app/media/sound/unbroken_sound.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

constexpr int kSpeakerRate = 48000;

/// A clip's samples by their place. It keeps the last second, so that a small step back needs no seek.
class SampleWindow {
 public:
  explicit SampleWindow(SoundDecoder& decoder) : sound_(decoder, kSpeakerRate, kChannels) {}

  void fill(long place, double gain, std::span<std::int16_t> out) {
    if (place < first_ || (place > end() + kSpeakerRate && !ended_)) {
      sound_.seek(place);
      samples_.clear();
      first_ = place;
      ended_ = false;
    }
    while (!ended_ && end() < place + std::ssize(out) / kChannels) {
      const std::optional<std::vector<float>> more = sound_.read();
      ended_ = !more;
      if (more) samples_.insert(samples_.end(), more->begin(), more->end());
    }
    for (std::size_t i = 0, from = (place - first_) * kChannels; i < out.size() && from + i < samples_.size();
         ++i)
      out[i] = static_cast<std::int16_t>(std::fmin(std::fmax(gain * samples_[from + i], -1), 1) * INT16_MAX);
    const long old = std::clamp(place - kSpeakerRate - first_, 0L, end() - first_);
    samples_.erase(samples_.begin(), samples_.begin() + old * kChannels);
    first_ += old;
  }

 private:
  static constexpr int kChannels = SoundStream::kChannels;

  [[nodiscard]] long end() const { return first_ + std::ssize(samples_) / kChannels; }

  UnbrokenSound sound_;
  std::deque<float> samples_;
  long first_ = 0;
  bool ended_ = false;
};

}  // namespace

void Speaker::follow(std::optional<double> epoch, double volume) {
  const std::scoped_lock lock(mutex_);
  epoch_ = epoch;
  volume_ = volume;
}

std::string Speaker::why_silent() const {
  const std::scoped_lock lock(mutex_);
  return why_silent_;
}

void Speaker::run(const Path& clip, const std::stop_token& stop) {
  try {
    play(clip, stop);
  } catch (const std::exception& error) {
    const std::scoped_lock lock(mutex_);
    why_silent_ = error.what();
  }
}

void Speaker::play(const Path& clip, const std::stop_token& stop) {
  constexpr long kChunk = kSpeakerRate / 100;
  constexpr long kUnnoticed = kSpeakerRate / 40;  // Sound goes on unbroken while it is this near its picture.
  constexpr double kQueuedSeconds = 0.08;
  const std::unique_ptr<SoundDecoder> decoder = open_sound(clip, kSpeakerRate, SoundStream::kChannels);
  if (!decoder) throw Error("the clip has no sound.");
  SoundStream output(SoundStream::Direction::Out, kSpeakerRate, kQueuedSeconds);
  SampleWindow window(*decoder);
  for (long place = 0; !stop.stop_requested();) {
    std::vector<std::int16_t> samples(kChunk * SoundStream::kChannels);
    const std::optional<double> heard = output.await_room(samples.size(), 0.1);
    if (!heard) continue;
    std::unique_lock lock(mutex_);
    const auto [epoch, volume] = std::pair(epoch_, volume_);
    lock.unlock();
    if (epoch && volume > 0) {
      const long wanted = std::lround((*heard - *epoch) * kSpeakerRate);
      if (std::abs(wanted - place) > kUnnoticed) place = std::max(0L, wanted);
      window.fill(place, volume * volume, samples);
      place += kChunk;
    }
    output.write(samples);
  }
}

}  // namespace halotone
