#pragma once

#include "app/devices/listener.hpp"
#include "app/media/sound/clip_levels.hpp"
#include "app/media/source.hpp"

namespace halotone {

/// The sound that goes with a source: a clip's own, or the microphone's for a camera. Neither is opened until
/// it is asked for.
class Soundtrack {
 public:
  explicit Soundtrack(SourceInfo source) : source_(std::move(source)) {}

  /// Nothing if a clip's are not known within `patience` seconds. With no sound, it says so once.
  std::optional<SoundLevels> levels(double time, double patience);
  /// Closes the microphone.
  void rest() { listener_.reset(); }
  [[nodiscard]] bool microphone_is_on() const { return listener_ && !listener_->failed(); }

  /// Null for a source with no sound of its own.
  ClipLevels* clip();

 private:
  SourceInfo source_;
  std::optional<std::unique_ptr<ClipLevels>> clip_;
  std::optional<Listener> listener_;
  bool said_ = false;
};

}  // namespace halotone
