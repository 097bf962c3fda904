// A user's kernel on the GPU. CUDA's runtime loads code only from 12.8 on, so this asks the driver.

#include <cuda.h>
#include <fmt/format.h>

#include <array>
#include <bit>

#include "kernels/base/host.hpp"
#include "kernels/custom/kernel_call.hpp"
#include "kernels/device/shared_library.hpp"
#include "kernels/device/workspace.hpp"
#include "kernels/run/remembered.hpp"

namespace halotone {
namespace {

struct DriverLibrary : SharedLibrary {
  DriverLibrary() : SharedLibrary("libcuda.so.1") {}

  HALOTONE_LOADED(cuGetErrorString);
  HALOTONE_LOADED(cuModuleLoadDataEx);
  HALOTONE_LOADED(cuModuleUnload);
  HALOTONE_LOADED(cuModuleGetFunction);
  HALOTONE_LOADED(cuModuleGetGlobal_v2);
  HALOTONE_LOADED(cuFuncGetAttribute);
  HALOTONE_LOADED(cuFuncSetAttribute);
  HALOTONE_LOADED(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  HALOTONE_LOADED(cuLaunchKernel);
};

const DriverLibrary& driver() {
  static const DriverLibrary kLibrary;
  return kLibrary;
}

void check_driver(CUresult result, const char* doing) {
  if (result == CUDA_SUCCESS) return;
  const char* cause = "an unknown error";
  driver().cuGetErrorString(result, &cause);
  throw Error(fmt::format("CUDA failed while {} your kernel: {}.", doing,
                          cause != nullptr ? cause : "an unknown error"));
}

class LoadedBuild {
 public:
  LoadedBuild(const CompiledKernel& compiled, const GpuLimits& gpu) {
    CUmodule module = nullptr;
    CUjit_option option = CU_JIT_MAX_REGISTERS;
    void* value = std::bit_cast<void*>(static_cast<std::uintptr_t>(compiled.most_registers));
    check_driver(driver().cuModuleLoadDataEx(&module, compiled.code.c_str(),
                                             compiled.most_registers > 0 ? 1 : 0, &option, &value),
                 "loading");
    module_.reset(module);
    check_driver(driver().cuModuleGetFunction(&function_, module, compiled.entry.c_str()), "finding");
    check_driver(
        driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    gpu.max_shared_bytes - attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
        "raising the shared memory of");
  }

  [[nodiscard]] CUfunction function() const { return function_; }

  [[nodiscard]] int attribute(CUfunction_attribute which) const {
    int value = 0;
    check_driver(driver().cuFuncGetAttribute(&value, which, function_), "asking about");
    return value;
  }

  [[nodiscard]] void* variable(const char* name) const {
    CUdeviceptr address = 0;
    check_driver(driver().cuModuleGetGlobal_v2(&address, nullptr, module_.get(), name), "preparing");
    return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  void launch(const KernelShape& shape, void** arguments, cudaStream_t stream) const {
    check_driver(
        driver().cuLaunchKernel(function_, shape.grid.width, shape.grid.height, 1, shape.block.width,
                                shape.block.height, 1, shape.shared_bytes, stream, arguments, nullptr),
        "launching");
  }

 private:
  struct Unload {
    void operator()(CUmodule module) const { driver().cuModuleUnload(module); }
  };

  std::unique_ptr<CUmod_st, Unload> module_;
  CUfunction function_ = nullptr;
};

class CardProgram final : public KernelProgram {
 public:
  CardProgram(const Gpu& gpu, const CompiledKernel& unchecked, const CompiledKernel& checked)
      : choice_(gpu.index), gpu_(gpu), unchecked_(unchecked, gpu.limits), checked_(checked, gpu.limits) {}

  ~CardProgram() override { cudaSetDevice(gpu_.index); }
  CardProgram(const CardProgram&) = delete;
  CardProgram& operator=(const CardProgram&) = delete;

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    choose_card();
    const auto buffer = std::make_shared<cuda::DeviceBuffer>(std::max<std::size_t>(bytes, 1), stream_);
    return {buffer, buffer->get()};
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    cuda::copy(to, from, bytes, stream_);
    stream_.synchronize();
  }

  double run(const KernelShape& shape, void** arguments, const abi::Checks* checks) override {
    const HangGuard guard;
    if (checks != nullptr) cuda::copy(checked_.variable("halotone_checks"), checks, sizeof(*checks), stream_);
    start_.record(stream_);
    (checks != nullptr ? checked_ : unchecked_).launch(shape, arguments, stream_.get());
    end_.record(stream_);
    if (const cudaError_t status = cudaEventSynchronize(end_.get()); status != cudaSuccess) {
      throw Error(
          fmt::format("your kernel faulted the GPU: {}. Look at its pointers and plain arrays, and start "
                      "halotone again.",
                      cudaGetErrorString(status)));
    }
    return end_.microseconds_since(start_);
  }

  void queue(const KernelShape& shape, void** arguments, void* stream) override {
    unchecked_.launch(shape, arguments, static_cast<cudaStream_t>(stream));
  }

  [[nodiscard]] KernelFacts facts(const KernelShape& shape) const override {
    choose_card();
    KernelFacts facts{
        .registers = unchecked_.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
        .shared_bytes = unchecked_.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + shape.shared_bytes,
        .spill_bytes = unchecked_.attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
    const int threads = shape.block.threads();
    if (threads > unchecked_.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) ||
        facts.shared_bytes > gpu_.limits.max_shared_bytes)
      return facts;
    int blocks = 0;
    int resident_threads = 0;
    check_driver(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, unchecked_.function(), threads,
                                                                      shape.shared_bytes),
                 "asking about");
    cuda::check(cudaDeviceGetAttribute(&resident_threads, cudaDevAttrMaxThreadsPerMultiProcessor, gpu_.index),
                "asking about the GPU");
    facts.occupancy = static_cast<double>(blocks * round_up(threads, kWarp)) / resident_threads;
    return facts;
  }

 private:
  /// The driver's calls need a context on the calling thread, which this gives it.
  void choose_card() const { cuda::check(cudaSetDevice(gpu_.index), "choosing the GPU"); }

  cuda::DeviceChoice choice_;
  Gpu gpu_;
  cuda::Stream stream_;
  cuda::Event start_, end_;
  LoadedBuild unchecked_, checked_;
};

}  // namespace

int architecture_of(const Gpu& gpu) {
  int major = 0;
  int minor = 0;
  cuda::check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu.index),
              "asking about the GPU");
  cuda::check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu.index),
              "asking about the GPU");
  return 10 * major + minor;
}

std::unique_ptr<KernelProgram> load_on_card(const Gpu& gpu, const CompiledKernel& unchecked,
                                            const CompiledKernel& checked) {
  return std::make_unique<CardProgram>(gpu, unchecked, checked);
}

PassFunction cuda::user_kernel_launcher(const Pass& pass, Workspace& workspace) {
  const std::shared_ptr<const UserKernel> kernel = pass.stage().kernel.loaded;
  const KernelCall call(pass.launch(workspace.gpu), [&](const void* contents, std::size_t bytes) {
    void* memory = workspace.allocate<std::uint8_t>(bytes);
    if (contents != nullptr) copy(memory, contents, bytes, workspace.stream);
    return memory;
  });
  const bool remembers = kernel->declaration().rival == nullptr && kernel->declaration().reads_last;
  Remembered* past =
      remembers ? &Remembered::of(pass.owner, {pass.input.size, Format::Bgra}, workspace) : nullptr;
  return [=, &stream = workspace.stream](const PassInputs& in, ImageView out) {
    EffectFrame frame{.time = in.frame != nullptr ? in.frame->time : 0};
    if (past != nullptr) {
      past->turn(in.history);
      frame.last = past->last;
      frame.next = past->next;
    }
    call.run(in.first, out, frame,
             [&](void** arguments) { kernel->program().queue(call.shape(), arguments, stream.get()); });
  };
}

}  // namespace halotone
