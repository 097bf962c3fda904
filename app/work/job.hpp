#pragma once

#include <functional>

#include "app/video/sinks/sink.hpp"
#include "app/video/sources/source.hpp"
#include "app/work/stats.hpp"

namespace halotone {

/// What to filter, how, and where the result goes: all that the viewer and `render` share.
struct Job {
  std::string source;
  SourceOptions source_options;
  std::optional<double> start;
  std::optional<double> end;
  int frames = 0;  ///< Stop after this many source frames. Zero for no limit.

  Chain chain;
  PlanOptions plan;

  OutputOptions output;  ///< With no path, nothing is written.
  Path virtual_camera;
};

struct Progress {
  int done = 0;
  int total = 0;  ///< Zero if there is no end.
};

/// Called as work goes on. False stops it.
using Monitor = std::function<bool(const Progress&)>;

/// Runs a job with no window. A file's frames are each written once, as fast as they can be. Stopping a file
/// early throws, and leaves no output; stopping a camera or the demo finishes the output.
RunStats render(Job job, const std::optional<Gpu>& gpu, const Monitor& monitor);

/// The `halotone render` command for the job, quoted for a POSIX shell.
std::string render_command(const Job& job);

/// The chain with its automatic palettes as the colours that they hold now.
Chain with_held_palettes(Chain chain);

}  // namespace halotone
