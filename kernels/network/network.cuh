#pragma once

#include <memory>

#include "kernels/device/workspace.hpp"
#include "kernels/network/network.hpp"

namespace halotone::cuda {

/// A network on a card. Copies share it.
class DeviceNetwork {
 public:
  DeviceNetwork(nn::Twins twins, bool chooses, Workspace& workspace);

  /// Queues every layer.
  void run() const;

  int* memory;

 private:
  const Stream* stream_;
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace halotone::cuda
