#include "app/media/sound/unbroken_sound.hpp"

#include <algorithm>
#include <cmath>

namespace halotone {

std::optional<std::vector<float>> UnbrokenSound::read() {
  const long slack = rate_ / 200;  // Containers round times by less.
  if (!next_) next_ = decoder_.read();
  if (!next_) return std::nullopt;
  const long gap = std::lround(next_->time * rate_) - reached_;
  std::vector<float> samples;
  if (gap > slack) {
    samples.resize(std::min<long>(gap, rate_) * channels_);
  } else {
    const long overlap = gap < -slack ? std::min(-gap * channels_, std::ssize(next_->samples)) : 0;
    samples.assign(next_->samples.begin() + overlap, next_->samples.end());
    next_.reset();
  }
  reached_ += std::ssize(samples) / channels_;
  return samples;
}

void UnbrokenSound::seek(long place) {
  decoder_.seek(static_cast<double>(place) / rate_);
  next_.reset();
  reached_ = place;
}

}  // namespace halotone
