#include "app/devices/listener.hpp"

#include <fmt/format.h>

#include "app/base/log.hpp"
#include "app/devices/sound_stream.hpp"
#include "app/media/sound/sound_meter.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

SoundLevels Listener::latest() const {
  const std::scoped_lock lock(mutex_);
  return levels_;
}

void Listener::listen(const std::stop_token& stop) {
  constexpr double kFloor = 5e-3;  // -46 dB, which is above a quiet room.
  constexpr double kChunkSeconds = 0.005;
  const auto keep = [this](const SoundLevels& levels, float /*amplitude*/) {
    const std::scoped_lock lock(mutex_);
    levels_ = levels;
  };
  try {
    SoundStream input(SoundStream::Direction::In, SoundMeter::kRate, kChunkSeconds);
    SoundMeter meter(kFloor);
    while (!stop.stop_requested()) {
      std::vector<float> samples(SoundMeter::kRate / 10);
      if (const std::optional<SoundStream::Chunk> chunk = input.read(0.1)) {
        samples.resize(chunk->samples.size() / SoundStream::kChannels);
        for (std::size_t i = 0; i < samples.size(); ++i)
          samples[i] = static_cast<float>(chunk->samples[2 * i] + chunk->samples[2 * i + 1]) / 65536;
      }
      meter.push(samples, keep);
    }
  } catch (const Error& error) {
    log::warning(fmt::format("there is no sound to follow, so values stay as in silence: {}", error.what()));
    keep({}, 0);
    failed_ = true;
  }
}

}  // namespace halotone
