#include "kernels/run/backend.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/trace.hpp"
#include "kernels/device/device_frame.hpp"
#include "kernels/image/yuv.hpp"
#include "kernels/palette/kmeans.hpp"

namespace halotone {
namespace cuda {
namespace {

/// Uploads, kernels and downloads each have a stream, and each frame in flight has its own buffers, so one
/// frame's transfers overlap the next one's kernels.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const Gpu& gpu) : choice_(gpu.index), gpu_(gpu) {}

  ~CudaBackend() override {
    // Transfers may still be using memory that is about to be freed.
    for (const Stream* stream : {&upload_, &compute_, &download_}) cudaStreamSynchronize(stream->get());
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  [[nodiscard]] std::optional<Gpu> gpu() const override { return gpu_; }

  void load(std::shared_ptr<const Plan> plan) override {
    const TraceRange range("load plan");
    if (!std::exchange(hides_room_, plan->hides_room) && hides_room_) history_.started = false;
    load_plan(plan_, std::move(plan), workspace_);
  }

  [[nodiscard]] int allocations() const override {
    int count = workspace_.allocations();
    for (const Slot& slot : slots_) count += slot.inputs.allocations() + slot.outputs.allocations();
    return count;
  }

  void submit(const Frame& frame, const Targets& targets, Continuity step) override {
    const Plan& plan = plan_.plan();
    require_as_planned(frame, targets, plan);
    // An idle backend starts again at the first slot, so a caller that never overlaps frames never needs the
    // second.
    if (submitted_ == collected_) submitted_ = collected_ = 0;
    Slot& slot = slots_[submitted_ % kMaxInFlight];
    slot.passes = plan.passes.size();
    slot.unpacks = !plan.unpack.empty();
    if (slot.after_pass.size() <= slot.passes) slot.after_pass.resize(slot.passes + 1);
    history_.advance(step);
    const Frame input = upload(frame, slot);
    const ImageView result = targets.surface != nullptr
                                 ? map(*targets.surface, slot)
                                 : slot.outputs.within({}, [&] { return slot.outputs.image(plan.output()); });
    compute_.wait_for(slot.uploaded);
    slot.started.record(compute_);
    plan_.run(input, result, history_, [&](std::size_t pass) { slot.after_pass[pass].record(compute_); });
    download(result, targets, slot);
    if (targets.surface != nullptr) {
      compute_.wait_for(slot.downloaded);
      slot.map_microseconds += microseconds_for([&] { targets.surface->unmap(compute_.get()); });
    }
    ++submitted_;
  }

  Timings collect() override {
    const TraceRange range("wait for frame");
    const Slot& slot = slots_[collected_++ % kMaxInFlight];
    slot.downloaded.synchronize();
    Timings timings{
        .upload = slot.has_upload ? slot.uploaded.microseconds_since(slot.begun) : 0,
        .unpack = slot.unpacks ? slot.after_pass.front().microseconds_since(slot.started) : 0,
        .map = slot.map_microseconds,
        .download = slot.has_download ? slot.downloaded.microseconds_since(slot.after_pass[slot.passes]) : 0};
    for (std::size_t pass = 1; pass <= slot.passes; ++pass)
      timings.passes.push_back(slot.after_pass[pass].microseconds_since(slot.after_pass[pass - 1]));
    return timings;
  }

  Palette cluster(std::span<const Color> samples, int count) override {
    Workspace workspace(compute_, gpu_.limits);
    return cluster_on_gpu(samples, count, workspace);
  }

 private:
  struct Slot {
    explicit Slot(CudaBackend& backend)
        : inputs(backend.upload_, backend.gpu_.limits), outputs(backend.compute_, backend.gpu_.limits) {}

    Workspace inputs, outputs;
    Event decoded{cudaEventDisableTiming};
    Event begun, uploaded, started, converted;
    Event downloaded{cudaEventBlockingSync};  // Waiting for it takes no CPU time.
    std::vector<Event> after_pass;            // The first is after unpacking.
    double map_microseconds = 0;
    std::size_t passes = 0;
    bool unpacks = false;
    bool has_upload = false;
    bool has_download = false;
  };

  /// A decoder's frame is unpacked where it lies. Filters need padded rows, so they never read one
  /// themselves.
  Frame upload(const Frame& frame, Slot& slot) {
    const TraceRange range("upload");
    slot.map_microseconds = 0;
    slot.has_upload = frame.memory != Memory::Device || !slot.unpacks;
    if (frame.memory == Memory::Device) {
      check(cudaEventRecord(slot.decoded.get(), cudaStreamLegacy), "waiting for the decoder");
      upload_.wait_for(slot.decoded);
    }
    slot.begun.record(upload_);
    Frame input = slot.has_upload
                      ? slot.inputs.within(
                            {}, [&] { return DeviceFrame(frame.format, slot.inputs).fill(frame, upload_); })
                      : frame;
    slot.uploaded.record(upload_);
    return input;
  }

  ImageView map(DeviceSurface& surface, Slot& slot) {
    const TraceRange range("map");
    ImageView mapped;
    slot.map_microseconds =
        microseconds_for([&] { mapped = surface.map(plan_.plan().output(), compute_.get()); });
    return mapped;
  }

  void download(ImageView result, const Targets& targets, Slot& slot) {
    const TraceRange range("download");
    const auto is_yuv = [](const ImageView& target) { return target.format == Format::Yuv420; };
    const ImageView yuv =
        slot.outputs.within({1}, [&] { return slot.outputs.image(yuv420_layout(result.size())); });
    if (std::ranges::any_of(targets.host, is_yuv)) launch_yuv420(result, yuv, targets.matte, workspace_);
    slot.converted.record(compute_);
    download_.wait_for(slot.converted);
    for (const ImageView& target : targets.host) {
      copy(target, is_yuv(target) ? yuv : result, download_);
    }
    slot.downloaded.record(download_);
    slot.has_download = !targets.host.empty();
  }

  DeviceChoice choice_;
  Gpu gpu_;
  Stream upload_, compute_, download_;
  History history_;
  bool hides_room_ = false;
  Workspace workspace_{compute_, gpu_.limits};
  PreparedPlan plan_;
  std::array<Slot, kMaxInFlight> slots_{Slot(*this), Slot(*this)};
  std::size_t submitted_ = 0;
  std::size_t collected_ = 0;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(const Gpu& gpu) {
  return std::make_unique<cuda::CudaBackend>(gpu);
}

}  // namespace halotone
