#pragma once

#include <atomic>
#include <future>

#include "app/base/hang_watch.hpp"
#include "app/base/queue.hpp"
#include "app/media/write/sink.hpp"

namespace halotone {

/// An output at `fps` has slots at that steady rate. This is the first that starts from that time on, for a
/// frame of that duration. It counts as early by nearly half its length, so that times which waver drop
/// nothing.
long long slot_from(double seconds, double duration, double fps);

/// Feeds a sink on a thread of its own.
///
/// A live recorder never makes its caller wait: when the sink falls behind, frames are dropped and counted.
/// Destroying one finishes its file. Any other waits for room, and destroying it abandons the file.
class Recorder {
 public:
  /// Reads `live`, `fps`, `matte`, `origin` and `end` from the options.
  Recorder(std::unique_ptr<Sink> sink, const OutputOptions& options, Memory memory);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void set_matte(Color color) { matte_ = color; }

  /// A frame to fill with a result of that size and those colours, and to push. Nothing if this one is not
  /// wanted, or there is no room. One of another size than the first is fitted into that.
  std::optional<OutputFrame> admit(double time, double duration, Size size, const Palette& palette);
  void push(OutputFrame frame);

  /// Takes no more frames. The file is finished in the background.
  void close() { queue_.close(); }

  /// Whether the thread has ended, by finishing or by failing.
  [[nodiscard]] bool done() const;

  /// Closes, waits for the thread, and throws what made it fail. Call it once.
  void finish();

  [[nodiscard]] int frames() const { return frames_; }
  [[nodiscard]] int dropped() const { return dropped_; }
  [[nodiscard]] double seconds() const { return end_ - first_time_.value_or(end_); }

  /// What the output holds so far, and after `finish` in all.
  [[nodiscard]] int frames_written() const { return frames_written_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  void write_all(Sink& sink);
  void write_in_slots(Sink& sink, OutputFrame frame, std::optional<OutputFrame>& held);
  void end_from_any_thread();

  const Sink::Wish wish_;
  const bool takes_alpha_;
  const bool live_;
  const double fps_;
  const bool repeats_;
  Color matte_;
  const std::optional<double> origin_;
  const std::optional<double> cut_off_;
  BufferPool pool_;
  Queue<OutputFrame> queue_;
  std::optional<Size> first_size_;
  std::optional<double> first_time_;
  double end_ = 0;
  long long last_slot_ = -1;
  int frames_ = 0;
  int dropped_ = 0;
  std::atomic<double> writing_since_ = 0;  // When the frame being written was admitted, or zero.
  std::atomic<int> frames_written_ = 0;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> sink_gone_ = false;
  std::future<void> thread_;
  OnHang on_hang_{[this] { end_from_any_thread(); }};
};

}  // namespace halotone
