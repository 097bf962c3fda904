#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

#include <cstring>
#include <fstream>
#include <map>
#include <mutex>

#include "kernels/base/trace.hpp"
#include "kernels/chain/gpu.hpp"
#include "kernels/device/runtime.hpp"
#include "kernels/device/shared_library.hpp"
#include "kernels/device/workspace.hpp"

namespace halotone {
namespace {

/// Only asked about, to learn whether this build has code for a card.
__global__ void probe_kernel() {}

struct SmallTable {
  std::uint32_t words[256] = {};
};

/// A launch takes half the time of a copy, and keeps to the kernels' queue.
__global__ void table_kernel(const __grid_constant__ SmallTable table, std::uint32_t* to) {
  to[threadIdx.x] = table.words[threadIdx.x];
}

cudaPointerAttributes place_of(const void* byte) {
  cudaPointerAttributes place{};
  cuda::check(cudaPointerGetAttributes(&place, byte), "asking where a picture is");
  return place;
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string driver_text(int version) {
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  const std::string cuda = "CUDA " + version_text(version);
  return release.empty() ? cuda : release + ", " + cuda;
}

}  // namespace

GpuSearch find_gpu(int index, Process process) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return {std::nullopt, "no NVIDIA driver is installed"};
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaSetDevice(index);
  // Waits then sleep rather than spin, and libav shares the context only if it has this flag.
  if (status == cudaSuccess && process == Process::Own)
    status = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, index);
  if (status == cudaSuccess)
    status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe_kernel));
  if (status != cudaSuccess) {
    cudaGetLastError();
    const bool rebuild = properties.major != 0;
    return {std::nullopt, std::string("CUDA says: ") + cudaGetErrorString(status) +
                              (rebuild ? "; rebuild for this card" : "")};
  }
  // The architecture is the code's, not the card's: a newer card gains no instructions from older code.
  const GpuLimits limits{attributes.ptxVersion, properties.multiProcessorCount,
                         static_cast<int>(properties.sharedMemPerBlockOptin)};
  return {Gpu{index, properties.name, driver_text(driver), static_cast<std::size_t>(properties.l2CacheSize),
              limits}};
}

// The runtime cannot say that a thread has no context, or one that is not a device's primary.
std::shared_ptr<void> GpuVisit::begin(int index) {
  struct Driver : SharedLibrary {
    using SharedLibrary::SharedLibrary;
    HALOTONE_LOADED(cuCtxGetCurrent);
    HALOTONE_LOADED(cuCtxSetCurrent);
  };
  static const std::optional<Driver> kDriver =
      SharedLibrary::open("libcuda.so.1") != nullptr ? std::optional(Driver("libcuda.so.1")) : std::nullopt;
  if (!kDriver) return nullptr;
  CUcontext before = nullptr;
  kDriver->cuCtxGetCurrent(&before);
  if (cudaSetDevice(index) != cudaSuccess) cudaGetLastError();  // What comes next fails too, and says why.
  return {before, [](CUcontext context) { kDriver->cuCtxSetCurrent(context); }};
}

bool is_reachable(const void* byte, int index) {
  const cudaPointerAttributes place = place_of(byte);
  return place.type == cudaMemoryTypeDevice
             ? place.device == index
             : place.type != cudaMemoryTypeUnregistered && place.devicePointer == byte;
}

bool is_only_on_a_gpu(const void* byte) { return place_of(byte).type == cudaMemoryTypeDevice; }

void wait_for_stream(void* stream) {
  cuda::check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for the GPU");
}

std::string cuda_version() { return version_text(CUDART_VERSION); }

void* allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  cuda::check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable), "allocating pinned memory");
  return std::memset(memory, 0, bytes);
}

std::size_t free_gpu_memory() {
  std::size_t free = 0, total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "asking for the GPU's memory");
  return free;
}

void free_pinned(void* memory) { cudaFreeHost(memory); }

void download_rows(void* to, const void* from, int from_pitch, Size extent) {
  cuda::check(
      cudaMemcpy2D(to, extent.width, from, from_pitch, extent.width, extent.height, cudaMemcpyDefault),
      "copying from the GPU");
}

void TraceRange::push(const char* name) { nvtxRangePushA(name); }
void TraceRange::pop() { nvtxRangePop(); }

void cuda::Workspace::write(void* block, std::span<const std::uint8_t> bytes) {
  if (SmallTable table; bytes.size() <= sizeof table) {
    std::memcpy(&table, bytes.data(), bytes.size());
    const int words = divide_up(static_cast<int>(bytes.size()), sizeof(std::uint32_t));
    table_kernel<<<1, words, 0, stream.get()>>>(table, static_cast<std::uint32_t*>(block));
    check(cudaGetLastError(), "sending a table");
    return;
  }
  // Up to this much travels with the command. For more, the driver may wait for the stream.
  constexpr std::size_t kPiece = 64 << 10;
  for (std::size_t at = 0; at < bytes.size(); at += kPiece)
    copy(static_cast<std::uint8_t*>(block) + at, &bytes[at], std::min(kPiece, bytes.size() - at), stream);
}

std::shared_ptr<CUmemPoolHandle_st> cuda::own_pool() {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<CUmemPoolHandle_st>> pools;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  check(cudaGetDevice(&properties.location.id), "asking for the GPU");
  const std::scoped_lock lock(mutex);
  if (auto pool = pools[properties.location.id].lock()) return pool;
  cudaMemPool_t made = nullptr;
  check(cudaMemPoolCreate(&made, &properties), "making a memory pool");
  const std::shared_ptr<CUmemPoolHandle_st> pool(made, cudaMemPoolDestroy);
  // By default a pool returns freed memory at the next wait, and makes one stream wait for another's memory.
  std::uint64_t kept_bytes = 512 << 20;
  int never = 0;
  check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
        "sizing the memory pool");
  check(cudaMemPoolSetAttribute(made, cudaMemPoolReuseAllowInternalDependencies, &never),
        "setting up the memory pool");
  pools[properties.location.id] = pool;
  return pool;
}

}  // namespace halotone
