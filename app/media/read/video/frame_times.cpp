#include "app/media/read/video/frame_times.hpp"

#include <algorithm>

namespace halotone {

void FrameTimes::sent(AVPacket& packet, Excuse excuse) {
  constexpr std::size_t kMostWaiting = 1 << 14;
  lacks_pts_ = lacks_pts_.value_or(packet.pts == AV_NOPTS_VALUE);
  if (*lacks_pts_ && packet.dts != AV_NOPTS_VALUE) packet.pts = packet.dts;
  if (packet.pts == AV_NOPTS_VALUE) {
    reordered_ = true;  // Only some frames have stamps, so those cannot be shared out.
    return;
  }
  reordered_ = reordered_ || packet.pts < last_pts_.value_or(packet.pts);
  last_pts_ = packet.pts;
  if ((packet.flags & AV_PKT_FLAG_DISCARD) != 0) return;  // An edit list has cut it.
  if (waiting_.size() == kMostWaiting) waiting_.pop_front();
  waiting_.insert(std::ranges::upper_bound(waiting_, packet.pts, {}, &Sent::pts),
                  {packet.pts, packet.dts, packet.duration, excuse});
}

void FrameTimes::give_up_first(Match& match) {
  match.lost += waiting_.front().excuse == Excuse::None ? 1 : 0;
  match.late += waiting_.front().excuse == Excuse::Late ? 1 : 0;
  waiting_.pop_front();
}

FrameTimes::Match FrameTimes::received(const AVFrame& picture, int delay) {
  Match match;
  if (picture.pts == AV_NOPTS_VALUE) {
    if (picture.pkt_dts != AV_NOPTS_VALUE) match.time = picture.pkt_dts;
    return match;
  }
  match.time = picture.pts;
  if (!reordered_ && delay > 0 && !waiting_.empty() && (*lacks_pts_ || waiting_.front().pts != picture.pts)) {
    // Frames take the stamps in turn. `pkt_dts` is that of the packet which pushed this frame out, so more
    // stamps before it than the decoder holds frames are those of frames that were lost.
    while (std::ssize(waiting_) > delay && picture.pkt_dts != AV_NOPTS_VALUE &&
           waiting_[delay].dts != AV_NOPTS_VALUE && waiting_[delay].dts < picture.pkt_dts)
      give_up_first(match);
    if (picture.pkt_dts != AV_NOPTS_VALUE || waiting_.front().excuse == Excuse::None)
      match.time = waiting_.front().pts;
  }
  while (!waiting_.empty() && waiting_.front().pts < *match.time) give_up_first(match);
  if (!waiting_.empty() && waiting_.front().pts == *match.time) {
    match.duration = waiting_.front().duration;
    waiting_.pop_front();
  }
  return match;
}

FrameTimes::Match FrameTimes::flush() {
  Match match;
  while (!waiting_.empty()) give_up_first(match);
  last_pts_.reset();
  return match;
}

bool FrameTimes::has_sent_between(std::int64_t after, std::int64_t by) const {
  const auto found = std::ranges::upper_bound(waiting_, after, {}, &Sent::pts);
  return found != waiting_.end() && found->pts <= by;
}

}  // namespace halotone
