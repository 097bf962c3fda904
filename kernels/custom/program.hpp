#pragma once

#include <memory>

#include "kernels/bench/gpu_bench.hpp"
#include "kernels/custom/compiler.hpp"

namespace halotone {

/// A file's two builds on a device, with that device's memory. But for `queue` and `facts`, it serves one
/// thread at a time.
class KernelProgram {
 public:
  virtual ~KernelProgram() = default;

  /// Zeros. They must go before the program does.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  /// In either direction, or within the device. It is done on return.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// Runs the checked build, or without `checks` the other, to its end. Returns its microseconds.
  virtual double run(const KernelShape& shape, void** arguments, const abi::Checks* checks) = 0;

  /// Queues the unchecked build on a cudaStream_t.
  virtual void queue(const KernelShape& shape, void** arguments, void* stream) = 0;

  /// Of the unchecked build. The occupancy is zero if it cannot be launched so.
  [[nodiscard]] virtual KernelFacts facts(const KernelShape& shape) const = 0;
};

/// The card's own, which may be later than that of the code that this program has for it.
int architecture_of(const Gpu& gpu);

/// An effect has one build, which serves as both.
std::unique_ptr<KernelProgram> load_on_card(const Gpu& gpu, const CompiledKernel& unchecked,
                                            const CompiledKernel& checked);

}  // namespace halotone
