// Stands in for the CUDA sources in a build without the CUDA Toolkit. With no GPU to be found, callers never
// reach the functions that throw.

#include "kernels/base/error.hpp"
#include "kernels/base/trace.hpp"
#include "kernels/bench/gpu_bench.hpp"
#include "kernels/chain/gpu.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

constexpr const char* kAbsent = HALOTONE_WHY_NO_CUDA;

}  // namespace

GpuSearch find_gpu(int /*index*/, Process /*process*/) { return {.why_not = kAbsent}; }
std::shared_ptr<void> GpuVisit::begin(int /*index*/) { return nullptr; }
bool is_reachable(const void* /*byte*/, int /*index*/) { return false; }
bool is_only_on_a_gpu(const void* /*byte*/) { return false; }
void wait_for_stream(void* /*stream*/) { throw Error(kAbsent); }
std::string cuda_version() { return "none"; }
void* allocate_pinned(std::size_t /*bytes*/) { throw Error(kAbsent); }
void download_rows(void* /*to*/, const void* /*from*/, int /*from_pitch*/, Size /*extent*/) {
  throw Error(kAbsent);
}
std::size_t free_gpu_memory() { return 0; }
void free_pinned(void* /*memory*/) {}
std::unique_ptr<Backend> make_cuda_backend(const Gpu& /*gpu*/) { throw Error(kAbsent); }
std::unique_ptr<GpuBench> make_gpu_bench(const Gpu& /*gpu*/, const Frame& /*input*/) { throw Error(kAbsent); }
void TraceRange::push(const char* /*name*/) {}
void TraceRange::pop() {}

}  // namespace halotone
