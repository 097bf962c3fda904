#pragma once

// From a stage that names a kernel file to one that runs it. Nothing else compiles or runs a user's code.

#include <functional>

#include "kernels/base/files.hpp"
#include "kernels/chain/gpu.hpp"
#include "kernels/custom/check.hpp"

namespace halotone {

/// Throws if it cannot be read, and CompileError for a bad pragma.
Declaration read_kernel_file(const Path& file);

struct BuiltKernel {
  CompiledKernel compiled;
  std::shared_ptr<const UserKernel> kernel;  ///< Null if there is nothing to run it on.
};

/// Compiles a file, and loads it. Throws.
using KernelBuilder = std::function<BuiltKernel(const Declaration&)>;

/// With no GPU it only compiles, for a common card.
KernelBuilder kernel_builder(const std::optional<Gpu>& gpu);

/// The architecture that is compiled for where there is no card to ask.
inline constexpr int kCommonArchitecture = 86;

/// What became of one version of a file.
struct KernelReport {
  std::optional<Declaration> declaration;
  std::optional<BuiltKernel> built;
  std::vector<Diagnostic> diagnostics;
  std::string problem;  ///< Why it got no further, if no line of it is to blame.
  std::optional<Finding> finding;
  std::shared_ptr<const WrongPixels> on_picture;  ///< Where it is wrong in the picture that it was tried on.

  /// It is on the device, and can do no harm there.
  [[nodiscard]] bool may_run() const;

  /// All that is wrong, in lines. Empty if nothing is.
  [[nodiscard]] std::string trouble(std::string_view file) const;
};

/// Reads, builds and checks the stage's file. `input` gives the picture that the stage receives, and may be
/// null. The build of an `earlier` report is used again if the text is the same.
KernelReport try_kernel(const Stage& stage, Block shared_block, const KernelBuilder& build,
                        const std::function<Image()>& input, const KernelReport* earlier = nullptr);

/// Loads each file that the chain wants. The user must have allowed them. Throws if one does not compile or
/// is wrong.
void load_kernels(Chain& chain, Block block, const std::optional<Gpu>& gpu);

/// Throws if an effect would be left out of the result, since it is not loaded.
void require_effects_loaded(const Chain& chain);

}  // namespace halotone
