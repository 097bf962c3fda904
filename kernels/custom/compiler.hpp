#pragma once

// NVRTC, which is loaded when it is first needed. It needs no GPU.

#include <map>

#include "kernels/custom/declaration.hpp"

namespace halotone {

struct CompiledKernel {
  std::string code;   ///< For the driver: a cubin, or PTX if the card is newer than NVRTC.
  std::string entry;  ///< Its kernel's mangled name.
  int architecture = 0;
  int registers = 0;     ///< Zero for PTX, as are the next two.
  int shared_bytes = 0;  ///< Of its __shared__ arrays.
  int spill_bytes = 0;  ///< A thread's local memory: spilled registers, and arrays that are not in registers.
  std::vector<Diagnostic> warnings;
  int most_registers = 0;  ///< A limit that PTX does not carry, for the driver to apply. Zero for none.
};

/// With no more than these, the checks never make a block too large to launch.
inline constexpr int kCheckedRegisters = 64;

enum class KernelBuild : std::uint8_t { Unchecked, Checked };

/// `architecture` is 86 for sm_86. Throws CompileError, or Error if there is no NVRTC.
CompiledKernel compile_kernel(const Declaration& declaration, int architecture, KernelBuild build);

/// A clause, or empty if kernels can be compiled.
std::string why_no_compiler();

/// The headers that `program_text` includes, by path.
std::map<std::string_view, std::string_view> embedded_kernel_headers();

}  // namespace halotone
