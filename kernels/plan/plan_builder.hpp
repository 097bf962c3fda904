#pragma once

#include "kernels/plan/wiring.hpp"

namespace halotone {

/// Names pictures and connects passes, for the planner.
class PlanBuilder {
 public:
  PlanBuilder(const FrameFormat& source, const std::optional<GpuLimits>& gpu, Block block);

  PictureId add_picture(Layout layout);
  /// The next of that stage and work.
  Owner add_owner(StageId id, std::string_view work);
  [[nodiscard]] Layout layout_of(PictureId picture) const { return plan.pictures[picture].layout; }

  /// A pass that is no stage's, with a new picture to write. The caller gives it its place.
  Pass make_pass(std::string_view name, const Task& task, std::vector<PictureId> reads, Layout output);
  Pass make_alpha_pass(AlphaOp step, PictureId color, PictureId alpha);

  /// Where the first pass only wants the frame's gray, and nothing else reads the frame, has the conversion
  /// write that.
  void unpack_straight_to_gray();

  /// Gives each picture a buffer that is free from its writing until its last reading.
  void assign_buffers();

  Plan plan;
  StageId stage = 0;  ///< Whose passes are being made.

 private:
  bool on_gpu_;
  Block block_;
};

/// Fills the plan's `unpack`, and returns what the chain is given. For a stage that `reframes`, that is all
/// that the crop may move in, at its own size.
ColorAndAlpha plan_unpacking(PlanBuilder& builder, bool reframes);

/// Calls `visit` for each of the passes and their helpers, in the order in which they run.
template <class Visit>
void for_each_pass(const std::vector<Pass>& passes, const Visit& visit) {
  for (const Pass& pass : passes) {
    for_each_pass(pass.helpers, visit);
    visit(pass);
  }
}

}  // namespace halotone
