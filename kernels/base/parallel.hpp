// Loops on oneTBB's threads. A thread that waits for a loop works on that loop alone.
#pragma once

#include <functional>

namespace halotone {

/// Calls `work(begin, end)` for runs of about `grain` that together are all of 0 to `count`.
void for_each_run(int count, int grain, const std::function<void(int, int)>& work);

/// How many of them this process may keep busy.
int core_count();

/// The loops that `work` runs take no more threads than that.
void with_threads(int threads, const std::function<void()>& work);

/// Calls `work(top, bottom)` for bands that together are all the rows.
template <class Work>
void for_each_band(int rows, const Work& work) {
  constexpr int kRowsPerTask = 16;
  for_each_run(rows, kRowsPerTask, std::cref(work));
}

template <class Work>
void for_each_row(int rows, const Work& work) {
  for_each_band(rows, [&](int top, int bottom) {
    for (int y = top; y < bottom; ++y) work(y);
  });
}

}  // namespace halotone
