#include "app/bench/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/editing/stage_input.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/host.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/user_kernel.hpp"
#include "kernels/run/backend.hpp"

namespace halotone {
namespace {

/// The stage as each trial runs it, variant and block included.
std::vector<Stage> stages_for(Study::Kind kind, const Stage& stage) {
  std::vector<Stage> stages;
  if (kind == Study::Kind::Blocks) {
    for (const int height : kSweepSides) {
      for (const int width : kSweepSides) stages.emplace_back(stage).block = {width, height};
    }
    return stages;
  }
  std::vector<Stage> settings{stage};
  if (kind == Study::Kind::Radii) {
    const Param* param = radius_param(*stage.filter);
    if (param == nullptr)
      throw UsageError(fmt::format("{} has no radius to vary. Try blur or morphology.", stage.filter->name));
    settings.clear();
    for (const double radius : {1, 2, 4, 8, 12, 16, 24, 32, 48, 64}) {
      if (radius <= param->high) settings.emplace_back(stage)[param->key] = radius;
    }
  }
  for (const Stage& setting : settings) {
    for (const Variant& variant : stage.filter->variants) stages.emplace_back(setting).variant = variant.name;
    // The user's is the first of its filter's, and reads best beside the fastest.
    const auto first = stages.end() - std::ssize(stage.filter->variants);
    if (stage.kernel.loaded) std::rotate(first, first + 1, stages.end());
  }
  return stages;
}

class Experiment {
 public:
  Experiment(Image input, bool is_last, const Gpu& gpu)
      : input_(std::move(input)),
        is_last_(is_last),
        limits_(gpu.limits),
        bench_(make_gpu_bench(gpu, input_.view())) {}

  /// What the stage writes where it stands in its chain.
  Layout output_of(const Stage& stage) {
    const Layout natural = expected_for(stage).layout();
    return {natural.size, is_last_ ? Format::Bgra : natural.format};
  }

  Trial run(const Stage& stage) {
    const Param* radius = radius_param(*stage.filter);
    const auto [variant, why_not] = try_choose_variant({&stage, input_.layout(), stage.block, limits_});
    Trial trial{variant, stage.block, radius != nullptr ? stage.integer(radius->key) : 0, why_not};
    if (!trial.refusal.empty()) return trial;
    Plan plan = make_plan({stage}, input_.layout(), {.native = true}, limits_);
    plan.passes.front().output = output_of(stage);
    trial.block = plan.passes.front().block;
    trial.footprint = plan.passes.front().footprint(limits_);
    const bool is_users = is_kernel_file(variant->name);
    const HangGuard guard(is_users);
    trial.measured = bench_->measure(plan, expected_.view());
    if (is_users)
      trial.measured.facts =
          stage.kernel.loaded->program().facts(kernel_shape(plan.passes.front().launch(limits_)));
    return trial;
  }

  GpuBench& bench() { return *bench_; }
  [[nodiscard]] Layout input() const { return input_.layout(); }

 private:
  const Image& expected_for(const Stage& stage) {
    if (stage.values != expected_values_) expected_ = run_on_cpu({stage}, input_.view(), {.native = true});
    expected_values_ = stage.values;
    return expected_;
  }

  Image input_;
  bool is_last_;
  GpuLimits limits_;
  std::unique_ptr<GpuBench> bench_;
  std::vector<Value> expected_values_;
  Image expected_;
};

}  // namespace

double Trial::halo_share() const {
  const Size read{footprint.tile.width + 2 * footprint.halo.width,
                  footprint.tile.height + 2 * footprint.halo.height};
  return 1 - static_cast<double>(footprint.tile.area()) / static_cast<double>(read.area());
}

const Trial* Study::best() const {
  const Trial* fastest = nullptr;
  for (const Trial& trial : trials) {
    if (trial.measured.exact &&
        (fastest == nullptr || trial.measured.time.median < fastest->measured.time.median))
      fastest = &trial;
  }
  return fastest;
}

Study run_study(const StudyRequest& request, ConstImageView source, const Gpu& gpu,
                const std::function<bool(const Study&)>& report) {
  const auto place = request.chain.begin() + request.place;
  if (is_effect(*place)) {
    throw UsageError(
        "an effect has no other variant to race, and no CPU form to be checked against. The viewer's "
        "Timing panel and --stats give its time.");
  }
  Image input = stage_input(request.chain, request.place, source, gpu);
  Stage stage = in_pixels(*place, input.layout().size.height);
  stage.enabled = true;
  stage.block = stage.block_or(request.block);
  const std::vector<Stage> stages = stages_for(request.kind, stage);
  Experiment experiment(std::move(input),
                        std::none_of(place + 1, request.chain.end(), std::mem_fn(&Stage::enabled)), gpu);
  const Layout output = experiment.output_of(stage);
  Study study{.kind = request.kind,
              .gpu = gpu,
              .stage = chain_text(without_tuning({stage})),
              .size = experiment.input().size,
              .bytes = experiment.input().pixel_bytes() + output.pixel_bytes(),
              .floor = experiment.bench().floor(output),
              .planned = stages.size(),
              .rival = stage.kernel.loaded};
  for (const Stage& setting : stages) {
    study.trials.push_back(experiment.run(setting));
    if (!report(study)) break;
  }
  return study;
}

}  // namespace halotone
