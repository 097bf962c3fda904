#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

struct pa_context;
struct pa_mainloop;
struct pa_stream;

namespace halotone {

/// The sound server's default input, through PulseAudio's client library, which PipeWire serves too. No call
/// waits for the server without a limit. It belongs to one thread at a time.
class SoundInput {
 public:
  static constexpr int kChannels = 2;

  struct Chunk {
    double time;  ///< Of its first sample, on the clock of `now()`.
    std::vector<std::int16_t> samples;
  };

  /// Throws, with the mend, if there is none.
  explicit SoundInput(int rate, double chunk_seconds = 0.02);

  /// Nothing if no sound comes within `seconds`. Throws, with the cause as a clause, once the input has gone.
  std::optional<Chunk> read(double seconds);

 private:
  void connect(double chunk_seconds);
  void turn(double seconds);
  void require(bool done) const;

  int rate_;
  std::unique_ptr<pa_mainloop, void (*)(pa_mainloop*)> loop_;
  std::unique_ptr<pa_context, void (*)(pa_context*)> context_;
  std::unique_ptr<pa_stream, void (*)(pa_stream*)> stream_;
};

}  // namespace halotone
