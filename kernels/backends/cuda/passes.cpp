#include "kernels/backends/cuda/passes.hpp"

namespace halotone::cuda {
namespace {

PassFunction prepare_task(task::Filters /*filters*/, const Pass& pass, Workspace& workspace) {
  return (pass.core ? pass.variant->launcher.function : pixel_ops_launcher)(pass, workspace);
}

PassFunction prepare_task(const Helper* helper, const Pass& pass, Workspace& workspace) {
  return helper->variant.launcher.function(pass, workspace);
}

}  // namespace

void load_plan(PreparedPlan& prepared, std::shared_ptr<const Plan> plan, Workspace& workspace) {
  prepared.load(std::move(plan), workspace, [&](const Pass& pass) {
    return std::visit([&](const auto& task) { return prepare_task(task, pass, workspace); }, pass.task);
  });
}

}  // namespace halotone::cuda
