// Y4M on standard output.

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <utility>

#include "app/base/inputs.hpp"
#include "app/base/log.hpp"
#include "app/media/write/sink_kinds.hpp"
#include "app/media/write/timestamps.hpp"

namespace halotone {
namespace {

/// Y4M has no times, so each slot of one rate gets the frame that shows in its middle.
class Y4mSink final : public Sink {
 public:
  explicit Y4mSink(OutputOptions options)
      : options_(std::move(options)),
        rate_(options_.fps > 0 ? options_.fps : options_.source_rate),
        earlier_flags_(fcntl(STDOUT_FILENO, F_GETFL)) {
    if (isatty(STDOUT_FILENO) != 0)
      throw UsageError("'-' writes video to standard output, which is a terminal. Pipe it into a program.");
    require_not_input("/dev/stdout");
    std::signal(SIGPIPE, SIG_IGN);
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 1 << 20);  // By default, a 4K frame takes 190 turns with the reader.
    // A write that waited for a reader who has paused could not be stopped.
    fcntl(STDOUT_FILENO, F_SETFL, earlier_flags_ | O_NONBLOCK);
  }

  ~Y4mSink() override { fcntl(STDOUT_FILENO, F_SETFL, earlier_flags_); }
  Y4mSink(const Y4mSink&) = delete;
  Y4mSink& operator=(const Y4mSink&) = delete;

  /// Y4M cannot name its matrix, so this is the one that players assume for the size.
  [[nodiscard]] Wish wish() const override {
    return [](Size size, const Palette&) -> FrameFormat {
      using enum ColorDescription::Matrix;
      const Size even = planar_yuv(1, 1).whole_size(size);
      return {even, planar_yuv(1, 1), {is_hd(even) ? Bt709 : Bt601, false}};
    };
  }

  [[nodiscard]] bool closed() const override { return closed_; }
  [[nodiscard]] int frames() const override { return frames_; }
  [[nodiscard]] std::int64_t bytes() const override { return bytes_; }

  void write(const OutputFrame& frame) override {
    const bool first = !latest_.bytes;
    if (first) start(frame);
    const double time = frame.time - origin_;
    if (!first) repeat_until(slot_at(time));
    latest_ = frame;
    repeat_until(slot_at(time + frame.duration));
    ++given_;
    // A cut may cost the frame at either end.
    if (std::abs(given_ - frames_) > 2 && !closed_ && options_.fps <= 0 && !options_.live &&
        !std::exchange(noted_, true)) {
      log::note(fmt::format(
          "Y4M has one rate, so frames are repeated or left out to keep {:.4g} a second. --fps sets it.",
          rate_));
    }
  }

  void finish() override {
    if (!latest_.bytes) throw nothing_written(options_.path);
    repeat_until(1);
  }

 private:
  void start(const OutputFrame& first) {
    origin_ = options_.origin.value_or(first.time);
    const Size even = first.size();
    const Fraction rate = frame_rate_of(rate_);
    send(fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", even.width,
                     even.height, rate.num, rate.den));
  }

  /// The bias keeps a run of times that all lie halfway between two slots from rounding both ways.
  [[nodiscard]] long long slot_at(double time) const { return std::llround(time * rate_ + 1e-3); }

  void repeat_until(long long slot) {
    const std::string_view planes(reinterpret_cast<const char*>(latest_.bytes.get()),
                                  tight_bytes(latest_.picture.format));
    while (frames_ < slot && send("FRAME\n") && send(planes)) ++frames_;
  }

  /// False once the pipe is closed.
  bool send(std::string_view data) {
    constexpr int kPatienceMs = 200;
    while (!data.empty() && !closed_) {
      if (const ssize_t taken = ::write(STDOUT_FILENO, data.data(), data.size()); taken >= 0) {
        data.remove_prefix(taken);
        bytes_ += taken;
      } else if (errno == EAGAIN || errno == EINTR) {
        pollfd room{.fd = STDOUT_FILENO, .events = POLLOUT};
        closed_ = poll(&room, 1, kPatienceMs) == 0 && options_.stop_requested != nullptr &&
                  options_.stop_requested();
      } else if (errno == EPIPE || errno == ECONNRESET) {
        closed_ = true;
      } else {
        throw Error(fmt::format("cannot write to standard output: {}.", std::strerror(errno)));
      }
    }
    return !closed_;
  }

  OutputOptions options_;
  double rate_;
  int earlier_flags_;
  OutputFrame latest_;
  double origin_ = 0;
  int given_ = 0;
  int frames_ = 0;
  std::int64_t bytes_ = 0;
  bool closed_ = false;
  bool noted_ = false;
};

}  // namespace

std::unique_ptr<Sink> open_y4m_sink(const OutputOptions& options) {
  return std::make_unique<Y4mSink>(options);
}

}  // namespace halotone
