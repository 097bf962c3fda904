#pragma once

// Runs a user's kernel with no GPU: the host's compiler builds the same text that NVRTC would, and a block's
// threads take turns on stacks of their own.

#include <atomic>
#include <memory>

#include "kernels/custom/loader.hpp"

namespace halotone::test {

struct HostDevice {
  double microseconds_a_thread = 0;  ///< What launches are said to take.
  std::atomic<int> builds = 0;
  std::atomic<int> unchecked_launches = 0;
  std::atomic<std::size_t> most_threads = 0;  ///< In one launch.
};

/// The device must outlive what is built.
KernelBuilder host_kernel_builder(HostDevice& device);

/// The starter's text, with each of `edits` made once. Throws for one that finds nothing to replace.
using Edits = std::vector<std::pair<std::string, std::string>>;
std::string edited_starter(const std::string& name, const Edits& edits = {});

/// The first line that holds `part`, from 1.
int line_with(const std::string& text, const std::string& part);

}  // namespace halotone::test
