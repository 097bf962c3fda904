#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/device/runtime.hpp"
#include "kernels/run/backend.hpp"
#include "kernels/run/store.hpp"

namespace halotone::cuda {

/// What a kernel was launched with, for CUDA's queries about it.
struct LaunchRecord {
  const void* kernel = nullptr;
  int threads = 0;
  int shared_bytes = 0;
};

/// A Store on the GPU, and the stream on which its passes run. Tables change in that stream's order, so
/// frames that are in flight keep their own.
class Workspace final : public Store {
 public:
  Workspace(const Stream& on, const GpuLimits& limits) : stream(on), gpu(limits) {}

  const Stream& stream;
  const GpuLimits gpu;
  LaunchRecord last_launch;

 private:
  std::shared_ptr<void> new_block(std::size_t bytes) override {
    const auto buffer = std::make_shared<DeviceBuffer>(bytes, stream);
    return {buffer, buffer->get()};
  }

  void write(void* block, std::span<const std::uint8_t> bytes) override;
};

}  // namespace halotone::cuda
