#include "kernels/run/backend.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/trace.hpp"
#include "kernels/device/device_frame.hpp"
#include "kernels/palette/kmeans.hpp"
#include "kernels/run/remembered.hpp"

namespace halotone {
namespace cuda {
namespace {

/// Uploads, kernels and downloads each have a stream, and each frame in flight has its own buffers, so one
/// frame's transfers overlap the next one's kernels.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const Gpu& gpu) : choice_(gpu.index), gpu_(gpu) {}

  ~CudaBackend() override {
    if (lent_) {
      compute_.borrow(std::nullopt);  // The caller's may be gone.
      cudaStreamWaitEvent(compute_.get(), enqueued_.get());
    }
    // Transfers may still be using memory that is about to be freed.
    for (const Stream* stream : {&upload_, &compute_, &download_}) cudaStreamSynchronize(stream->get());
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  [[nodiscard]] std::optional<Gpu> gpu() const override { return gpu_; }

  void load(std::shared_ptr<const Plan> plan) override {
    const TraceRange range("load plan");
    if (!std::exchange(hides_room_, plan->hides_room) && hides_room_) history_.started = false;
    const std::shared_ptr<void> queued = mark_when_done();
    load_plan(plan_, std::move(plan), workspace_);
  }

  [[nodiscard]] int allocations() const override {
    int count = workspace_.allocations() + staging_.allocations();
    for (const Slot& slot : slots_) count += slot.inputs.allocations() + slot.outputs.allocations();
    return count;
  }

  void submit(const Frame& frame, const Targets& targets, Continuity step) override {
    const Plan& plan = plan_.plan();
    require_as_planned(frame, targets.pictures, plan);
    // An idle backend starts again at the first slot, so a caller that never overlaps frames never needs the
    // second.
    if (submitted_ == collected_) submitted_ = collected_ = 0;
    Slot& slot = slots_[submitted_ % kMaxInFlight];
    slot.passes = plan.passes.size();
    slot.unpacks = !plan.unpack.empty();
    slot.counts_any = std::ranges::any_of(plan.passes, &Pass::counts);
    if (const Layout room = layout_for_values<int>(static_cast<int>(slot.passes));
        slot.counts_any && room.bytes() > slot.pinned.layout().bytes())
      slot.pinned.reshape(room, Memory::Pinned);
    if (slot.after_pass.size() <= slot.passes) slot.after_pass.resize(slot.passes + 1);
    history_.advance(step);
    const Frame input = upload(frame, slot);
    const ImageView result = targets.surface != nullptr
                                 ? map(*targets.surface, slot)
                                 : slot.outputs.within({}, [&] { return slot.outputs.image(plan.output()); });
    compute_.wait_for(slot.uploaded);
    slot.started.record(compute_);
    plan_.run(input, result, history_, [&](std::size_t pass) {
      if (pass > 0) copy_count(pass - 1, slot);
      slot.after_pass[pass].record(compute_);
    });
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
    if (slot.counts_any) timings.counts.assign(slot.counts(), slot.counts() + slot.passes);
    for (std::size_t pass = 1; pass <= slot.passes; ++pass)
      timings.passes.push_back(slot.after_pass[pass].microseconds_since(slot.after_pass[pass - 1]));
    return timings;
  }

  void use_stream(void* stream) override {
    auto* const given = static_cast<cudaStream_t>(stream);
    // cudaStreamPerThread is another stream on each thread.
    if (lent_ && compute_.get() == given && given != cudaStreamPerThread) return;
    if (!std::exchange(lent_, true)) enqueued_.record(compute_);
    compute_.borrow(given);
    compute_.wait_for(enqueued_);
  }

  void enqueue(const Frame& frame, const Target& target, Continuity step) override {
    const Plan& plan = plan_.plan();
    require_as_planned(frame, {&target, 1}, plan);
    history_.advance(step);
    {
      const std::shared_ptr<void> queued = mark_when_done();
      const Frame input = readable_in_place(frame) ? frame : staging_.within({0}, [&] {
        return DeviceFrame(frame.format, staging_).fill(frame, compute_);
      });
      const std::uint8_t* const out = target.planes[0].data;
      const bool overlaps = plan.unpack.empty() && input.planes[0].data < out + plan.output().bytes() &&
                            out < input.planes[0].data + tight_bytes(input.format);
      if (!overlaps && target.memory == Memory::Device &&
          target.takes_as_it_is(plan.output(), plan.has_alpha()) &&
          is_like_our_own(target.view(plan.output().format))) {
        plan_.run(input, target.view(plan.output().format), history_);
      } else {
        staging_.within({1}, [&] {
          const ImageView result = staging_.image(plan.output());
          plan_.run(input, result, history_);
          copy_out(pack(result, target, staging_), target, compute_);
        });
      }
    }
    if (frame.memory != Memory::Device || target.memory != Memory::Device) enqueued_.synchronize();
  }

  Palette cluster(std::span<const Color> samples, int count) override {
    const std::shared_ptr<void> queued = mark_when_done();
    Workspace workspace(compute_, gpu_.limits);
    return cluster_on_gpu(samples, count, workspace);
  }

 private:
  struct Slot {
    explicit Slot(CudaBackend& backend)
        : inputs(backend.upload_, backend.gpu_.limits), outputs(backend.compute_, backend.gpu_.limits) {}

    [[nodiscard]] int* counts() const { return reinterpret_cast<int*>(pinned.view().data); }

    Workspace inputs, outputs;
    Event decoded{cudaEventDisableTiming};
    Event begun, uploaded, started, converted;
    Event downloaded{cudaEventBlockingSync};  // Waiting for it takes no CPU time.
    std::vector<Event> after_pass;            // The first is after unpacking.
    Image pinned;
    bool counts_any = false;
    double map_microseconds = 0;
    std::size_t passes = 0;
    bool unpacks = false;
    bool has_upload = false;
    bool has_download = false;
  };

  /// Notes how far a caller's stream has come when the result goes out of scope, even by an exception.
  std::shared_ptr<void> mark_when_done() {
    if (!lent_) return nullptr;
    return {nullptr, [this](void*) { cudaEventRecord(enqueued_.get(), compute_.get()); }};
  }

  /// Filters move whole padded rows, so they meet another's memory only where that needs no padding.
  static bool is_like_our_own(ConstImageView picture) {
    return picture.pitch == picture.row_bytes() && picture.width % kRowAlignment == 0 &&
           reinterpret_cast<std::uintptr_t>(picture.data) % kRowAlignment == 0;
  }

  [[nodiscard]] bool readable_in_place(const Frame& frame) const {
    if (frame.memory != Memory::Device) return false;
    const auto [data, pitch] = frame.planes[0];
    if (!plan_.plan().unpack.empty()) return has_whole_words(frame);
    const Layout plain = plan_.plan().pictures.front().layout;
    return is_like_our_own({data, plain.size.width, plain.size.height, pitch, plain.format});
  }

  Frame upload(const Frame& frame, Slot& slot) {
    const TraceRange range("upload");
    slot.map_microseconds = 0;
    slot.has_upload = !readable_in_place(frame);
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

  void copy_count(std::size_t pass, const Slot& slot) {
    if (slot.counts_any) slot.counts()[pass] = -1;
    if (const void* count = plan_.count_of(pass)) copy(slot.counts() + pass, count, sizeof(int), compute_);
  }

  ImageView map(DeviceSurface& surface, Slot& slot) {
    const TraceRange range("map");
    ImageView mapped;
    slot.map_microseconds =
        microseconds_for([&] { mapped = surface.map(plan_.plan().output(), compute_.get()); });
    return mapped;
  }

  /// The target's samples on the device: in the result, in the target itself, or in memory of the
  /// workspace's.
  Frame pack(ImageView result, const Target& target, Workspace& workspace) const {
    const bool transparent = plan_.plan().has_alpha();
    if (target.takes_as_it_is(result.layout(), transparent)) return result;
    Target packed = target;
    if (target.memory != Memory::Device) {
      const DevicePlanes room = allocate_planes(target.format, workspace);
      for (std::size_t plane = 0; plane < packed.planes.size(); ++plane)
        packed.planes[plane] = {room.data[plane], room.planes[plane].pitch};
    }
    launch_packing(result, transparent, packed, workspace);
    return packed.as_frame();
  }

  static void copy_out(const Frame& packed, const Target& target, const Stream& stream) {
    for (int plane = 0; plane < target.format.pixels.planes(); ++plane) {
      const auto [to, pitch] = target.planes[plane];
      if (to != packed.planes[plane].data)
        copy_rows(to, pitch, packed.planes[plane].data, packed.planes[plane].pitch,
                  target.format.pixels.plane_extent(plane, target.format.size), stream);
    }
  }

  void download(ImageView result, const Targets& targets, Slot& slot) {
    const TraceRange range("download");
    std::vector<Frame> packed;
    packed.reserve(targets.pictures.size());
    for (const Target& target : targets.pictures)
      packed.push_back(
          slot.outputs.within({packed.size() + 1}, [&] { return pack(result, target, slot.outputs); }));
    slot.converted.record(compute_);
    download_.wait_for(slot.converted);
    for (std::size_t i = 0; i < packed.size(); ++i) copy_out(packed[i], targets.pictures[i], download_);
    slot.downloaded.record(download_);
    slot.has_download = !targets.pictures.empty();
  }

  DeviceChoice choice_;
  Gpu gpu_;
  Stream upload_, compute_, download_;
  History history_;
  bool hides_room_ = false;
  bool lent_ = false;  // `compute_` is a caller's.
  Event enqueued_{cudaEventDisableTiming};
  Workspace workspace_{compute_, gpu_.limits}, staging_{compute_, gpu_.limits};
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
