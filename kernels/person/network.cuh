#pragma once

#include <memory>

#include "kernels/device/workspace.hpp"
#include "kernels/person/network.hpp"

namespace halotone::cuda {

/// The person network on a card. Copies share it.
class DeviceNetwork {
 public:
  DeviceNetwork(const person::Network& network, Workspace& workspace);

  /// Queues every layer.
  void run(const Stream& stream) const;

  [[nodiscard]] int* memory() const { return memory_; }

 private:
  int* memory_;
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace halotone::cuda
