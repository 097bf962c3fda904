#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "kernels/custom/program.hpp"

namespace halotone {

/// One version of a kernel file, on a device, as a filter: an effect's own, or a copy of a built-in one with
/// one more variant. The planner lets it run only in ways that have been rehearsed with checked access.
/// Safe on any thread.
class UserKernel {
 public:
  UserKernel(Declaration declaration, std::unique_ptr<KernelProgram> program, const GpuLimits& gpu);
  UserKernel(const UserKernel&) = delete;
  UserKernel& operator=(const UserKernel&) = delete;

  [[nodiscard]] const Declaration& declaration() const { return declaration_; }
  [[nodiscard]] const Filter& filter() const { return filter_; }
  [[nodiscard]] const Variant& variant() const { return filter_.variants.front(); }
  [[nodiscard]] KernelProgram& program() const { return *program_; }
  [[nodiscard]] const GpuLimits& gpu() const { return gpu_; }

  /// Why it cannot run so, as a clause, or nothing. For a mistake rather than a limit, that starts with the
  /// file's name. The first time for each launch, this runs it.
  [[nodiscard]] std::string why_not(const Launch& launch) const;

  /// The right to use the program's memory and its `run`.
  [[nodiscard]] std::unique_lock<std::mutex> take_turn() const { return std::unique_lock(turn_); }

 private:
  struct Answer {
    std::vector<Value> values;
    Layout input;
    Block block;
    std::string why_not;
  };

  Declaration declaration_;
  std::string name_;
  std::unique_ptr<KernelProgram> program_;
  GpuLimits gpu_;
  Filter filter_;
  mutable std::mutex turn_;
  mutable std::mutex mutex_;  // Of what follows.
  mutable std::deque<Answer> answers_;
};

/// How a loaded stage is launched. Throws CompileError.
KernelShape kernel_shape(const Launch& launch);

/// What to do with an effect's value that the file has no slider for, or not so long a one.
enum class Misfit : std::uint8_t { Refuse, Drop };

/// The stage, running that version of its file. Throws if the file is of another kind than the stage.
Stage with_kernel(Stage stage, const std::shared_ptr<const UserKernel>& kernel, Misfit misfit);

/// Throws unless the file can be that stage's effect or variant.
void require_suited(const Declaration& declaration, const Stage& stage);

namespace cuda {
Launcher user_kernel_launcher;
}  // namespace cuda

}  // namespace halotone
