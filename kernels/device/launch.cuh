#pragma once

#include "kernels/device/workspace.hpp"

namespace halotone::cuda {

/// For a kernel's launch bounds: `wanted`, or no demand where the card being compiled for holds fewer
/// threads.
HALOTONE_PORTABLE constexpr int resident_blocks(int wanted, int block_threads) {
#if __CUDA_ARCH__ == 750
  constexpr int kResidentThreads = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  constexpr int kResidentThreads = 2048;
#else
  constexpr int kResidentThreads = 1536;
#endif
  return wanted * block_threads <= kResidentThreads ? wanted : 0;
}

struct LaunchShape {
  dim3 grid;
  Block block;
  int shared_bytes = 0;
};

/// Enough of the footprint's tiles to cover `size`.
inline LaunchShape tiled(Size size, Block block, const Footprint& footprint) {
  return {dim3(divide_up(size.width, footprint.tile.width), divide_up(size.height, footprint.tile.height)),
          block, footprint.shared_bytes};
}

/// Enough blocks to cover `size`, if each thread takes `each`.
inline LaunchShape covering(Size size, Block block, Size each = {1, 1}) {
  return tiled(size, block, {{each.width * block.width, each.height * block.height}});
}

/// The launch that the pass's variant describes.
inline LaunchShape tiled(const Pass& pass, const Workspace& workspace) {
  return tiled(pass.output.size, pass.block, pass.footprint(workspace.gpu));
}

/// Lets a kernel use more than the 48 KiB that it gets unasked. Asking for the card's limit rather than for
/// this launch's need keeps pipelines on other threads from lowering it.
inline void allow_shared_bytes(const void* kernel, int bytes, const GpuLimits& gpu) {
  if (bytes <= 48 * 1024) return;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu.max_shared_bytes),
        "raising a kernel's shared memory");
}

template <class... Params, class... Args>
void launch(Workspace& workspace, void (*kernel)(Params...), const LaunchShape& shape, const Args&... args) {
  const void* address = reinterpret_cast<const void*>(kernel);
  workspace.last_launch = {address, shape.block.threads(), shape.shared_bytes};
  allow_shared_bytes(address, shape.shared_bytes, workspace.gpu);
  kernel<<<shape.grid, dim3(shape.block.width, shape.block.height), shape.shared_bytes,
           workspace.stream.get()>>>(args...);
  check(cudaGetLastError(), "launching a kernel");
}

/// The same for a kernel that begins with `await_kernel_before`. On a card that can, it is set up while that
/// one still runs, which saves the gap between two small kernels.
template <class... Params, class... Args>
void launch_early(Workspace& workspace, void (*kernel)(Params...), const LaunchShape& shape,
                  const Args&... args) {
  workspace.last_launch = {reinterpret_cast<const void*>(kernel), shape.block.threads(), shape.shared_bytes};
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{shape.grid, dim3(shape.block.width, shape.block.height),
                                  0,          workspace.stream.get(),
                                  &early,     workspace.gpu.architecture >= 90 ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, args...), "launching a kernel");
}

__device__ inline void await_kernel_before() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\ngriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// A pass that is one launch of `kernel(in, out, args...)`.
template <class... Params, class... Args>
PassFunction single_launch(const Pass& pass, Workspace& workspace, void (*kernel)(Params...),
                           const Args&... args) {
  return [=, &workspace, shape = tiled(pass, workspace)](ConstImageView in, ImageView out) {
    launch(workspace, kernel, shape, in, out, args...);
  };
}

/// Holds a kernel to 64 registers, so that every block shape can launch.
#define HALOTONE_ANY_BLOCK __launch_bounds__(::halotone::kMaxBlockThreads)

__device__ inline int grid_x() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int grid_y() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }
__device__ inline int2 thread_place() {
  return {static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y)};
}
__device__ inline int2 block_size() { return {static_cast<int>(blockDim.x), static_cast<int>(blockDim.y)}; }
__device__ inline int thread_rank() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }
__device__ inline int block_threads() { return static_cast<int>(blockDim.x * blockDim.y); }

/// The launch's dynamic shared memory, aligned to 16 bytes.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ uint4 dynamic_shared[];
  return reinterpret_cast<T*>(dynamic_shared);
}

}  // namespace halotone::cuda
