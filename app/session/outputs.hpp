#pragma once

#include <algorithm>
#include <deque>
#include <list>

#include "app/devices/virtual_camera.hpp"
#include "app/media/source.hpp"
#include "app/media/write/recorder.hpp"
#include "app/session/stats.hpp"
#include "kernels/run/pipeline.hpp"

namespace halotone {

/// Where the picture goes besides the screen: a recording, snapshots and a virtual camera. A live one that
/// fails is reported and removed, and the others go on. Any other throws, and leaves no file unless it is
/// finished.
class Outputs {
 public:
  enum class Kind : std::uint8_t { Recording, Snapshot, VirtualCamera };

  struct Output {
    Kind kind;
    Path path;
    std::unique_ptr<Recorder> recorder;
    std::shared_ptr<VirtualCamera> camera;
    bool microphone = false;
    bool closing = false;
    std::deque<std::optional<OutputFrame>>
        frames;  ///< Being filled, oldest first. Nothing for one that it does not take.
  };

  Outputs(Memory memory, bool live) : memory_(memory), live_(live) {}
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Both throw if the output cannot be opened. A single picture is a snapshot, and anything else a
  /// recording.
  void start_file(OutputOptions options, const SourceInfo& source);
  void start_virtual_camera(const Path& device, const VirtualCamera::Mode& mode, std::optional<Color> matte);

  /// For the outputs that are open, from their next frame on.
  void set_matte(Color matte);

  /// The file is finished in the background.
  void stop(Kind kind);

  /// The open output of that kind, or null.
  [[nodiscard]] const Output* find(Kind kind) const;
  [[nodiscard]] bool any_open() const;
  /// Whether that file is still open, or is being finished.
  [[nodiscard]] bool is_writing(const Path& path) const {
    return std::ranges::count(outputs_, path, &Output::path) > 0;
  }
  [[nodiscard]] bool records_microphone() const;

  /// Whether a file or a watched virtual camera would take a frame.
  [[nodiscard]] bool any_wants_frames() const;

  /// Whether the picture should be sent again though no new frame has come: so that a take keeps its length
  /// and stays safe through a pause or an unplug, and so that a new output need not wait.
  [[nodiscard]] bool want_repeat(bool picture_changed) const;

  /// Adds a target for each output that takes a frame at this time. `deliver` sends the oldest such
  /// frame, once it is filled.
  void prepare(double time, double duration, Size size, const Palette& palette, Targets& targets);
  void deliver();

  /// Reports and removes the outputs that have ended.
  void reap();

  /// Ends them all, and waits. False if any output ever failed.
  bool finish();

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] int dropped() const;

  /// The file last finished, or empty.
  [[nodiscard]] const Path& last_saved() const { return last_saved_.path; }

  /// Adds how much is in it.
  void count_written(RunStats& stats) const {
    stats.frames_written = last_saved_.frames;
    stats.bytes_written = last_saved_.bytes;
  }

 private:
  struct Saved {
    Path path;
    int frames = 0;
    std::int64_t bytes = 0;
  };

  void conclude(Output& output);

  Memory memory_;
  bool live_;
  std::list<Output> outputs_;
  double last_sent_ = 0;
  int dropped_ = 0;
  bool failed_ = false;
  Saved last_saved_;
};

}  // namespace halotone
