#include "kernels/custom/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "kernels/base/host.hpp"
#include "kernels/chain/kernel_file.hpp"

namespace halotone {
namespace {

/// A relative length needs some height, even where the picture's is not known yet.
constexpr int kAssumedRows = 1080;

void check_loaded(const Stage& loaded, Block block, const std::function<Image()>& input,
                  KernelReport& report) {
  const UserKernel& kernel = *loaded.kernel.loaded;
  const bool is_rival = kernel.declaration().rival != nullptr;
  const std::optional<Image> picture = input ? std::optional(input()) : std::nullopt;
  Stage stage = in_pixels(loaded, picture ? picture->layout().size.height : kAssumedRows);
  stage.enabled = true;
  if (is_rival) report.finding = check_on_small_pictures(stage, block);
  if (!picture || (report.finding && report.finding->kind == Finding::Kind::NotChecked)) return;

  if (std::optional<Finding> found = is_rival ? check_on_picture(stage, block, *picture) : std::nullopt) {
    report.on_picture = found->wrong;
    const bool worse = !found->harmless && found->kind != Finding::Kind::Limit;
    if (!report.finding || (report.finding->harmless && worse)) report.finding = std::move(found);
  }
  if (!report.may_run()) return;
  // The kernel remembers its answer, so the planner will not have to wait for it.
  std::string why =
      kernel.why_not({&stage, picture->layout(), block_for(kernel.variant(), block), kernel.gpu()});
  if (!why.empty() && !report.finding) report.finding = Finding{.detail = std::move(why)};
}

}  // namespace

Declaration read_kernel_file(const Path& file) {
  const std::string bytes = read_small_file(file);
  std::string_view text;
  try {
    text = as_text(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read '{}': {}", file.string(), error.what()));
  }
  return read_declaration(file.string(), text);
}

KernelBuilder kernel_builder(const std::optional<Gpu>& gpu) {
  return [gpu](const Declaration& declaration) -> BuiltKernel {
    if (!gpu) return {compile_kernel(declaration, kCommonArchitecture, KernelBuild::Unchecked)};
    const auto compile = [&, architecture = architecture_of(*gpu)](KernelBuild build) {
      return compile_kernel(declaration, architecture, build);
    };
    std::future<CompiledKernel> checked;
    if (declaration.rival != nullptr) checked = std::async(std::launch::async, compile, KernelBuild::Checked);
    const CompiledKernel compiled = compile(KernelBuild::Unchecked);
    return {compiled,
            std::make_shared<UserKernel>(
                declaration, load_on_card(*gpu, compiled, checked.valid() ? checked.get() : compiled),
                gpu->limits)};
  };
}

bool KernelReport::may_run() const {
  return built && built->kernel && problem.empty() &&
         (!finding || finding->harmless || finding->kind == Finding::Kind::Limit);
}

std::string KernelReport::trouble(std::string_view file) const {
  if (!problem.empty()) return problem;
  if (!built) return diagnostics_text(file, diagnostics);
  if (!finding) return {};
  const bool both = on_picture && on_picture != finding->wrong;
  return finding->text(file) + (both ? "\nIn this picture, " + on_picture->text : "");
}

KernelReport try_kernel(const Stage& stage, Block shared_block, const KernelBuilder& build,
                        const std::function<Image()>& input, const KernelReport* earlier) {
  KernelReport report;
  try {
    const Declaration& declaration = report.declaration.emplace(read_kernel_file(stage.kernel.path));
    require_suited(declaration, stage);
    const bool same = earlier != nullptr && earlier->built && earlier->declaration->text == declaration.text;
    report.built = same ? earlier->built : build(declaration);
    report.diagnostics = report.built->compiled.warnings;
    if (const auto& kernel = report.built->kernel)
      check_loaded(with_kernel(stage, kernel, Misfit::Drop), stage.block_or(shared_block), input, report);
  } catch (const CompileError& error) {
    report.built.reset();
    report.diagnostics = error.diagnostics;
  } catch (const Error& error) {
    report.problem = error.what();
  }
  return report;
}

void load_kernels(Chain& chain, Block block, const std::optional<Gpu>& gpu) {
  for (Stage& stage : chain) {
    if (!wants_kernel(stage) || stage.kernel.loaded) continue;
    const std::string path = stage.kernel.path;
    const Declaration declaration = read_kernel_file(path);
    require_suited(declaration, stage);
    if (!gpu && is_effect(stage)) {
      throw Error(fmt::format("the effect '{}' needs an NVIDIA GPU, and this runs on the CPU.", path));
    }
    if (!gpu) {
      host.note(fmt::format("'{}' needs an NVIDIA GPU, so the CPU's own {} runs.", path, stage.filter->name));
      continue;
    }
    const KernelReport report = try_kernel(stage, block, kernel_builder(gpu), nullptr);
    if (const std::string trouble = report.trouble(path); !trouble.empty()) throw Error(trouble);
    if (!report.diagnostics.empty()) host.note(diagnostics_text(path, report.diagnostics));
    stage = with_kernel(stage, report.built->kernel, Misfit::Refuse);
  }
}

void require_effects_loaded(const Chain& chain) {
  for (const Stage& stage : chain) {
    if (wants_kernel(stage) && is_effect(stage) && !stage.kernel.loaded) {
      throw Error(
          fmt::format("the effect {} is not running, so the result would lack it. Get it to run, or switch "
                      "its stage off.",
                      stage.kernel.name()));
    }
  }
}

}  // namespace halotone
