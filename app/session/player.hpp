#pragma once

#include "app/media/read/feed.hpp"

namespace halotone {

enum class Clock : std::uint8_t {
  RealTime,  ///< A camera's frames as they come, and the rest at their own speed, in a loop.
  Offline,   ///< Every frame once, as soon as it is there.
};

/// Hands out a source's frames when they are due. A clip that cannot be decoded or filtered in real time
/// keeps its pace, and loses frames.
class Player {
 public:
  Player(std::unique_ptr<Source> source, const FeedOptions& options, Clock clock);

  /// The next frame if it is due within `patience` seconds. Throws what the source threw.
  std::optional<FeedFrame> next(double patience);

  /// When the frame last handed out was due, on the clock of `now()`.
  [[nodiscard]] double due() const { return due_; }

  /// When the clip's time zero was due, while it plays. Nothing while it is paused, or on its way to another
  /// place.
  [[nodiscard]] std::optional<double> epoch() const {
    return paused_ || at_once_ ? std::nullopt : std::optional(due_ - last_time_);
  }
  /// How long a caller that is woken by the feed may sleep. At most `longest`.
  [[nodiscard]] double idle_seconds(double longest) const;

  /// Whether a source that does not loop has given all that it has.
  [[nodiscard]] bool ended() const { return !pending_ && feed_.ended(); }

  [[nodiscard]] bool paused() const { return paused_; }
  void set_paused(bool paused);

  /// Whether a still is handed out again and again, as a recording needs, or only once.
  void set_repeating(bool repeating) { repeating_ = repeating; }

  // Each of these moves goes on from where the one before it arrives, even if that is still on its way.

  /// Shows the frame at that time next, even while paused. Going outside the range widens it.
  void seek(double time);

  /// Pauses, and moves by one frame in that direction. A source with no timeline can only go forward.
  void step(int direction);

  /// Starts the range at the frame on show, or ends it after that.
  void mark_in();
  void mark_out();

  void set_range(TimeRange range);
  [[nodiscard]] TimeRange range() const { return range_; }

  /// The time of the frame last handed out, or the one that a seek is on its way to.
  [[nodiscard]] double position() const { return position_; }

  /// When a clip ends, as far as is known.
  [[nodiscard]] double length() const { return status().end; }

  [[nodiscard]] const Framing& framing() const { return framing_; }
  void set_framing(const Framing& framing);

  /// Brings a frame that was handed out up to the present framing.
  void reframe(FeedFrame& frame);

  /// Lets the source go, without waiting. No frame comes after it.
  std::shared_future<void> close() { return feed_.close(); }

  [[nodiscard]] const SourceInfo& info() const { return feed_.info(); }
  [[nodiscard]] SourceStatus status() const { return feed_.status(); }
  [[nodiscard]] int dropped() const { return feed_.dropped() + too_late_ - dropped_on_purpose_; }

  /// Frames a second that the source has really delivered of late.
  [[nodiscard]] double delivered_rate() const;

 private:
  struct Move {
    enum class Kind : std::uint8_t { Seek, Back, Forward, MarkIn, MarkOut, Range };

    Kind kind;
    double time = 0;
    TimeRange range;
    double asked = 0;  // On the clock of `now()`.
  };

  [[nodiscard]] bool resting() const;
  [[nodiscard]] double due_time(const FeedFrame& frame) const;
  std::optional<FeedFrame> next_in_real_time(double patience);
  void arrive(const FeedFrame& frame, double due);
  void ask(Move move);
  void make(const Move& move);
  void go_to(double time);

  Clock clock_;
  TimeRange range_;
  Framing framing_;
  Feed feed_;
  std::optional<FeedFrame> pending_;
  std::deque<Move> moves_;  // They wait for the frame that is on its way.
  bool paused_ = false;
  bool repeating_ = true;
  bool at_once_ = true;      // The next frame is due as soon as it is there.
  bool keeps_pace_ = false;  // Lateness is made up for by losing frames. Otherwise it is forgiven.
  double asked_at_ = 0;      // When `next` was last called.
  double due_ = 0;
  double last_time_ = 0;
  double last_duration_ = 0;
  double position_ = 0;
  int too_late_ = 0;
  int skipped_before_seek_ = 0;
  int dropped_on_purpose_ = 0;
  int dropped_before_pause_ = 0;
  std::deque<double> durations_;
};

}  // namespace halotone
