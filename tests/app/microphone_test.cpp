// Against a real sound server, whose null device gives back what is played into it.

#include "app/devices/microphone.hpp"

#include <fmt/format.h>
#include <pulse/simple.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <thread>

#include "app/devices/listener.hpp"
#include "app/devices/sound_stream.hpp"
#include "app/devices/speaker.hpp"
#include "app/media/write/audio_track.hpp"
#include "app/media/write/recorder.hpp"
#include "kernels/base/clock.hpp"
#include "tests/support/clips.hpp"

namespace halotone::test {
namespace {

/// Plays a short beep each second into the sound server, and says when each is heard.
class Beeper {
 public:
  Beeper() : thread_([this](const std::stop_token& stop) { play(stop); }) {}
  [[nodiscard]] double latest_beep() const { return latest_beep_; }

 private:
  void play(const std::stop_token& stop) {
    const pa_sample_spec spec{PA_SAMPLE_S16NE, 48000, 1};
    const pa_buffer_attr buffering{~0U, 19200, ~0U, 960, ~0U};
    pa_simple* server = pa_simple_new(nullptr, "beeper", PA_STREAM_PLAYBACK, nullptr, "beeps", &spec, nullptr,
                                      &buffering, nullptr);
    ASSERT_NE(server, nullptr);
    std::array<std::int16_t, 480> samples{};
    for (int chunk = 1; !stop.stop_requested(); ++chunk) {
      if (chunk % 100 == 0) {
        const double queued = static_cast<double>(pa_simple_get_latency(server, nullptr)) / 1e6;
        latest_beep_ = now() + queued;
      }
      for (int i = 0; i < std::ssize(samples); ++i)
        samples[i] =
            static_cast<std::int16_t>(chunk >= 100 && chunk % 100 < 5 ? 20000 * std::sin(i * 0.1309) : 0);
      pa_simple_write(server, samples.data(), sizeof samples, nullptr);
    }
    pa_simple_free(server);
  }

  std::atomic<double> latest_beep_ = 0;
  std::jthread thread_;
};

class MicrophoneTest : public SandboxTest {
 protected:
  void SetUp() override {
    const std::string socket = std::filesystem::absolute("sound");
    setenv("PULSE_SERVER", ("unix:" + socket).c_str(), 1);
    EXPECT_THAT([] { open_microphone(); }, fails_with("cannot open the microphone"));
    HALOTONE_NEEDS_SERVERS()
    server.emplace(unpacked("pulseaudio") +
                   words("-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes") +
                   Words{"-L", "module-null-sink rate=48000 norewinds=1", "-L",
                         "module-native-protocol-unix auth-anonymous=1 socket=" + socket});
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(socket); })) << server->err();
  }

  std::optional<Process> server;
};

TEST_F(MicrophoneTest, ASilentServerIsReportedAndHoldsNothingUp) {
  Process take(program(words("render 0 --camera-mode 320x240 --chain none --microphone -o take.mkv")),
               camera_environment());
  ASSERT_TRUE(eventually([] { return std::filesystem::exists("take.mkv"); })) << take.err();
  server->send(SIGSTOP);
  EXPECT_TRUE(take.says("gives no sound"));
  EXPECT_TRUE(succeeded(take.stop(SIGINT)));
  server->send(SIGCONT);
  EXPECT_GT(duration_of("take.mkv"), 1.5);
}

TEST_F(MicrophoneTest, StaysWithinFiftyMillisecondsOfThePicture) {
  const OutputOptions options{.path = "take.mp4", .microphone = true, .live = true, .source_rate = 100};
  // The picture has a frame at the moment of each beep, and goes on between them.
  Recorder recorder(open_file_sink(options, open_microphone), options, Memory::Pageable);
  const Beeper beeper;
  const double begun = now();
  std::vector<double> flashes;
  for (double flashed = 0; now() - begun < short_or_long(5, 600); sleep_seconds(0.02)) {
    const double beep = beeper.latest_beep();
    const bool flash = beep > flashed && now() > beep;
    if (flash) flashes.push_back((flashed = beep) - begun);
    if (auto frame = recorder.admit(recorder.frames() == 0 ? begun : now(), 0.02, {32, 32}, {}))
      recorder.push(std::move(*frame));
  }
  recorder.finish();

  const std::vector<double> onsets = sound_onsets("take.mp4");
  ASSERT_GE(onsets.size(), 2);
  ASSERT_GE(flashes.size(), 3);
  flashes.pop_back();  // The take may have ended in the middle of that one.
  std::vector<double> offsets(flashes.size());
  std::ranges::transform(flashes, offsets.begin(), [&](double flash) {
    return std::ranges::min(onsets, {}, [=](double onset) { return std::abs(onset - flash); }) - flash;
  });
  fmt::print("{} beeps. Sound minus picture: from {:.1f} to {:.1f} ms.\n", offsets.size(),
             1000 * std::ranges::min(offsets), 1000 * std::ranges::max(offsets));
  EXPECT_THAT(offsets, testing::Each(testing::DoubleNear(0, 0.05)));
  EXPECT_NEAR(times_of("take.mp4").front(), 0, 0.001);
}

TEST_F(MicrophoneTest, ABeatIsHeardAsItComes) {
  const Listener listener;
  const Beeper beeper;
  std::vector<double> delays;
  bool beating = false;
  for (const double end = now() + 30; delays.size() < 3 && now() < end; sleep_seconds(0.001)) {
    if (!std::exchange(beating, listener.latest().beat > 0.5) && beating)
      delays.push_back(now() - beeper.latest_beep());
  }
  ASSERT_EQ(delays.size(), 3);
  fmt::print("A beat is heard after {:.1f} to {:.1f} ms.\n", 1000 * std::ranges::min(delays),
             1000 * std::ranges::max(delays));
  EXPECT_THAT(delays, testing::Each(testing::DoubleNear(0, 0.4))) << "each is its own beep's";
}

TEST_F(MicrophoneTest, ItIsOpenOnlyWhileAValueFollowsIt) {
  Process take(program(words("render 0 --camera-mode 320x240 --chain blur:k=0..4@2s -o take.mkv")),
               camera_environment());
  const auto is = [](const std::string& state) {
    return eventually(
        [&] { return halotone("control status").out.find("microphone: " + state) != std::string::npos; });
  };
  EXPECT_TRUE(is("off"));
  ASSERT_TRUE(succeeded(halotone("control look pulse")));
  EXPECT_TRUE(is("on"));
  ASSERT_TRUE(succeeded(halotone("control look vhs")));
  EXPECT_TRUE(is("off"));
  EXPECT_TRUE(succeeded(take.stop(SIGINT)));
}

TEST_F(MicrophoneTest, AClipsSoundIsHeardWithItsPictureAfterAJumpAndNotWhilePaused) {
  ffmpeg(words("-f lavfi -i color=s=32x32:d=20 -f lavfi -i") +
         Words{"aevalsrc='lt(mod(t,1),0.1)*0.5*sin(2*PI*1000*t)':d=20", "beeps.mp4"});
  SoundStream heard(SoundStream::Direction::In, 48000, 0.01);
  Speaker speaker("beeps.mp4");
  const auto next_beep = [&](double from, double until) -> std::optional<double> {
    while (now() < until) {
      const std::optional<SoundStream::Chunk> chunk = heard.read(0.1);
      if (chunk && chunk->time > from && std::ranges::max(chunk->samples) > 4000) return chunk->time;
    }
    return std::nullopt;
  };
  for (const double place : {12.3, 2.3}) {
    const double epoch = now() - place;
    speaker.follow(epoch, 1);
    const double late = std::remainder(next_beep(epoch + place + 1.2, now() + 10).value() - epoch, 1);
    fmt::print("The sound is {:.0f} ms after its picture.\n", 1000 * late);
    EXPECT_NEAR(late, 0, 0.08);
  }
  speaker.follow(std::nullopt, 1);
  EXPECT_EQ(next_beep(now() + 0.4, now() + 1.6), std::nullopt);
  EXPECT_EQ(speaker.why_silent(), "");
}

}  // namespace
}  // namespace halotone::test
