#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/chain/gpu.hpp"
#include "kernels/image/target.hpp"
#include "kernels/plan/plan.hpp"

namespace halotone {

/// Device memory that belongs to something else, such as OpenGL, and is lent for one frame.
class DeviceSurface {
 public:
  virtual ~DeviceSurface() = default;
  /// `stream` is a cudaStream_t.
  virtual ImageView map(Layout layout, void* stream) = 0;
  virtual void unmap(void* stream) = 0;
};

/// Where one frame's result goes. Each is optional.
struct Targets {
  DeviceSurface* surface = nullptr;  ///< The last kernel writes here directly. CUDA only.
  std::vector<Target> pictures;
};

/// Microseconds.
struct Timings {
  std::vector<double> passes;
  std::vector<int> counts;  ///< For each pass, the faces that it tracks, or -1.
  double upload = 0;
  double unpack = 0;
  double map = 0;
  double download = 0;
};

/// Runs plans, on a GPU or on the CPU. It belongs to one thread.
class Backend {
 public:
  /// How many frames may be submitted and not yet collected.
  static constexpr int kMaxInFlight = 2;

  virtual ~Backend() = default;

  /// Nothing for the CPU.
  [[nodiscard]] virtual std::optional<Gpu> gpu() const = 0;

  /// For the frames that are submitted from now on. It waits for nothing. A stage that was in the last plan
  /// keeps its memory, unless a background has come on: what it remembers would show the room.
  virtual void load(std::shared_ptr<const Plan> plan) = 0;

  /// How often it has asked for memory.
  [[nodiscard]] virtual int allocations() const = 0;

  /// Starts a frame. It and the targets must live until the matching `collect`. Throws
  /// std::logic_error if they are not what the plan is for.
  virtual void submit(const Frame& frame, const Targets& targets, Continuity step) = 0;

  /// Waits for the oldest frame in flight.
  virtual Timings collect() = 0;

  /// Has all later work go on the caller's cudaStream_t, after what is queued already. Null is the default
  /// stream.
  virtual void use_stream(void* stream) = 0;

  /// A frame that is neither timed nor collected. It waits only if a picture is on the host.
  virtual void enqueue(const Frame& frame, const Target& target, Continuity step) = 0;

  /// k-means, as kernels/palette/kmeans.hpp defines it. The centres may repeat.
  virtual Palette cluster(std::span<const Color> samples, int count) = 0;
};

/// Throws std::logic_error unless the frame and the targets suit the plan.
void require_as_planned(const Frame& frame, std::span<const Target> targets, const Plan& plan);

std::unique_ptr<Backend> make_cpu_backend();
std::unique_ptr<Backend> make_cuda_backend(const Gpu& gpu);

inline std::unique_ptr<Backend> make_backend(const std::optional<Gpu>& gpu) {
  return gpu ? make_cuda_backend(*gpu) : make_cpu_backend();
}

/// The host memory that transfers best to and from that GPU, or that the CPU can use.
inline Memory memory_for(const std::optional<Gpu>& gpu) { return gpu ? Memory::Pinned : Memory::Pageable; }

/// The CPU's result for one picture, Gray or Bgr as the chain leaves it, or Bgra if it has alpha.
Image run_on_cpu(const Chain& chain, const Frame& frame, const PlanOptions& options = {});

}  // namespace halotone
