#pragma once

#include <deque>
#include <optional>

#include "app/media/libav.hpp"

namespace halotone {

/// Matches the frames that leave a decoder with the packets that went in. That gives each frame its time,
/// also where packets are stamped in the order that they are stored, and shows which frames never came.
class FrameTimes {
 public:
  /// Why a packet may give no frame, though nothing is wrong.
  enum class Excuse : std::uint8_t { None, Unwanted, Late };

  /// In ticks of the stream.
  struct Match {
    std::optional<std::int64_t> time;
    std::int64_t duration = 0;
    int lost = 0;  ///< Frames before it that did not come, with no excuse.
    int late = 0;  ///< Those that were left out to catch up.
  };

  /// Gives the packet a time to show at, if the stream has only times to decode at.
  void sent(AVPacket& packet, Excuse excuse);

  /// Says that the stamps are in the order that the packets are stored, whatever they seem.
  void distrust_stamps() { lacks_pts_ = true; }

  /// `delay` is how many frames the decoder holds back, to put them in order.
  Match received(const AVFrame& picture, int delay);

  /// Forgets the packets that have given no frame yet, and counts them.
  Match flush();

  /// Whether each packet's stamp is known to be its own picture's.
  [[nodiscard]] bool has_true_stamps(int delay) const {
    return lacks_pts_ == false && (reordered_ || delay == 0);
  }

  /// Whether a packet that was sent shows after `after`, and by `by`.
  [[nodiscard]] bool has_sent_between(std::int64_t after, std::int64_t by) const;

 private:
  struct Sent {
    std::int64_t pts;
    std::int64_t dts;
    std::int64_t duration;
    Excuse excuse;
  };

  void give_up_first(Match& match);

  std::deque<Sent> waiting_;  // By time.
  std::optional<bool> lacks_pts_;
  std::optional<std::int64_t> last_pts_;
  bool reordered_ = false;  // A packet has been stamped earlier than the one before, so stamps are true.
};

}  // namespace halotone
