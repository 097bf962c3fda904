#include "kernels/device/launch.cuh"
#include "kernels/filters/levels/face_light.hpp"
#include "kernels/filters/levels/levels.hpp"
#include "kernels/network/steps.cuh"
#include "kernels/run/remembered.hpp"

namespace halotone::cuda {
namespace {

constexpr int kMeterThreads = 864;
constexpr int kSamplesPerThread = kMeterColumns * kMeterRows / kMeterThreads;

/// One block does it all, so the light never visits the host. `last` is null for no past.
__global__ void __launch_bounds__(kMeterThreads)
    meter_kernel(ConstImageView picture, ConstImageView mask, ConstImageView alpha, const Light* last,
                 Light* next, ImageView curve, LevelsSettings settings, int steps) {
  __shared__ int counts[kLevels];
  __shared__ int weights[kLevels];
  __shared__ Light now;
  const int rank = thread_rank();
  if (rank < kLevels) counts[rank] = weights[rank] = 0;
  MeterSample samples[kSamplesPerThread];
#pragma unroll
  for (int i = 0; i < kSamplesPerThread; ++i)
    samples[i] = meter_sample(picture, mask, alpha, rank % kMeterColumns,
                              rank / kMeterColumns * kSamplesPerThread + i);
  __syncthreads();
#pragma unroll
  for (const MeterSample& sample : samples) {
    atomicAdd(&counts[sample.gray], sample.count);
    atomicAdd(&weights[sample.gray], sample.weight);
  }
  __syncthreads();
  if (const int which = rank / kWarp; which < 3 && rank % kWarp == 0)
    now.levels[which] = metered_level(which == 1 ? weights : counts, which);
  __syncthreads();
  if (rank >= kLevels) return;
  Light light = last != nullptr ? *last : Light();
  for (int step = 0; step < steps; ++step) light = followed(light, now);
  curve.data[rank] = static_cast<std::uint8_t>(levelled(rank, light, settings));
  if (rank == 0) *next = light;
}

}  // namespace

PassFunction face_meter_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<FaceMeterPass>(pass, workspace);
}

PassFunction meter_launcher(const Pass& pass, Workspace& workspace) {
  return [&past = Remembered::of(pass.owner, layout_for_values<Light>(), workspace), &workspace,
          settings = levels_settings(pass)](const PassInputs& in, ImageView curve) {
    past.turn(in.history);
    launch(workspace, meter_kernel, {dim3(1), {kMeterThreads, 1}}, in.first,
           settings.favours_person ? in.second : ConstImageView(), in.third,
           settings.glides ? reinterpret_cast<const Light*>(past.last.data) : nullptr,
           reinterpret_cast<Light*>(past.next.data), curve, settings, glide_steps(*in.frame));
  };
}

}  // namespace halotone::cuda
