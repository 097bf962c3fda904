#include <fmt/format.h>

#include "app/base/log.hpp"
#include "app/cli/commands.hpp"
#include "app/files/kernel_files.hpp"
#include "kernels/base/text.hpp"
#include "kernels/custom/loader.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

void new_kernel(const KernelArguments& arguments) {
  if (arguments.output.empty() || arguments.output == "-") {
    fmt::print("{}", starter_text(arguments.starter, "mine.cu"));
    return;
  }
  write_starter(arguments.starter, arguments.output, arguments.overwrite);
  log::note(fmt::format("wrote '{}'. Drop it on the viewer's window, and edit it while it runs.",
                        arguments.output));
}

void print_kernel_facts(const Declaration& declaration, const CompiledKernel& compiled) {
  const Rival* rival = declaration.rival;
  fmt::print("{}: {}, compiled for sm_{}\n", declaration.path,
             rival != nullptr ? fmt::format("a rival to {}", rival->filter) : "an effect",
             compiled.architecture);
  if (compiled.registers > 0) {
    fmt::print("  registers      {} a thread\n  spills         {} bytes a thread\n", compiled.registers,
               compiled.spill_bytes);
  }
  const auto shared_bytes = [&](int amount) {
    return compiled.shared_bytes + declaration.shape({1920, 1080}, declaration.block, amount).shared_bytes;
  };
  const int amount = rival != nullptr && rival->has_halo ? 3 : 16;
  const bool varies = rival != nullptr && shared_bytes(amount) != shared_bytes(amount + 32);
  fmt::print("  shared memory  {} bytes a block of {}{}\n", shared_bytes(amount), to_text(declaration.block),
             varies ? fmt::format(", with {}={}", rival->amount_name, amount) : "");
  for (const Slider& slider : declaration.sliders)
    fmt::print("  slider         {}={}, from {} to {}\n", slider.key, slider.initial, slider.low,
               slider.high);
}

void check_kernel(const std::string& file) {
  const auto report = [&](const std::vector<Diagnostic>& diagnostics) {
    if (!diagnostics.empty()) fmt::print(stderr, "{}\n", diagnostics_text(file, diagnostics));
  };
  try {
    const Declaration declaration = read_kernel_file(file);
    const std::optional<Gpu> gpu = find_gpu().gpu;
    const CompiledKernel compiled = compile_kernel(
        declaration, gpu ? architecture_of(*gpu) : kCommonArchitecture, KernelBuild::Unchecked);
    report(compiled.warnings);
    print_kernel_facts(declaration, compiled);
  } catch (const CompileError& error) {
    report(error.diagnostics);
    throw Error(fmt::format("'{}' does not compile.", file));
  }
}

}  // namespace

void run_command(const KernelArguments& arguments) {
  if (arguments.file) {
    check_kernel(*arguments.file);
  } else {
    new_kernel(arguments);
  }
}

}  // namespace halotone
