#pragma once

#include "kernels/device/launch.cuh"
#include "kernels/network/network.cuh"
#include "kernels/network/steps.hpp"

namespace halotone::cuda {

template <class Step>
__global__ void step_kernel(const __grid_constant__ Step step, int width, int height) {
  await_kernel_before();
  if (grid_x() < width && grid_y() < height) step(grid_x(), grid_y());
}

/// As CpuSteps, with a kernel a step.
struct GpuSteps {
  using Network = DeviceNetwork;

  Workspace* store;

  template <class Step>
  void each(Size size, const Step& step) const {
    launch_early(*store, step_kernel<Step>, covering(size, {kWarp, size.height > 1 ? 4 : 1}), step,
                 size.width, size.height);
  }

  void put(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes, store->stream); }

  [[nodiscard]] Network network(nn::Twins twins, bool chooses) const { return {twins, chooses, *store}; }
};

template <template <class> class Work>
PassFunction steps_on_gpu(const Pass& pass, Workspace& workspace) {
  return Work<GpuSteps>(pass, GpuSteps{&workspace});
}

}  // namespace halotone::cuda
