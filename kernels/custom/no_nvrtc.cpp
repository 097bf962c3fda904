// Stands in for nvrtc.cpp and card_program.cpp in a build without them.

#include "kernels/custom/compiler.hpp"
#include "kernels/custom/user_kernel.hpp"

namespace halotone {
namespace {

[[noreturn]] void refuse_to_compile() {
  throw Error("kernel files cannot be compiled: " + why_no_compiler() + ".");
}

}  // namespace

std::string why_no_compiler() {
  return "this build has no NVRTC, so install the CUDA Toolkit, 12 or later, and rebuild";
}

CompiledKernel compile_kernel(const Declaration& /*declaration*/, int /*architecture*/,
                              KernelBuild /*build*/) {
  refuse_to_compile();
}

int architecture_of(const Gpu& gpu) { return gpu.limits.architecture; }

std::unique_ptr<KernelProgram> load_on_card(const Gpu& /*gpu*/, const CompiledKernel& /*unchecked*/,
                                            const CompiledKernel& /*checked*/) {
  refuse_to_compile();
}

PassFunction cuda::user_kernel_launcher(const Pass& /*pass*/, Workspace& /*workspace*/) {
  refuse_to_compile();
}

}  // namespace halotone
