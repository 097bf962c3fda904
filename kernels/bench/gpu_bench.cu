#include "kernels/backends/cuda/passes.hpp"
#include "kernels/bench/gpu_bench.hpp"
#include "kernels/device/device_frame.hpp"
#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"

namespace halotone {
namespace cuda {
namespace {

constexpr int kFloorThreads = 256;

/// The least that a chain can do: packed BGR in, four bytes a pixel out.
__global__ void expand_kernel(const Word* __restrict__ in, uint4* __restrict__ out, int quads) {
  const int i = grid_x();
  if (i >= quads) return;
  const Word* words = in + 3 * static_cast<std::size_t>(i);
  const Quad quad = unpack({words[0], words[1], words[2]}, Format::Bgr);
  out[i] = make_uint4(quad.pixel[0] | kOpaque, quad.pixel[1] | kOpaque, quad.pixel[2] | kOpaque,
                      quad.pixel[3] | kOpaque);
}

/// For any other pair of layouts: reads all of one and writes all of the other, 16 bytes at a time.
__global__ void stream_kernel(const uint4* __restrict__ in, int in_count, uint4* __restrict__ out,
                              int out_count) {
  const int i = grid_x();
  const uint4 value = i < in_count ? in[i] : uint4{};
  // The second test keeps the load alive where nothing is stored. It is all but never true.
  if (i < out_count || (value.x ^ value.y ^ value.z ^ value.w) == 0x9E3779B1) out[i % out_count] = value;
}

class CudaBench final : public GpuBench {
 public:
  CudaBench(const Gpu& gpu, const Frame& input)
      : choice_(gpu.index), gpu_(gpu), buffers_(stream_, gpu.limits) {
    constexpr std::size_t kMostBytes = std::size_t{1} << 30;
    const FrameFormat& format = input.format;
    const std::size_t output_bytes = Layout{format.framed_size(), Format::Bgra}.bytes();
    std::size_t input_bytes = 0;
    for (int plane = 0; plane < format.pixels.planes(); ++plane)
      input_bytes += format.pixels.plane_extent(plane, format.size).area();
    const std::size_t beyond_l2 = std::clamp<std::size_t>(2 * gpu.l2_bytes / input_bytes, 8, 64);
    const std::size_t sets = std::clamp<std::size_t>(kMostBytes / (input_bytes + output_bytes), 1, beyond_l2);
    for (std::size_t set = 0; set < sets; ++set) {
      inputs_.push_back(DeviceFrame(format, buffers_).fill(set == 0 ? input : inputs_.front(), stream_));
      outputs_.push_back(buffers_.allocate<std::uint8_t>(output_bytes));
    }
    stream_.synchronize();
  }

  Measurement measure(const Plan& planned, ConstImageView expected) override {
    Workspace workspace(stream_, gpu_.limits);
    PreparedPlan plan;
    load_plan(plan, std::make_shared<Plan>(planned), workspace);
    const Layout layout = planned.output();
    result_.reshape(layout, Memory::Pinned);
    check(cudaMemsetAsync(outputs_[0], 0xA5, layout.bytes(), stream_.get()), "poisoning the output");
    plan.run(inputs_[0], view_of(outputs_[0], layout));
    copy(result_.view().data, outputs_[0], layout.bytes(), stream_);
    stream_.synchronize();
    const bool exact = same_picture(result_.view(), expected);
    // The frames are a video's, so a filter that remembers has a past to read.
    History history{0, false, true};
    const auto work = [&](Frame in, ImageView out) {
      history.advance(Continuity::Next);
      in.time = static_cast<double>(history.frame) / frame_rate;
      plan.run(in, out, history);
    };
    return {exact, time_frames(work, layout), facts_of(workspace.last_launch)};
  }

  Spread floor(Layout output) override {
    const auto shape = [](int threads) {
      return LaunchShape{dim3(divide_up(threads, kFloorThreads)), {kFloorThreads, 1}};
    };
    const Layout input = input_layout();
    const int in_count = static_cast<int>(input.bytes() / sizeof(uint4));
    const int out_count = static_cast<int>(output.bytes() / sizeof(uint4));
    const bool expands = input.format == Format::Bgr && output == Layout{input.size, Format::Bgra};
    const auto work = [&](ConstImageView in, ImageView out, void*) {
      auto* to = reinterpret_cast<uint4*>(out.data);
      if (expands) {
        launch(buffers_, expand_kernel, shape(out_count), reinterpret_cast<const Word*>(in.data), to,
               out_count);
      } else {
        launch(buffers_, stream_kernel, shape(std::max(in_count, out_count)),
               reinterpret_cast<const uint4*>(in.data), in_count, to, out_count);
      }
    };
    return time(work, output);
  }

  Spread time(const Work& work, Layout output) override {
    return time_frames(
        [&, layout = input_layout()](const Frame& in, ImageView out) {
          work({in.planes[0].data, layout.size.width, layout.size.height, in.planes[0].pitch, layout.format},
               out, stream_.get());
        },
        output);
  }

  Measurement packing(const Target& expected) override {
    Workspace workspace(stream_, gpu_.limits);
    Target target = expected;
    const Layout layout{expected.format.size, Format::Bgra};
    const auto work = [&](const Frame& in, ImageView out) {
      target.planes = Target(expected.format, out.data).planes;
      launch_packing(
          {in.planes[0].data, layout.size.width, layout.size.height, in.planes[0].pitch, layout.format},
          false, target, workspace);
    };
    const Spread spread = time_frames(work, layout);
    std::vector<std::uint8_t> got(tight_bytes(expected.format));
    copy(got.data(), target.planes[0].data, got.size(), stream_);
    stream_.synchronize();
    return {std::equal(got.begin(), got.end(), expected.planes[0].data), spread, {}};
  }

  Spread upload() override {
    const Image pinned(input_layout(), Memory::Pinned);
    return time([&](ConstImageView, ImageView out,
                    void*) { copy(out.data, pinned.view().data, pinned.layout().bytes(), stream_); },
                pinned.layout());
  }

 private:
  [[nodiscard]] Layout input_layout() const { return plain_layout(inputs_[0].format).value(); }

  Spread time_frames(const std::function<void(const Frame&, ImageView)>& work, Layout output) {
    const auto batch = [&](int launches) {
      start_.record(stream_);
      for (int i = 0; i < launches; ++i, ++turn_) {
        work(inputs_[turn_ % inputs_.size()], view_of(outputs_[turn_ % outputs_.size()], output));
      }
      end_.record(stream_);
      end_.synchronize();
      return end_.microseconds_since(start_) / launches;
    };
    // Slow work gets shorter batches, so that a display sharing the card is never starved.
    constexpr double kBatchMicroseconds = 3000;
    batch(1);
    // At 30 a second, a batch has its whole share of the work that is done a few times a second.
    const int launches = frame_rate == kVideoRate
                             ? kVideoRate
                             : std::clamp(static_cast<int>(kBatchMicroseconds / batch(1)), 1, 32);
    std::vector<double> times(launches == 1 ? 5 : 9);
    for (double& time : times) time = batch(launches);
    return spread_of(times);
  }

  [[nodiscard]] KernelFacts facts_of(const LaunchRecord& launch) const {
    if (launch.kernel == nullptr) return {};  // A user's kernel, which the runtime does not know.
    cudaFuncAttributes attributes{};
    int blocks = 0;
    int resident_threads = 0;
    check(cudaFuncGetAttributes(&attributes, launch.kernel), "asking about a kernel");
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, launch.kernel, launch.threads,
                                                        launch.shared_bytes),
          "asking for a kernel's occupancy");
    check(cudaDeviceGetAttribute(&resident_threads, cudaDevAttrMaxThreadsPerMultiProcessor, gpu_.index),
          "asking about the GPU");
    return {attributes.numRegs, static_cast<int>(attributes.sharedSizeBytes) + launch.shared_bytes,
            static_cast<double>(blocks * round_up(launch.threads, kWarp)) / resident_threads,
            static_cast<int>(attributes.localSizeBytes)};
  }

  DeviceChoice choice_;
  Gpu gpu_;
  Stream stream_;
  Workspace buffers_;
  std::vector<Frame> inputs_;
  std::vector<std::uint8_t*> outputs_;
  std::size_t turn_ = 0;
  Image result_;
  Event start_, end_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<GpuBench> make_gpu_bench(const Gpu& gpu, const Frame& input) {
  return std::make_unique<cuda::CudaBench>(gpu, input);
}

}  // namespace halotone
