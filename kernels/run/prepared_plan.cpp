#include "kernels/run/prepared_plan.hpp"

#include <algorithm>

#include "kernels/base/trace.hpp"
#include "kernels/plan/plan_builder.hpp"

namespace halotone {

PreparedPlan::PreparedPlan(const Plan& plan, const Prepare& prepare, const Allocate& allocate)
    : timed_together_(1), result_(plan.passes.back().writes) {
  std::vector<std::uint8_t*> buffers(plan.buffers.size());
  std::ranges::transform(plan.buffers, buffers.begin(), allocate);
  for (const auto& [layout, buffer] : plan.pictures)
    pictures_.push_back(view_of(buffer == PlannedPicture::kNoBuffer ? nullptr : buffers[buffer], layout));
  const auto add = [&](const Pass& pass) {
    timed_together_.back().push_back({pass.name, prepare(pass), pass.reads, pass.writes});
  };
  for_each_pass(plan.unpack, add);
  for (const Pass& pass : plan.passes) {
    timed_together_.emplace_back();
    for_each_pass(pass.helpers, add);
    add(pass);
  }
}

void PreparedPlan::run(const Frame& frame, ImageView result, const History& history,
                       const std::function<void(std::size_t)>& mark) const {
  const auto input = [&](const Work& work, std::size_t place) -> ConstImageView {
    if (place >= work.reads.size()) return {};
    const ImageView& picture = pictures_[work.reads[place]];
    if (picture.data != nullptr) return picture;
    return {frame.planes[0].data, picture.width, picture.height, frame.planes[0].pitch, picture.format};
  };
  for (std::size_t group = 0; group < timed_together_.size(); ++group) {
    for (const Work& work : timed_together_[group]) {
      const TraceRange range(work.name.c_str());
      work.function({input(work, 0), input(work, 1), input(work, 2), &frame, history},
                    work.writes == result_ ? result : pictures_[work.writes]);
    }
    if (mark) mark(group);
  }
}

}  // namespace halotone
