#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

struct pa_context;
struct pa_mainloop;
struct pa_stream;

namespace halotone {

/// The sound server's default input or output, through PulseAudio's client library, which PipeWire serves
/// too. No call waits for the server without a limit. It belongs to one thread at a time.
class SoundStream {
 public:
  static constexpr int kChannels = 2;

  struct Chunk {
    double time;  ///< Of its first sample, on the clock of `now()`.
    std::vector<std::int16_t> samples;
  };

  enum class Direction : std::uint8_t { In, Out };

  /// Throws, with the mend, if there is none. `delay` is how many seconds of sound are gathered, or are
  /// queued.
  SoundStream(Direction direction, int rate, double delay);

  /// Nothing if no sound comes within `seconds`. Throws, with the cause as a clause, once the input has gone.
  std::optional<Chunk> read(double seconds);

  /// When a sample that is written now will be heard, on the clock of `now()`. Nothing if there is no room
  /// for `count` within `seconds`. It throws as `read` does.
  std::optional<double> await_room(std::size_t count, double seconds);
  void write(std::span<const std::int16_t> samples);

 private:
  void connect(Direction direction, double delay);
  void turn(double seconds);
  void require(bool done) const;

  int rate_;
  std::unique_ptr<pa_mainloop, void (*)(pa_mainloop*)> loop_;
  std::unique_ptr<pa_context, void (*)(pa_context*)> context_;
  std::unique_ptr<pa_stream, void (*)(pa_stream*)> stream_;
};

}  // namespace halotone
