#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "kernels/image/target.hpp"
#include "kernels/plan/plan.hpp"

namespace halotone {

/// Microseconds: the median of several batches, and the fastest and slowest of them.
struct Spread {
  double median = 0;
  double low = 0;
  double high = 0;
};

inline Spread spread_of(std::vector<double> times) {
  std::ranges::sort(times);
  return {times[times.size() / 2], times.front(), times.back()};
}

/// What CUDA says of a kernel as it was launched. No profiler is involved.
struct KernelFacts {
  int registers = 0;
  int shared_bytes = 0;
  double occupancy = 0;  ///< The share of a multiprocessor's warps that it can keep resident.
  int spill_bytes = 0;  ///< A thread's local memory: spilled registers, and arrays that are not in registers.
};

struct Measurement {
  bool exact = false;  ///< Its output was compared with the expected picture, and was equal.
  Spread time;
  KernelFacts facts;  ///< Of the last kernel launched.
};

/// Times work on one picture. Launches rotate over enough copies of it that L2 cannot hold them, which is
/// how frames of a video arrive.
class GpuBench {
 public:
  /// Queues work from a device picture into another, on a cudaStream_t.
  using Work = std::function<void(ConstImageView in, ImageView out, void* stream)>;

  static constexpr int kVideoRate = 30;

  virtual ~GpuBench() = default;

  /// Of the frames that `measure` gives. At the default, no search for faces ever falls due.
  double frame_rate = 1e9;

  /// Checks the plan against `expected`, then times them.
  virtual Measurement measure(const Plan& plan, ConstImageView expected) = 0;

  // The rest need a frame that is a plain picture.

  /// The floor: a kernel that only reads the picture and writes one of that layout.
  virtual Spread floor(Layout output) = 0;

  virtual Spread time(const Work& work, Layout output) = 0;

  /// Packs a Bgra picture into targets like that one, and compares with what that one holds, on the host.
  virtual Measurement packing(const Target& expected) = 0;

  /// A plain copy of the picture from pinned memory.
  virtual Spread upload() = 0;
};

std::unique_ptr<GpuBench> make_gpu_bench(const Gpu& gpu, const Frame& input);

/// The fastest of another library's ways to do some work, among those whose result is near the CPU's.
struct BaselineResult {
  std::optional<Spread> time;  ///< Nothing if it has no such way.
  std::string form;
  double mean_error = 0;  ///< In levels, away from the picture's border.
  int max_error = 0;
  std::vector<std::string> left_out;  ///< The ways that failed or were wrong, each with the reason.
};

/// Another library's nearest equivalents, timed beside halotone's kernels.
class Baseline {
 public:
  virtual ~Baseline() = default;
  [[nodiscard]] virtual std::string name() const = 0;

  /// `picture` is the bench's, and `expected` what the CPU makes of it with `chain`.
  virtual BaselineResult measure(const Chain& chain, const Gpu& gpu, GpuBench& bench, ConstImageView picture,
                                 ConstImageView expected) = 0;
};

/// Defined only in the program that is built where NPP is found.
std::unique_ptr<Baseline> make_npp_baseline();

}  // namespace halotone
