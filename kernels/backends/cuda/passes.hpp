#pragma once

#include "kernels/device/workspace.hpp"
#include "kernels/run/prepared_plan.hpp"

namespace halotone::cuda {

/// Its passes queue their kernels on the workspace's stream.
void load_plan(PreparedPlan& prepared, std::shared_ptr<const Plan> plan, Workspace& workspace);

PassFunction prepare_task(const task::Convert& convert, const Pass& pass, Workspace& workspace);
PassFunction prepare_task(const task::Resample& resample, const Pass& pass, Workspace& workspace);
PassFunction prepare_task(const task::Turn& turn, const Pass& pass, Workspace& workspace);
PassFunction prepare_task(const task::Enlarge& enlarge, const Pass& pass, Workspace& workspace);
PassFunction prepare_task(AlphaOp step, const Pass& pass, Workspace& workspace);

/// Queues a result into a target on the device. A palette's table is kept for the workspace's present owner.
void launch_packing(ConstImageView result, bool transparent, const Target& target, Workspace& workspace);

}  // namespace halotone::cuda
