#include "app/devices/sound_stream.hpp"

#include <fmt/format.h>
#include <pulse/pulseaudio.h>

#include <algorithm>

#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

SoundStream::SoundStream(Direction direction, int rate, double delay)
    : rate_(rate),
      loop_(pa_mainloop_new(), pa_mainloop_free),
      context_(pa_context_new(pa_mainloop_get_api(loop_.get()), "halotone"),
               [](pa_context* context) {
                 pa_context_disconnect(context);
                 pa_context_unref(context);
               }),
      stream_(nullptr, pa_stream_unref) {
  try {
    connect(direction, delay);
  } catch (const Error& error) {
    throw Error(
        fmt::format("cannot open the {}: {}. Check that PipeWire or PulseAudio is running and has one.",
                    direction == Direction::In ? "microphone" : "speaker", error.what()));
  }
}

void SoundStream::connect(Direction direction, double delay) {
  constexpr double kPatience = 5;
  const auto await = [&, end = now() + kPatience](const auto& ready) {
    while (!ready()) {
      if (now() > end) throw Error("the sound server does not answer");
      turn(0.1);
    }
  };
  if (!context_) throw Error("no sound server");
  require(pa_context_connect(context_.get(), nullptr,
                             direction == Direction::In ? PA_CONTEXT_NOFLAGS : PA_CONTEXT_NOAUTOSPAWN,
                             nullptr) >= 0);
  await([&] { return pa_context_get_state(context_.get()) == PA_CONTEXT_READY; });
  const pa_sample_spec spec{PA_SAMPLE_S16NE, static_cast<std::uint32_t>(rate_), kChannels};
  const auto bytes = static_cast<std::uint32_t>(pa_usec_to_bytes(static_cast<pa_usec_t>(1e6 * delay), &spec));
  const pa_buffer_attr buffering{
      .maxlength = ~0U, .tlength = bytes, .prebuf = ~0U, .minreq = ~0U, .fragsize = bytes};
  const auto flags = static_cast<pa_stream_flags_t>(PA_STREAM_INTERPOLATE_TIMING |
                                                    PA_STREAM_AUTO_TIMING_UPDATE | PA_STREAM_ADJUST_LATENCY);
  stream_.reset(
      pa_stream_new(context_.get(), direction == Direction::In ? "recording" : "clip", &spec, nullptr));
  require(stream_ &&
          (direction == Direction::In ? pa_stream_connect_record(stream_.get(), nullptr, &buffering, flags)
                                      : pa_stream_connect_playback(stream_.get(), nullptr, &buffering, flags,
                                                                   nullptr, nullptr)) >= 0);
  await([&] { return pa_stream_get_state(stream_.get()) == PA_STREAM_READY; });
}

void SoundStream::require(bool done) const {
  if (!done) throw Error(pa_strerror(pa_context_errno(context_.get())));
}

void SoundStream::turn(double seconds) {
  if (pa_mainloop_prepare(loop_.get(), static_cast<int>(1e6 * seconds)) >= 0 &&
      pa_mainloop_poll(loop_.get()) >= 0)
    pa_mainloop_dispatch(loop_.get());
  require(PA_CONTEXT_IS_GOOD(pa_context_get_state(context_.get())) &&
          (!stream_ || PA_STREAM_IS_GOOD(pa_stream_get_state(stream_.get()))));
}

std::optional<double> SoundStream::await_room(std::size_t count, double seconds) {
  for (const double end = now() + seconds; now() < end; turn(std::max(0.0, end - now()))) {
    pa_usec_t latency = 0;
    if (pa_stream_writable_size(stream_.get()) >= count * sizeof(std::int16_t) &&
        pa_stream_get_latency(stream_.get(), &latency, nullptr) >= 0)
      return now() + static_cast<double>(latency) / 1e6;
  }
  return std::nullopt;
}

void SoundStream::write(std::span<const std::int16_t> samples) {
  require(pa_stream_write(stream_.get(), samples.data(), samples.size_bytes(), nullptr, 0,
                          PA_SEEK_RELATIVE) >= 0);
  turn(0);
}

std::optional<SoundStream::Chunk> SoundStream::read(double seconds) {
  for (const double end = now() + seconds; now() < end;) {
    const void* data = nullptr;
    std::size_t bytes = 0;
    pa_usec_t latency = 0;
    int ahead = 0;
    // A sound card's clock drifts from the camera's, so every chunk is stamped afresh.
    if (pa_stream_get_latency(stream_.get(), &latency, &ahead) >= 0)
      require(pa_stream_peek(stream_.get(), &data, &bytes) >= 0);
    if (bytes == 0) {
      turn(std::max(0.0, end - now()));
      continue;
    }
    const auto* first = static_cast<const std::int16_t*>(data);
    Chunk chunk{now() - (ahead != 0 ? 0 : static_cast<double>(latency) / 1e6)};
    if (first != nullptr)
      chunk.samples.assign(first, first + bytes / sizeof *first);  // Otherwise it is a hole.
    require(pa_stream_drop(stream_.get()) >= 0);
    if (!chunk.samples.empty()) return chunk;
  }
  return std::nullopt;
}

}  // namespace halotone
