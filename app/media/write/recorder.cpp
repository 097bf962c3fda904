#include "app/media/write/recorder.hpp"

#include <cmath>
#include <thread>
#include <utility>

#include "app/base/log.hpp"
#include "app/media/write/letterbox.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/trace.hpp"

namespace halotone {
namespace {

constexpr std::size_t kQueuedFrames = 4;
constexpr std::size_t kQueuedLiveFrames = 30;

// Queued frames die with the process. With a container's quarter of a second, this keeps the loss under one.
constexpr double kLongestBacklog = 0.4;

}  // namespace

long long slot_from(double seconds, double duration, double fps) {
  return std::llround(std::ceil((seconds - 0.45 * std::min(duration, 1 / fps)) * fps));
}

Recorder::Recorder(std::unique_ptr<Sink> sink, const OutputOptions& options, Memory memory)
    : wish_(sink->wish()),
      takes_alpha_(sink->takes_alpha()),
      live_(options.live),
      fps_(options.fps),
      repeats_(options.fps > 0 && output_format(options.path).repeats()),
      matte_(options.matte.value_or(0)),
      origin_(options.origin),
      cut_off_(options.end),
      pool_(memory),
      queue_(live_ ? kQueuedLiveFrames : kQueuedFrames) {
  thread_ = std::async(std::launch::async, [this, given = std::move(sink)]() mutable {
    const std::shared_ptr<void> last_to_go(nullptr, [this](void*) { sink_gone_ = true; });
    const std::unique_ptr<Sink> own =
        std::move(given);  // So that it is closed by the time the future is ready.
    try {
      write_all(*own);
    } catch (const std::exception&) {
      queue_.close();
      throw;
    }
  });
}

Recorder::~Recorder() {
  if (!thread_.valid()) return;
  abandoned_ = !live_ || frames_ == 0;
  try {
    finish();
  } catch (const std::exception& error) {
    log::error(error.what());
  }
}

/// A hardware encoder may itself be waiting for the GPU, so the wait has an end.
void Recorder::end_from_any_thread() {
  if (!live_) abandoned_ = true;
  close();
  for (const double end = now() + kHangSeconds; !sink_gone_ && now() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

void Recorder::write_all(Sink& sink) {
  const auto count = [&] {
    frames_written_ = sink.frames();
    bytes_ = sink.bytes();
  };
  std::optional<OutputFrame> held;
  Size size;
  const BufferPool fitted(Memory::Pageable);
  for (double opened = 0; !queue_.drained() && !abandoned_ && !sink.closed();) {
    std::optional<OutputFrame> frame = queue_.pop(1);
    if (!frame) continue;
    const TraceRange range("encode");
    // The first frame opens the encoder. That wait happens once, and says nothing of its speed.
    if (opened > 0) writing_since_ = std::max(frame->captured, opened);
    if (opened == 0) size = frame->size();
    frame = letterboxed(*frame, size, fitted);
    if (repeats_) {
      write_in_slots(sink, std::move(*frame), held);
    } else {
      sink.write(*frame);
    }
    if (opened == 0) opened = now();
    writing_since_ = 0;
    count();
  }
  queue_.close();
  if (!abandoned_) sink.finish();
  count();
}

/// Writes a frame into each slot that it lasts, after the one that is `held` into any that were left empty.
void Recorder::write_in_slots(Sink& sink, OutputFrame frame, std::optional<OutputFrame>& held) {
  const double start = frame.time;
  const double captured = frame.captured;
  const double end = start + frame.duration;
  // A take that is behind would only fall further.
  const auto has_time = [&] { return !abandoned_ && (!live_ || now() - captured <= kLongestBacklog); };
  const auto repeat_until = [&](double time) {
    while (held && held->time + 1.001 / fps_ < time && has_time()) {
      held->time += 1 / fps_;
      held->duration = std::min(1 / fps_, time - held->time);
      sink.write(*held);
    }
  };
  repeat_until(start);
  held = std::move(frame);
  held->duration = std::min(1 / fps_, held->duration);
  sink.write(*held);
  repeat_until(end);
}

std::optional<OutputFrame> Recorder::admit(double time, double duration, Size size, const Palette& palette) {
  // A take may end at any moment, so it cannot promise that a frame stays up for long. Later ones repeat it.
  constexpr double kLongestLiveFrame = 0.2;
  if (live_) duration = std::min(duration, kLongestLiveFrame);
  first_time_ = first_time_.value_or(time);
  end_ = time + duration;
  long long slot = 0;
  if (fps_ > 0) {
    // A frame is kept if a slot starts while it shows, and then stays up for as many as do.
    const double origin = origin_.value_or(*first_time_);
    const long long next = slot_from(end_ - origin, duration, fps_);
    slot = last_slot_ < 0 ? std::llround(std::floor((time - origin + kTimeSlack) * fps_)) : last_slot_ + 1;
    if (next <= slot) return std::nullopt;
    if (live_) slot = std::max(slot, slot_from(time - origin, duration, fps_) - 1);
    last_slot_ = next - 1;
    time = origin + static_cast<double>(slot) / fps_;
    duration = static_cast<double>(last_slot_ + 1 - slot) / fps_;
    if (cut_off_ && !live_) duration = std::min(duration, *cut_off_ - time);
  }
  if (const double since = writing_since_;
      live_ && (queue_.full() || (since > 0 && now() - since > kLongestBacklog))) {
    ++dropped_;
    return std::nullopt;
  }
  first_size_ = first_size_.value_or(size);
  FrameFormat format = wish_(*first_size_, palette);
  if (size != first_size_) format.size = format.pixels.whole_size(size);
  OutputFrame frame{.time = time, .duration = duration, .captured = now()};
  frame.borrow(format, pool_);
  frame.picture.palette = palette;
  if (!takes_alpha_) frame.picture.matte = matte_;
  return frame;
}

void Recorder::push(OutputFrame frame) {
  if (queue_.push(std::move(frame))) ++frames_;
}

bool Recorder::done() const {
  return !thread_.valid() || thread_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void Recorder::finish() {
  close();
  thread_.get();
}

}  // namespace halotone
