#pragma once

#include <string>
#include <vector>

#include "kernels/run/backend.hpp"

namespace halotone {

/// The latest of a run of measurements. Memory stays the same however long the run.
class Series {
 public:
  void add(double value);

  /// The value that `share` of the latest `count` lie below. Zero with none.
  [[nodiscard]] double percentile(double share, std::size_t count = kKept) const;
  [[nodiscard]] double median(std::size_t count = kKept) const { return percentile(0.5, count); }

  /// Oldest first.
  [[nodiscard]] std::vector<float> latest(std::size_t count) const;

 private:
  static constexpr std::size_t kKept = 4096;
  std::vector<float> values_;
  std::size_t added_ = 0;
};

struct PassStats {
  std::string name;
  std::string variant;
  Block block;
  Series microseconds;
  int faces = -1;  ///< How many it is tracking, if it does that.
};

/// What the timing panel shows and --stats writes.
struct RunStats {
  std::optional<Gpu> gpu;
  std::string route;
  std::string decoder;
  std::string chain;
  Block block;
  int frames = 0;
  int dropped = 0;
  int damaged = 0;
  int frames_written = 0;  ///< To the output file, once it is finished.
  std::int64_t bytes_written = 0;
  std::vector<PassStats> passes;
  Series decode, upload, unpack, map, download;  ///< Microseconds.
  Series cpu_ms;  ///< The whole process's CPU time a frame. Each value is the mean of a quarter of a second.
  std::optional<Series> latency_ms;  ///< Only the viewer has one.

  /// Starts the passes' series afresh, since the old times were those of other work.
  void follow(const Plan& plan);
  void add(const Timings& timings);
  void count_frame(double decode_us);

  /// Where the latest span of `cpu_ms` began.
  struct {
    double time = 0;
    double cpu = 0;
    int frames = 0;
  } span;
};

/// What --stats writes for several files.
struct BatchStats {
  struct File {
    std::string source, output, decoder;
    int frames_written = 0;
    std::int64_t bytes_written = 0;
    std::string error;  ///< Empty if it was written.
  };

  RunStats whole;  ///< The counts of all the files that were written, and the rest of the last.
  std::vector<File> files;

  void add(const std::string& source, const std::string& output, const RunStats& run);
};

std::string stats_json(const RunStats& stats);
std::string stats_json(const BatchStats& stats);

}  // namespace halotone
