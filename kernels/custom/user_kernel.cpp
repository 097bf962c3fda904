#include "kernels/custom/user_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/chain/registry.hpp"
#include "kernels/custom/check.hpp"
#include "kernels/plan/plan.hpp"

namespace halotone {
namespace {

int amount_of(const Declaration& declaration, const Stage& stage) {
  const Rival* rival = declaration.rival;
  return rival != nullptr && rival->amount != nullptr ? rival->amount(stage) : 0;
}

Footprint user_footprint(const Launch& launch) {
  const Declaration& declaration = launch.stage->kernel.loaded->declaration();
  const int halo = declaration.rival != nullptr ? declaration.rival->halo(*launch.stage) : 0;
  return {.tile = declaration.tile(launch.input.size, launch.block, amount_of(declaration, *launch.stage)),
          .halo = {halo, halo},
          .shared_bytes = kernel_shape(launch).shared_bytes,
          .work = 0};  // Its time is measured instead.
}

Filter effect_filter(const Declaration& declaration, std::string_view name) {
  Filter filter{.name = kCustomFilter, .help = unloaded_effect().help, .label = name};
  for (const Slider& slider : declaration.sliders) {
    filter.params.push_back({slider.key, slider.help, slider.whole ? Param::Kind::Integer : Param::Kind::Real,
                             slider.initial, slider.low, slider.high});
  }
  filter.prepare_cpu = [](const Pass& pass, Store&) -> PassFunction {
    throw Error(fmt::format("the effect {} runs only on an NVIDIA GPU.", pass.stage().kernel.name()));
  };
  filter.output = [](const Stage&, Layout input) { return Layout{input.size, Format::Bgr}; };
  return filter;
}

}  // namespace

UserKernel::UserKernel(Declaration declaration, std::unique_ptr<KernelProgram> program, const GpuLimits& gpu)
    : declaration_(std::move(declaration)),
      name_(declaration_.name()),
      program_(std::move(program)),
      gpu_(gpu) {
  filter_ = declaration_.rival != nullptr ? registry().find(declaration_.rival->filter)
                                          : effect_filter(declaration_, name_);
  filter_.variants.insert(
      filter_.variants.begin(),
      {.name = name_,
       .idea = "Your own kernel. Save its file, and it runs here.",
       .launcher = HALOTONE_LAUNCHER(user_kernel_launcher),
       .footprint = user_footprint,
       .why_not = [](const Launch& launch) { return launch.stage->kernel.loaded->why_not(launch); },
       .block = declaration_.block,
       .keeps_block = declaration_.fixed_block});
}

std::string UserKernel::why_not(const Launch& launch) const {
  constexpr std::size_t kMostAnswers = 512;
  std::unique_lock lock(mutex_);
  for (const Answer& answer : answers_) {
    if (answer.input == launch.input && answer.block == launch.block && answer.values == launch.stage->values)
      return answer.why_not;
  }
  lock.unlock();
  const std::optional<Finding> finding = rehearse(launch);
  std::string why = finding ? finding->clause(name_) : "";
  lock.lock();
  answers_.push_front({launch.stage->values, launch.input, launch.block, why});
  if (answers_.size() > kMostAnswers) answers_.pop_back();
  return why;
}

KernelShape kernel_shape(const Launch& launch) {
  const Declaration& declaration = launch.stage->kernel.loaded->declaration();
  return declaration.shape(launch.input.size, launch.block, amount_of(declaration, *launch.stage));
}

void require_suited(const Declaration& declaration, const Stage& stage) {
  const std::string_view filter = declaration.rival != nullptr ? declaration.rival->filter : kCustomFilter;
  if (filter == stage.filter->name) return;
  const std::string name = declaration.name();
  if (declaration.rival == nullptr)
    throw UsageError(fmt::format("{0} is an effect, and no variant of {1}. Use it as custom:file={0}.", name,
                                 stage.filter->name));
  throw UsageError(fmt::format("{0} is a rival to {1}, not {2}. Use it as {1}:variant={0}.", name, filter,
                               is_effect(stage) ? "an effect" : fmt::format("to {}", stage.filter->name)));
}

Stage with_kernel(Stage stage, const std::shared_ptr<const UserKernel>& kernel, Misfit misfit) {
  require_suited(kernel->declaration(), stage);
  const Stage before = stage;
  stage.filter = &kernel->filter();
  stage.kernel.loaded = kernel;
  if (!is_effect(stage)) return stage;

  // A slider that was left at its default follows the file's new one.
  auto settings = std::exchange(stage.kernel.settings, {});
  for (const Param& param : before.filter->params) {
    if (std::string text = value_text(before[param.key]); text != param.initial)
      settings.emplace_back(param.key, std::move(text));
  }
  stage.values = make_stage(*stage.filter, Resources()).values;
  for (const auto& [key, text] : settings) {
    const auto param = std::ranges::find(stage.filter->params, key, &Param::key);
    const bool known = param != stage.filter->params.end();
    if (misfit == Misfit::Refuse) {
      if (!known) {
        throw UsageError(
            fmt::format("{} has no slider '{}'. It has {}.", stage.kernel.name(), excerpt(key),
                        stage.values.empty() ? "none" : join(stage.filter->params, ", ", &Param::key)));
      }
      stage[key] = parse_value(*param, text, Resources());
    } else if (const auto number = parse_number<double>(text); known && number && std::isfinite(*number)) {
      stage[key] = std::clamp(param->kind == Param::Kind::Integer ? std::round(*number) : *number, param->low,
                              param->high);
    }
  }
  return stage;
}

}  // namespace halotone
