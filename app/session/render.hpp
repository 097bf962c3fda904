#pragma once

#include <functional>

#include "app/session/job.hpp"
#include "app/session/stats.hpp"

namespace halotone {

struct Progress {
  int done = 0;
  int total = 0;  ///< Zero if there is no end.
  std::int64_t bytes = 0;
};

/// Called as work goes on. False stops it.
using Monitor = std::function<bool(const Progress&)>;

class Session;
/// For a live run: given its session, it returns what to call between frames.
using Attendant = std::function<std::function<void()>(Session&)>;

/// Runs a job with no window. A file's frames are each written once, as fast as they can be. Stopping a file
/// early throws, and leaves no output; stopping a camera or the demo finishes the output.
RunStats render(Job job, const std::optional<Gpu>& gpu, const Monitor& monitor,
                const Attendant& attendant = nullptr);

}  // namespace halotone
