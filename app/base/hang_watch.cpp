#include "app/base/hang_watch.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace halotone {
namespace {

constexpr int kTicksASecond = 4;

struct HangWatch {
  std::mutex mutex;
  std::map<const void*, int> ticks;  // Not a time, or a suspended program would wake to find a hang.
  std::vector<const std::function<void()>*> rescues;
  bool watching = false;
};

/// Never destroyed, since its thread runs until the program ends.
HangWatch& hang_watch() {
  static auto* const kWatch = new HangWatch;
  return *kWatch;
}

[[noreturn]] void count_ticks() {
  for (HangWatch& watch = hang_watch();;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1000 / kTicksASecond));
    const std::scoped_lock lock(watch.mutex);
    for (auto& guard : watch.ticks) {
      if (++guard.second <= kHangSeconds * kTicksASecond) continue;
      std::fprintf(stderr,
                   "halotone: error: your kernel has run for %d s and cannot be stopped, so halotone is "
                   "closing. Any take is finished first. Look for a loop that never ends.\n",
                   kHangSeconds);
      for (const std::function<void()>* rescue : watch.rescues) (*rescue)();
      std::_Exit(EXIT_FAILURE);  // Destructors would wait for the GPU.
    }
  }
}

}  // namespace

void watch_for_hang(const void* wait, bool begins) {
  HangWatch& watch = hang_watch();
  const std::scoped_lock lock(watch.mutex);
  if (!std::exchange(watch.watching, true)) std::thread(count_ticks).detach();
  if (begins) {
    watch.ticks[wait] = 0;
  } else {
    watch.ticks.erase(wait);
  }
}

OnHang::OnHang(std::function<void()> rescue) : rescue_(std::move(rescue)) {
  const std::scoped_lock lock(hang_watch().mutex);
  hang_watch().rescues.push_back(&rescue_);
}

OnHang::~OnHang() {
  const std::scoped_lock lock(hang_watch().mutex);
  std::erase(hang_watch().rescues, &rescue_);
}

}  // namespace halotone
