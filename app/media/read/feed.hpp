#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "app/media/framer.hpp"
#include "app/media/source.hpp"

namespace halotone {

/// A source's frame, with its times cut to the range. The picture's own time is not cut, so that a filter
/// sees the same wherever a range starts. A camera's counts from its first frame.
struct FeedFrame : SourceFrame {
  Frame framed;  ///< What the chain is given.
  Framing framing;
  double captured = 0;        ///< `now()` when it was ready.
  int lap = 0;                ///< Each seek, and each turn of the loop, starts another.
  bool follows_jump = false;  ///< It is the first of its lap.
};

struct FeedOptions {
  Framing framing;
  TimeRange range;
  bool loop = false;               ///< If the source can go back.
  std::function<void()> on_frame;  ///< Called on the capture thread, to wake whoever takes frames.
};

/// How fast frames are wanted.
struct Pace {
  int lap = 0;
  double epoch = 0;  ///< When the lap's time zero was due, on the clock of `now()`.
};

/// Reads a source on a thread of its own. A live one keeps only its newest frame. Any other waits for room.
class Feed {
 public:
  Feed(std::unique_ptr<Source> source, FeedOptions options);
  ~Feed() { close(); }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;

  /// Nothing if no frame comes within `seconds`, or at the end. After the frames from before an error, it
  /// throws that, once.
  std::optional<FeedFrame> next(double seconds);

  [[nodiscard]] bool has_frame() const;

  /// Whether all that there is has been taken. A seek starts it again.
  [[nodiscard]] bool ended() const;

  /// No frame from before the seek is given after it.
  void seek(double time, TimeRange range);

  /// For frames that are not read yet.
  void set_framing(const Framing& framing);

  /// With a pace, a source that falls behind it may skip frames.
  void set_pace(std::optional<Pace> pace);

  /// Does not wait. The source is destroyed on the capture thread, and then the result is ready.
  std::shared_future<void> close();

  [[nodiscard]] const SourceInfo& info() const { return info_; }
  [[nodiscard]] SourceStatus status() const;

  /// Frames that a newer one replaced before they were taken, or that were skipped to keep the pace.
  [[nodiscard]] int dropped() const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  void capture();
  void read_one(Lock& lock);
  void end_lap();

  const SourceInfo info_;
  std::optional<double> clock_zero_;  // The capture thread's: when a camera gave its first frame.

  mutable std::mutex mutex_;  // Guards all that follows. Only the capture thread reads from the source.
  std::condition_variable changed_;
  std::unique_ptr<Source> source_;
  FeedOptions options_;
  std::deque<FeedFrame> frames_;
  std::optional<double> seek_to_;
  std::optional<Pace> pace_;
  int lap_ = 0;
  std::optional<double> reached_;  // When the lap's latest frame ends.
  bool whole_lap_ = true;          // It began at the start of the range.
  bool at_end_ = false;
  bool closing_ = false;
  int dropped_ = 0;
  SourceStatus status_;
  std::exception_ptr failure_;

  std::promise<void> source_gone_;
  std::shared_future<void> closed_ = source_gone_.get_future();
  std::jthread thread_;
};

}  // namespace halotone
