// A pass of many small steps is written once, as a class template over CpuSteps or GpuSteps.
// A step is a portable functor of (x, y). What one step leaves in memory decides what the next does, so the
// host never waits.

#pragma once

#include <atomic>
#include <cstring>

#include "kernels/base/parallel.hpp"
#include "kernels/network/network.hpp"
#include "kernels/plan/plan.hpp"
#include "kernels/run/remembered.hpp"

namespace halotone {

/// For steps that count together. Returns what was there.
HALOTONE_PORTABLE int count_up(int& counter, int more = 1) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, more);
#else
  return std::atomic_ref(counter).fetch_add(more, std::memory_order_relaxed);
#endif
}

/// The values that a pass reads or writes in place of a picture.
template <class T, class Byte>
T* values_in(BasicImageView<Byte> picture) {
  return reinterpret_cast<T*>(picture.data);
}

/// Says on which frames work is due that is done a few times a second, by the source's clock.
class Pulse {
 public:
  static Pulse& of(const Owner& owner, Store& store) {
    return store.keep(owner, 0, [] { return Pulse(); });
  }

  /// Call it once each time that the pass runs. Without a past it is always due.
  bool due(const PassInputs& in, double rate, bool has_past) {
    const auto now = static_cast<std::size_t>(in.history.frame & 1);
    ticks_[now] = std::floor(in.frame->time * rate + 1e-3);
    return !has_past || ticks_[now] != ticks_[now ^ 1];
  }

 private:
  std::array<double, 2> ticks_{};
};

struct CpuSteps {
  struct Network {
    nn::Twins twins;
    int* memory;

    void run() const { nn::run_on_cpu(twins, memory); }
  };

  Store* store;

  template <class Step>
  void each(Size size, const Step& step) const {
    constexpr int kPlacesPerTask = 4096;
    for_each_run(size.height, divide_up(kPlacesPerTask, size.width), [&](int top, int bottom) {
      const Step own = step;  // Byte stores may alias anything but a local.
      for (int y = top; y < bottom; ++y) {
        for (int x = 0; x < size.width; ++x) own(x, y);
      }
    });
  }

  void put(void* to, const void* from, std::size_t bytes) const { std::memcpy(to, from, bytes); }

  /// Unless it `chooses`, the choice in its memory must be 0.
  [[nodiscard]] Network network(nn::Twins twins, bool /*chooses*/) const {
    return {twins, store->allocate<int>(twins.memory())};
  }
};

template <template <class> class Work>
PassFunction steps_on_cpu(const Pass& pass, Store& store) {
  return Work<CpuSteps>(pass, CpuSteps{&store});
}

}  // namespace halotone
