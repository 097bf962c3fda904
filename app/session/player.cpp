#include "app/session/player.hpp"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "kernels/base/clock.hpp"

namespace halotone {
namespace {

/// Further behind than this, a clip loses frames, and any other source slows down.
constexpr double kLongestLag = 0.25;

/// A caller that stays away longer than this was stopped, as in a sleeping laptop, and is not merely slow.
constexpr double kLongestAbsence = 3;

constexpr std::size_t kRateFrames = 30;

/// Far enough from a frame's edge to be in the frame beside it.
constexpr double kAcrossEdge = 2 * kTimeSlack;

void sleep_for(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

}  // namespace

Player::Player(std::unique_ptr<Source> source, const FeedOptions& options, Clock clock)
    : clock_(clock),
      range_(options.range),
      framing_(options.framing),
      feed_(std::move(source), options),
      position_(range_.start) {}

bool Player::resting() const { return !at_once_ && (paused_ || (info().still && !repeating_)); }

double Player::due_time(const FeedFrame& frame) const {
  if (info().live) return std::min(frame.time, now());
  const double scheduled = due_ + (frame.follows_jump ? last_duration_ : frame.time - last_time_);
  const bool forgiven = (!keeps_pace_ || frame.follows_jump) && scheduled < now() - kLongestLag;
  return at_once_ || forgiven ? now() : scheduled;
}

std::optional<FeedFrame> Player::next(double patience) {
  try {
    std::optional<FeedFrame> frame =
        clock_ == Clock::Offline ? feed_.next(patience) : next_in_real_time(patience);
    if (!frame) return std::nullopt;
    reframe(*frame);
    position_ = frame->time;
    while (!at_once_ && !moves_.empty()) {
      const Move move = moves_.front();
      moves_.pop_front();
      make(move);
    }
    return frame;
  } catch (const std::exception&) {
    at_once_ = false;
    moves_.clear();
    throw;
  }
}

std::optional<FeedFrame> Player::next_in_real_time(double patience) {
  if (now() - std::exchange(asked_at_, now()) > kLongestAbsence) {
    keeps_pace_ = false;
    feed_.set_pace(std::nullopt);
  }
  if (resting()) {
    // A paused camera's frames are let go, and are no loss.
    if (info().live) dropped_on_purpose_ = feed_.dropped() - dropped_before_pause_;
    sleep_for(patience);
    return std::nullopt;
  }
  for (;; ++too_late_) {
    if (!pending_) pending_ = feed_.next(patience);
    if (!pending_) {
      if (feed_.ended()) sleep_for(patience);
      return std::nullopt;
    }
    const double due = due_time(*pending_);
    sleep_for(std::min(patience, due - now()));
    if (due > now()) return std::nullopt;
    std::optional<FeedFrame> frame = std::exchange(pending_, std::nullopt);
    arrive(*frame, due);
    if (due + frame->duration > now() - kLongestLag || !keeps_pace_ || !feed_.has_frame()) return frame;
  }
}

void Player::arrive(const FeedFrame& frame, double due) {
  // The frame after a start is excused too, since the first one's work includes planning.
  keeps_pace_ = info().seekable && !at_once_;
  at_once_ = false;
  if (keeps_pace_) feed_.set_pace(Pace{frame.lap, due - frame.time});
  due_ = due;
  last_time_ = frame.time;
  last_duration_ = frame.duration;
  durations_.push_back(frame.duration);
  if (durations_.size() > kRateFrames) durations_.pop_front();
}

double Player::idle_seconds(double longest) const {
  longest = std::max(longest, 0.0);
  if (resting()) return longest;
  if (pending_) return std::clamp(due_time(*pending_) - now(), 0.0, longest);
  return feed_.has_frame() ? 0 : longest;
}

void Player::set_paused(bool paused) {
  if (paused == paused_) return;
  paused_ = paused;
  dropped_before_pause_ = dropped();
  feed_.set_pace(std::nullopt);
  if (!paused) {
    at_once_ = true;
  } else if (!at_once_ && status().skipped > skipped_before_seek_) {
    go_to(position_);  // The frames read ahead have gaps, which a step must not have.
  }
}

void Player::seek(double time) { ask({.kind = Move::Kind::Seek, .time = time}); }
void Player::mark_in() { ask({.kind = Move::Kind::MarkIn}); }
void Player::mark_out() { ask({.kind = Move::Kind::MarkOut}); }
void Player::set_range(TimeRange range) { ask({.kind = Move::Kind::Range, .range = range}); }

void Player::step(int direction) {
  constexpr double kLongestQueue = 1;  // Seconds. A held key must not go on stepping long after it is let go.
  set_paused(true);
  if (!info().seekable) {
    at_once_ = direction > 0;
  } else if (moves_.empty() || now() - moves_.front().asked < kLongestQueue) {
    ask({.kind = direction > 0 ? Move::Kind::Forward : Move::Kind::Back});
  }
}

void Player::ask(Move move) {
  if (!info().seekable) return;
  const bool is_seek = move.kind == Move::Kind::Seek;
  if (moves_.empty() && (is_seek || !at_once_)) {
    make(move);
    return;
  }
  if (is_seek && moves_.back().kind == Move::Kind::Seek) moves_.pop_back();
  move.asked = now();
  moves_.push_back(move);
}

void Player::make(const Move& move) {
  const double frame_end = last_time_ + last_duration_;
  switch (move.kind) {
    case Move::Kind::Seek:
      // What is shown is what plays. The range's new edge is known once the frame is.
      if (move.time < range_.start - kTimeSlack && range_.start > 0) {
        range_.start = 0;
        moves_.push_front({.kind = Move::Kind::MarkIn, .asked = now()});
      } else if (move.time >= range_.end) {
        range_.end = kNever;
        moves_.push_front({.kind = Move::Kind::MarkOut, .asked = now()});
      }
      go_to(move.time);
      return;
    case Move::Kind::Back:
      go_to(last_time_ - kAcrossEdge);
      return;
    case Move::Kind::Forward:
      at_once_ = frame_end < std::min(range_.end, length()) - kTimeSlack;
      return;
    case Move::Kind::MarkIn:
      range_.start = last_time_ > info().start + kTimeSlack ? last_time_ : 0;
      break;
    case Move::Kind::MarkOut:
      range_.end = frame_end < length() - kTimeSlack ? frame_end : kNever;
      break;
    case Move::Kind::Range:
      range_ = move.range;
      break;
  }
  go_to(last_time_);  // Frames read ahead may have looped at the old range's end.
}

void Player::go_to(double time) {
  position_ = std::max(range_.start, std::min(time, range_.end - kAcrossEdge));
  pending_.reset();
  feed_.seek(position_, range_);
  skipped_before_seek_ = status().skipped;
  at_once_ = true;
}

void Player::set_framing(const Framing& framing) {
  framing_ = framing;
  feed_.set_framing(framing);
}

void Player::reframe(FeedFrame& frame) {
  if (frame.framing == framing_) return;
  frame.framed = framed(frame.picture, framing_);
  frame.framing = framing_;
}

double Player::delivered_rate() const {
  const double seconds = std::reduce(durations_.begin(), durations_.end());
  return seconds > 0 && status().trouble.empty() ? static_cast<double>(durations_.size()) / seconds : 0;
}

}  // namespace halotone
