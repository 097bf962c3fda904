#include "kernels/plan/plan_builder.hpp"

#include <algorithm>

namespace halotone {
namespace {

constexpr Variant kPlainCpu{.name = "cpu"};
constexpr Variant kPlainKernel{.name = "vectorized"};

}  // namespace

PlanBuilder::PlanBuilder(const FrameFormat& source, const std::optional<GpuLimits>& gpu, Block block)
    : plan{.source = source}, on_gpu_(gpu.has_value()), block_(block) {}

PictureId PlanBuilder::add_picture(Layout layout) {
  plan.pictures.push_back({layout});
  return static_cast<PictureId>(plan.pictures.size()) - 1;
}

Owner PlanBuilder::add_owner(StageId id, std::string_view work) {
  const auto turn = std::ranges::count_if(
      plan.owners, [&](const Owner& other) { return other.stage == id && other.work == work; });
  return plan.owners.emplace_back(Owner{id, work, static_cast<int>(turn)});
}

Pass PlanBuilder::make_pass(std::string_view name, const Task& task, std::vector<PictureId> reads,
                            Layout output) {
  const Layout input = reads.empty() ? output : layout_of(reads.front());
  return {.name = std::string(name),
          .task = task,
          .owner = add_owner(stage, name),
          .reads = std::move(reads),
          .writes = add_picture(output),
          .variant = on_gpu_ ? &kPlainKernel : &kPlainCpu,
          .block = on_gpu_ ? block_for(kPlainKernel, block_) : Block(),
          .input = input,
          .output = output};
}

Pass PlanBuilder::make_alpha_pass(AlphaOp step, PictureId color, PictureId alpha) {
  Layout output = layout_of(color);
  if (step == AlphaOp::Attach) output.format = Format::Bgra;
  return make_pass("alpha", step, {color, alpha}, output);
}

void PlanBuilder::unpack_straight_to_gray() {
  Pass& first = plan.passes.front();
  if (plan.unpack.size() != 1 || first.before.empty() ||
      !std::holds_alternative<op::Luma>(first.before.front()))
    return;
  Pass& convert = plan.unpack.front();
  long readers = 0;
  for_each_pass(plan.passes,
                [&](const Pass& pass) { readers += std::ranges::count(pass.reads, convert.writes); });
  if (readers != 1 || first.reads.front() != convert.writes) return;
  first.before.erase(first.before.begin());
  first.input.format = convert.output.format = plan.pictures[convert.writes].layout.format = Format::Gray;
}

void PlanBuilder::assign_buffers() {
  std::vector<const Pass*> order;
  for (const auto* passes : {&plan.unpack, &plan.passes})
    for_each_pass(*passes, [&](const Pass& pass) { order.push_back(&pass); });
  std::vector<std::size_t> last_read(plan.pictures.size());
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    for (const PictureId picture : order[turn]->reads) last_read[picture] = turn;
  }
  std::vector<std::size_t> busy_until;
  for (std::size_t turn = 0; turn + 1 < order.size(); ++turn) {
    const PictureId picture = order[turn]->writes;
    const auto buffer = std::ranges::find_if(busy_until, [turn](std::size_t last) { return last < turn; }) -
                        busy_until.begin();
    if (buffer == std::ssize(busy_until)) {
      busy_until.emplace_back();
      plan.buffers.emplace_back();
    }
    busy_until[buffer] = last_read[picture];
    plan.buffers[buffer] = std::max(plan.buffers[buffer], layout_of(picture).bytes());
    plan.pictures[picture].buffer = static_cast<int>(buffer);
  }
}

}  // namespace halotone
