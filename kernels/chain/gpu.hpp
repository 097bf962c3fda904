#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "kernels/image/memory.hpp"

namespace halotone {

/// What planning needs to know about a card.
struct GpuLimits {
  int architecture = 0;  ///< 86 for sm_86.
  int multiprocessors = 0;
  int max_shared_bytes = 0;  ///< For one block, opting in to more than 48 KiB.

  bool operator==(const GpuLimits&) const = default;
};

struct Gpu {
  int index = 0;
  std::string name;
  std::string driver;
  std::size_t l2_bytes = 0;
  GpuLimits limits;
};

struct GpuSearch {
  std::optional<Gpu> gpu;
  std::string why_not;  ///< A clause, set when there is no GPU.
};

/// In another program's, nothing is set that the rest of the process would notice.
enum class Process : std::uint8_t { Own, Guest };

/// The CUDA device with this index, if it exists and this build has code for it.
GpuSearch find_gpu(int index = 0, Process process = Process::Own);

/// Makes a GPU the calling thread's for as long as it lives, if there is one, and then gives the thread back
/// what it had.
class GpuVisit {
 public:
  explicit GpuVisit(std::optional<int> index) {
    if (index) undo_ = begin(*index);
  }

 private:
  static std::shared_ptr<void> begin(int index);

  std::shared_ptr<void> undo_;
};

/// Whether kernels on that GPU can read and write the byte.
bool is_reachable(const void* byte, int index);
bool is_only_on_a_gpu(const void* byte);

/// `stream` is a cudaStream_t.
void wait_for_stream(void* stream);

/// The version of CUDA that this build uses, or "none".
std::string cuda_version();

}  // namespace halotone
