#include <fmt/format.h>

#include <algorithm>

#include "app/base/inputs.hpp"
#include "app/base/log.hpp"
#include "app/bench/study.hpp"
#include "app/bench/suite.hpp"
#include "app/cli/commands.hpp"
#include "app/editing/stage_input.hpp"
#include "app/files/kernel_files.hpp"
#include "app/files/resources.hpp"
#include "app/session/open_source.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/loader.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

constexpr const char* kWrongResult =
    "a kernel's result differed from the CPU's. Please report it, with the output of 'halotone info'.";

Image picture_from(const std::string& name) {
  const std::unique_ptr<Source> source = open_source(name);
  const std::optional<Frame> picture = source->peek(0, 0);
  if (!picture) throw Error(fmt::format("'{}' gave no picture.", name));
  return converted(unpacked(*picture).view(), Format::Bgr);
}

void write_reports(const BenchArguments& arguments, const std::string& json, const std::string& csv) {
  if (!arguments.json.empty()) write_atomically(arguments.json, json);
  if (!arguments.csv.empty()) write_atomically(arguments.csv, csv);
}

/// Loads the last stage's rival. Throws if it may not be run at all, and otherwise returns what is wrong.
std::string load_rival(StudyRequest& request, const Image& picture, const Gpu& gpu) {
  Stage& stage = request.chain.back();
  const KernelReport report = try_kernel(stage, request.block, kernel_builder(gpu), [&] {
    return stage_input(request.chain, request.place, picture.view(), gpu);
  });
  std::string trouble = report.trouble(stage.kernel.name());
  if (!report.may_run()) throw Error(trouble);
  if (!report.diagnostics.empty()) log::note(diagnostics_text(stage.kernel.name(), report.diagnostics));
  stage = with_kernel(stage, report.built->kernel, Misfit::Refuse);
  // A limit at these settings says nothing of the study's others, and each trial reports its own.
  return report.finding && report.finding->kind == Finding::Kind::Limit ? "" : trouble;
}

/// Why the user's kernel has failed the study, or nothing.
std::string rival_failure(const Study& study) {
  const Trial* refused = nullptr;
  bool ran = false;
  for (const Trial& trial : study.trials) {
    if (!is_kernel_file(trial.variant->name)) continue;
    const std::string setting =
        fmt::format("block {}{}", to_text(trial.block),
                    trial.radius > 0 ? fmt::format(" and a radius of {}", trial.radius) : "");
    if (trial.refusal.starts_with(trial.variant->name))
      return fmt::format("{}, with {}.", trial.refusal, setting);
    if (trial.refusal.empty() && !trial.measured.exact)
      return fmt::format("{} gives a wrong result with {}. Give those to --compare, to see where.",
                         trial.variant->name, setting);
    ran = ran || trial.refusal.empty();
    if (refused == nullptr && !trial.refusal.empty()) refused = &trial;
  }
  return ran || refused == nullptr
             ? ""
             : fmt::format("{} cannot run so: {}.", refused->variant->name, refused->refusal);
}

void bench_stage(const BenchArguments& arguments, Study::Kind kind, const std::string& chain,
                 const std::string& name) {
  StudyRequest request{
      .kind = kind, .chain = parse_chain(chain, FileResources()), .block = parse_block(arguments.block)};
  request.place = static_cast<int>(request.chain.size()) - 1;
  const std::optional<Size> size = parse_size(arguments.size);
  if (request.chain.empty()) throw UsageError("there is no stage to time. Name one, as in blur:k=7.");
  if (!size)
    throw UsageError(
        fmt::format("--size cannot be '{}'. It takes a size such as 1920x1080.", excerpt(arguments.size)));
  require_size_within_limits(*size, "the picture");
  request.chain.back().enabled = true;
  if (arguments.kernel) {
    const Declaration declaration = read_kernel_file(*arguments.kernel);
    if (declaration.rival == nullptr || is_effect(request.chain.back()))
      throw UsageError(
          "--kernel races a rival against the chain's last filter, and an effect is neither. See 'halotone "
          "kernel new --help'.");
    require_suited(declaration, request.chain.back());
    name_kernel_file(request.chain.back(), FileResources().kernel_path(*arguments.kernel));
  }
  const GpuSearch search = find_gpu();
  if (!search.gpu) throw Error(fmt::format("comparing kernels needs an NVIDIA GPU: {}.", search.why_not));

  const Image picture = scaled_to(picture_from(name).view(), *size);
  Pipeline pipeline(make_backend(search.gpu));
  Chain before(request.chain.begin(), request.chain.end() - 1);
  load_kernels(before, {}, search.gpu);
  std::ranges::move(before, request.chain.begin());
  resolve_auto_palettes(request.chain, single_picture(picture.view()), pipeline);
  const bool races = wants_kernel(request.chain.back()) && !is_effect(request.chain.back());
  std::string failure = races ? load_rival(request, picture, *search.gpu) : "";
  const Study study = run_study(request, picture.view(), *search.gpu, [](const Study&) { return true; });
  fmt::print("{}", study_table(study));
  if (const std::string_view lesson = request.chain.back().filter->lesson; !lesson.empty()) log::note(lesson);
  write_reports(arguments, study_json(study), study_csv(study));
  if (failure.empty()) failure = rival_failure(study);
  if (!failure.empty()) throw Error(failure);
  if (std::ranges::any_of(study.trials,
                          [](const Trial& trial) { return trial.refusal.empty() && !trial.measured.exact; }))
    throw Error(kWrongResult);
}

void bench_suite(const BenchArguments& arguments, const std::string& name, Baseline* baseline) {
  const Image picture = picture_from(name);
  const GpuSearch search = find_gpu();
  BenchReport report{.gpu = search.gpu,
                     .picture = Path(name).filename().string(),
                     .baseline = baseline != nullptr ? baseline->name() : ""};
  if (search.gpu) {
    fmt::print("{}, driver {}\n", search.gpu->name, search.gpu->driver);
  } else {
    log::note(fmt::format("timing only the CPU backend: {}.", search.why_not));
  }
  fmt::print("{}", row_heading(report.baseline));
  run_suite(picture.view(), search.gpu, baseline, [&](const BenchRow& row) {
    fmt::print("{}", row_line(row));
    std::fflush(stdout);
    report.rows.push_back(row);
  });
  write_reports(arguments, report_json(report), report_csv(report));
  if (std::ranges::any_of(report.rows, [](const BenchRow& row) { return row.exact == false; }))
    throw Error(kWrongResult);
}

}  // namespace

void run_command(const BenchArguments& arguments, Baseline* baseline) {
  const std::string name = arguments.picture.value_or(std::string(kDemoSource));
  note_source(name);
  note_input(arguments.kernel.value_or(""));
  require_report_path(arguments.json, {.overwrite = arguments.overwrite});
  require_report_path(arguments.csv, {.path = arguments.json, .overwrite = arguments.overwrite});
  if (arguments.compare) {
    bench_stage(arguments, Study::Kind::Variants, *arguments.compare, name);
  } else if (arguments.sweep) {
    bench_stage(arguments, Study::Kind::Blocks, *arguments.sweep, name);
  } else if (arguments.radii) {
    bench_stage(arguments, Study::Kind::Radii, *arguments.radii, name);
  } else if (arguments.kernel) {
    throw UsageError("--kernel needs a stage to race in. Add one, as in --compare blur:k=7.");
  } else {
    bench_suite(arguments, name, baseline);
  }
}

}  // namespace halotone
