#include "app/session/soundtrack.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/base/log.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

ClipLevels* Soundtrack::clip() {
  if (clip_) return clip_->get();
  try {
    clip_.emplace();
    if (source_.has_tracks) clip_ = ClipLevels::open(source_.name);
  } catch (const Error& error) {
    log::warning(error.what());
  }
  return clip_->get();
}

std::optional<SoundLevels> Soundtrack::levels(double time, double patience) {
  if (source_.live) return (listener_ ? *listener_ : listener_.emplace()).latest();
  if (clip() != nullptr) return clip()->at(time, patience);
  if (!std::exchange(said_, true)) {
    log::warning(
        fmt::format("'{}' has no sound, so the values that follow it stay as in silence. Use a clip with "
                    "sound, or a camera.",
                    source_.label));
  }
  return SoundLevels();
}

}  // namespace halotone
