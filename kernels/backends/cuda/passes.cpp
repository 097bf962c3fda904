#include "kernels/backends/cuda/passes.hpp"

namespace halotone::cuda {
namespace {

PassFunction prepare_task(task::Filters /*filters*/, const Pass& pass, Workspace& workspace) {
  return (pass.core ? pass.variant->launcher.function : pixel_ops_launcher)(pass, workspace);
}

}  // namespace

PreparedPlan prepare_plan(const Plan& plan, Workspace& workspace) {
  return {plan,
          [&](const Pass& pass) {
            return std::visit([&](const auto& task) { return prepare_task(task, pass, workspace); },
                              pass.task);
          },
          [&](std::size_t bytes) { return workspace.allocate<std::uint8_t>(bytes); }};
}

}  // namespace halotone::cuda
