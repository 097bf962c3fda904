#include "kernels/run/prepared_plan.hpp"

#include <algorithm>

#include "kernels/base/trace.hpp"
#include "kernels/plan/plan_builder.hpp"

namespace halotone {

void PreparedPlan::load(std::shared_ptr<const Plan> plan, Store& store, const Prepare& prepare) {
  const std::shared_ptr<const Plan> replaced = std::exchange(plan_, nullptr);
  std::vector<Work> earlier = std::exchange(work_, {});
  std::vector<Work> work;
  std::size_t group = 0;
  const auto add = [&](const Pass& pass) {
    const auto same =
        std::ranges::find_if(earlier, [&](const Work& old) { return old.pass->does_the_same_as(pass); });
    work.push_back({&pass,
                    same != earlier.end() ? std::move(same->function)
                                          : store.within(pass.owner, [&] { return prepare(pass); }),
                    group});
  };
  for_each_pass(plan->unpack, add);
  for (const Pass& pass : plan->passes) {
    ++group;
    for_each_pass(pass.helpers, add);
    add(pass);
  }
  // Buffers only grow while values move. A chain with none of the last one's stages starts them afresh.
  const auto is_a_stages = [](const Owner& owner) { return owner.stage != 0; };
  const auto stays = [&](const Owner& owner) {
    return is_a_stages(owner) && std::ranges::count(plan->owners, owner) > 0;
  };
  if (replaced && std::ranges::any_of(replaced->owners, is_a_stages) &&
      std::ranges::none_of(replaced->owners, stays))
    store.drop(kPicturesOwner);
  store.within(kPicturesOwner, [&] {
    std::vector<std::uint8_t*> buffers(plan->buffers.size());
    std::ranges::transform(plan->buffers, buffers.begin(),
                           [&](std::size_t bytes) { return store.allocate<std::uint8_t>(bytes); });
    pictures_.clear();
    for (const auto& [layout, buffer] : plan->pictures)
      pictures_.push_back(view_of(buffer == PlannedPicture::kNoBuffer ? nullptr : buffers[buffer], layout));
  });
  store.keep_only(plan->owners);
  work_ = std::move(work);
  plan_ = std::move(plan);
}

void PreparedPlan::run(const Frame& frame, ImageView result, const History& history,
                       const std::function<void(std::size_t)>& mark) const {
  const auto input = [&](const Work& work, std::size_t place) -> ConstImageView {
    if (place >= work.pass->reads.size()) return {};
    const ImageView& picture = pictures_[work.pass->reads[place]];
    if (picture.data != nullptr) return picture;
    return {frame.planes[0].data, picture.width, picture.height, frame.planes[0].pitch, picture.format};
  };
  auto work = work_.begin();
  for (std::size_t group = 0; group <= plan_->passes.size(); ++group) {
    for (; work != work_.end() && work->group == group; ++work) {
      const TraceRange range(work->pass->name.c_str());
      work->function({input(*work, 0), input(*work, 1), input(*work, 2), &frame, history},
                     work->pass == &plan_->passes.back() ? result : pictures_[work->pass->writes]);
    }
    if (mark) mark(group);
  }
}

}  // namespace halotone
