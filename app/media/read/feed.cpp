#include "app/media/read/feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/trace.hpp"

namespace halotone {
namespace {

constexpr std::size_t kFramesAhead = 3;

/// A lap that should have ended this many seconds ago is given up.
constexpr double kLongestOverrun = 0.5;

void cut_to(SourceFrame& frame, TimeRange range) {
  const double end = frame.time + frame.duration;
  if (frame.time >= range.start && end <= range.end) return;
  frame.time = std::max(frame.time, range.start);
  frame.duration = std::min(end, range.end) - frame.time;
}

}  // namespace

Feed::Feed(std::unique_ptr<Source> source, FeedOptions options)
    : info_(source->info()),
      source_(std::move(source)),
      options_(std::move(options)),
      seek_to_(options_.range.start),
      status_(source_->status()),
      thread_([this] { capture(); }) {}

void Feed::capture() {
  Lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return closing_ || (!at_end_ && frames_.size() < kFramesAhead); });
    if (closing_) break;
    try {
      read_one(lock);
    } catch (const std::exception&) {
      if (!lock) lock.lock();
      failure_ = std::current_exception();
      at_end_ = !seek_to_;
    }
    if (frames_.empty() && !at_end_) continue;
    lock.unlock();
    changed_.notify_all();
    if (options_.on_frame) options_.on_frame();
    lock.lock();
  }
  std::unique_ptr<Source> source = std::move(source_);
  std::deque<FeedFrame> frames = std::exchange(frames_, {});
  lock.unlock();
  frames.clear();
  source.reset();
  source_gone_.set_value();
}

/// The lock is let go while the source works.
void Feed::read_one(Lock& lock) {
  const std::optional<double> target = std::exchange(seek_to_, std::nullopt);
  const TimeRange range = options_.range;
  if (target) {
    ++lap_;
    reached_.reset();
    whole_lap_ = *target <= range.start;
  }
  const double due = pace_ && pace_->lap == lap_ ? now() - pace_->epoch : -kNever;
  if (reached_ && due > range.end + kLongestOverrun) {
    dropped_ += static_cast<int>(std::lround((range.end - *reached_) * info_.rate));
    end_lap();
    return;
  }
  FeedFrame frame{.framing = options_.framing, .lap = lap_, .follows_jump = !reached_};
  lock.unlock();

  const double begun = now();
  const Source::Read read = [&] {
    const TraceRange trace("decode");
    if (target) source_->seek(*target);
    source_->catch_up(std::min(due, range.end));
    return source_->read(frame);
  }();
  const bool got = read == Source::Read::Picture;
  const bool early = got && range.start > 0 && frame.time + frame.duration <= range.start + kTimeSlack;
  const bool late = got && frame.time >= range.end - kTimeSlack;
  if (got && !early && !late) {
    if (info_.live && !clock_zero_) clock_zero_ = frame.time;
    frame.picture.time = frame.time - clock_zero_.value_or(0);
    cut_to(frame, range);
    frame.framed = frame.is_framed ? frame.picture : framed(frame.picture, frame.framing);
    frame.captured = now();
    frame.decode_us = frame.decode_us.value_or(1e6 * (frame.captured - begun));
  }

  lock.lock();
  status_ = source_->status();
  if (seek_to_) return;
  if (read == Source::Read::End || late) {
    end_lap();
  } else if (got && !early) {
    reached_ = frame.time + frame.duration;
    if (info_.live && !frames_.empty()) {
      frame.follows_jump = frames_.front().follows_jump;
      frames_.clear();
      ++dropped_;
    }
    frames_.push_back(std::move(frame));
  }
}

void Feed::end_lap() {
  if (whole_lap_ && !reached_ && options_.range == TimeRange())
    throw Error(fmt::format("'{}' gave no picture.", info_.name));
  if (whole_lap_ && !reached_) {
    throw UsageError(
        fmt::format("no frame lies between --start and --end. The clip runs from {:.3f} to {:.3f} s.",
                    info_.start, status_.end));
  }
  at_end_ = !options_.loop || !(info_.seekable || info_.still);
  if (!at_end_) seek_to_ = options_.range.start;
}

std::optional<FeedFrame> Feed::next(double seconds) {
  Lock lock(mutex_);
  if (seconds > 0) {
    changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                      [&] { return !frames_.empty() || at_end_; });
  }
  if (frames_.empty()) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return std::nullopt;
  }
  std::optional<FeedFrame> frame = std::move(frames_.front());
  frames_.pop_front();
  lock.unlock();
  changed_.notify_all();
  return frame;
}

bool Feed::has_frame() const {
  const std::scoped_lock lock(mutex_);
  return !frames_.empty();
}

bool Feed::ended() const {
  const std::scoped_lock lock(mutex_);
  return at_end_ && frames_.empty() && !failure_;
}

void Feed::seek(double time, TimeRange range) {
  const std::scoped_lock lock(mutex_);
  seek_to_ = time;
  options_.range = range;
  at_end_ = false;
  frames_.clear();
  changed_.notify_all();
}

void Feed::set_framing(const Framing& framing) {
  const std::scoped_lock lock(mutex_);
  options_.framing = framing;
}

void Feed::set_pace(std::optional<Pace> pace) {
  const std::scoped_lock lock(mutex_);
  pace_ = pace;
}

std::shared_future<void> Feed::close() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  if (source_) source_->interrupt();
  changed_.notify_all();
  return closed_;
}

SourceStatus Feed::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

int Feed::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_ + status_.skipped;
}

}  // namespace halotone
