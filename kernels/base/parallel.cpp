#include "kernels/base/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <thread>

namespace halotone {

void for_each_run(int count, int grain, const std::function<void(int, int)>& work) {
  if (count <= grain) {
    work(0, count);
    return;
  }
#ifdef __SANITIZE_THREAD__
  // The sanitizer cannot see a packaged library's locks, and can see these two halves.
  const std::jthread other(work, 0, count / 2);
  work(count / 2, count);
#else
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range(0, count, grain),
                      [&](const tbb::blocked_range<int>& run) { work(run.begin(), run.end()); });
  });
#endif
}

int core_count() { return tbb::this_task_arena::max_concurrency(); }

void with_threads(int threads, const std::function<void()>& work) { tbb::task_arena(threads).execute(work); }

}  // namespace halotone
