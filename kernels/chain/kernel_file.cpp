#include "kernels/chain/kernel_file.hpp"

#include <algorithm>

#include "kernels/base/text.hpp"
#include "kernels/chain/registry.hpp"

namespace halotone {

const Filter& unloaded_effect() {
  static const Filter kEffect{.name = kCustomFilter,
                              .help = "An effect of your own, from a .cu file.",
                              .variants = {kVectorized},
                              .pixel_ops = [](const Stage&, Layout) { return std::optional(PixelOps()); },
                              .label = "Your effect"};
  return kEffect;
}

bool is_kernel_file(std::string_view name) { return lower_case(name).ends_with(".cu"); }

void name_kernel_file(Stage& stage, const std::string& path) {
  if (stage.kernel.loaded && stage.kernel.path != path) {
    stage.filter = is_effect(stage) ? &unloaded_effect() : &registry().find(stage.filter->name);
    stage.values.resize(stage.filter->params.size());
    stage.kernel = {};
  }
  stage.kernel.path = path;
  if (!is_effect(stage)) stage.variant = stage.kernel.name();
}

bool wants_kernel(const Stage& stage) {
  return stage.enabled && !stage.kernel.path.empty() && (is_effect(stage) || is_kernel_file(stage.variant));
}

bool runs_kernel(const Chain& chain) {
  return std::ranges::any_of(chain,
                             [](const Stage& stage) { return stage.kernel.loaded && wants_kernel(stage); });
}

}  // namespace halotone
