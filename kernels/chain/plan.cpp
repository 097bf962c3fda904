#include "kernels/chain/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/base/error.hpp"
#include "kernels/chain/plan_builder.hpp"

namespace halotone {
namespace {

constexpr Variant kCpu{.name = "cpu"};
constexpr Variant kFusingCpu{.name = "cpu", .fuses = true};

PixelOps joined(PixelOps first, const PixelOps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

int cell_of(const Stage& stage) { return stage.filter->cell != nullptr ? stage.filter->cell(stage) : 1; }

/// Makes `last` do the work of `next` too, if one kernel can.
bool merge(Pass& last, const Pass& next, const Chain& chain) {
  if (!last.variant->fuses || !next.variant->fuses || (last.core && next.core) || !next.helpers.empty())
    return false;
  const Pass& guest = next.core ? last : next;
  const auto wants_own_block = [&](int stage) { return !chain[stage].block.automatic(); };
  if (last.block != next.block && std::ranges::any_of(guest.stages, wants_own_block)) return false;

  PixelOps& side = last.core ? last.after : last.before;
  PixelOps ops =
      simplified(joined(side, next.before), last.core ? last.core_input().format : last.input.format);
  if (ops.size() > kMaxPixelOps) return false;
  side = std::move(ops);
  if (next.core) {
    last.core = next.core;
    last.identity = next.identity;
    last.variant = next.variant;
    last.block = next.block;
  }
  last.name += "+" + next.name;
  last.stages.push_back(next.stages.front());
  last.writes = next.writes;
  last.output = next.output;
  return true;
}

class Planner {
 public:
  Planner(const FrameFormat& source, const PlanOptions& options, const std::optional<GpuLimits>& gpu,
          const Plan* earlier)
      : options_(options),
        gpu_(gpu),
        builder_(source, gpu, options.block),
        layers_(plan_unpacking(builder_)) {
    if (earlier != nullptr) reusable_ = earlier->tables;
  }

  void add_stage(const Chain& chain, int place) {
    const Stage stage = in_pixels(chain[place], builder_.layout_of(layers_.color).size.height);
    cell_ = std::min(cell_ * cell_of(stage), kMaxSide);
    if (layers_.alpha && mixes(stage)) {
      add_weighted_stage(stage, place);
      return;
    }
    Pass pass = stage_pass(stage, layers_.color, options_.block);
    pass.stages = {place};
    if (stage.filter->second_input != nullptr) add_second_input(stage.filter->second_input(stage), pass);
    layers_.color = pass.writes;
    std::vector<Pass>& passes = builder_.plan.passes;
    if (!options_.fuse || passes.empty() || !merge(passes.back(), pass, chain))
      passes.push_back(std::move(pass));
  }

  Plan finish() && {
    std::vector<Pass>& passes = builder_.plan.passes;
    enlarge();
    if (layers_.alpha) {
      passes.push_back(builder_.make_alpha_pass(AlphaStep::Attach, layers_.color, *layers_.alpha));
    } else if (passes.empty()) {
      passes.push_back(
          builder_.make_pass("copy", task::Filters(), {layers_.color}, builder_.layout_of(layers_.color)));
    }
    if (gpu_)
      builder_.plan.pictures[passes.back().writes].layout.format = passes.back().output.format = Format::Bgra;
    builder_.assign_buffers();
    return std::move(builder_.plan);
  }

 private:
  static bool mixes(const Stage& stage) {
    return stage.filter->mixes_pixels != nullptr && stage.filter->mixes_pixels(stage);
  }

  const StageTables& tables_for(const Stage& stage, Layout input) {
    const auto found = std::ranges::find_if(reusable_, [&](const StageTables& tables) {
      return tables.stage.id == stage.id && tables.stage.filter == stage.filter &&
             tables.stage.values == stage.values && tables.input == input;
    });
    std::vector<StageTables>& tables = builder_.plan.tables;
    if (found == reusable_.end()) {
      tables.push_back({stage, input,
                        stage.filter->pixel_ops ? stage.filter->pixel_ops(stage, input) : std::nullopt,
                        new_identity()});
    } else {
      // Taken out, so that a stage that was copied does not share its past with the original.
      tables.push_back(std::move(*found));
      reusable_.erase(found);
    }
    return tables.back();
  }

  Pass stage_pass(const Stage& stage, PictureId picture, Block shared_block) {
    const Layout input = builder_.layout_of(picture);
    const StageTables& tables = tables_for(stage, input);
    const std::optional<PixelOps>& ops = tables.ops;
    Pass pass{.name = std::string(stage.filter->name), .reads = {picture}, .input = input};
    if (gpu_) {
      const Block asked = stage.block_or(shared_block);
      pass.variant = &choose_variant({&stage, input, asked, *gpu_});
      pass.block = block_for(*pass.variant, asked);
    } else {
      // The CPU fuses what a GPU would, so that tables are merged for it too.
      pass.variant = ops || stage.filter->variants.back().fuses ? &kFusingCpu : &kCpu;
    }
    if (ops && pass.variant->fuses) {
      pass.before = simplified(*ops, input.format);
    } else {
      pass.core = stage;
      pass.identity = tables.identity;
    }
    const int cell = cell_of(stage);
    pass.output = {{divide_up(input.size.width, cell), divide_up(input.size.height, cell)},
                   ops ? format_after(*ops, input.format) : input.format};
    if (stage.palette() != nullptr) pass.output.format = Format::Bgr;
    pass.writes = builder_.add_picture(pass.output);
    return pass;
  }

  /// The stage on colour times alpha, and on alpha. The last pass divides the first result by the second.
  std::vector<Pass> weighted_passes(const Stage& stage, Block block) {
    std::vector<Pass> passes{builder_.make_alpha_pass(AlphaStep::Premultiply, layers_.color, *layers_.alpha)};
    passes.push_back(stage_pass(stage, passes[0].writes, block));
    passes.push_back(stage_pass(stage, *layers_.alpha, block));
    passes.push_back(builder_.make_alpha_pass(AlphaStep::Unpremultiply, passes[1].writes, passes[2].writes));
    return passes;
  }

  void add_weighted_stage(const Stage& stage, int place) {
    std::vector<Pass> passes = weighted_passes(stage, options_.block);
    layers_ = {passes[3].writes, passes[2].writes};
    passes[1].stages = {place};
    for (const std::size_t listed : {1, 3}) {
      passes[listed].helpers.push_back(std::move(passes[listed - 1]));
      builder_.plan.passes.push_back(std::move(passes[listed]));
    }
  }

  /// The user's block shape is for the stage itself, so this runs in its best.
  void add_second_input(const Stage& stage, Pass& pass) {
    pass.helpers = layers_.alpha && mixes(stage) ? weighted_passes(stage, {})
                                                 : std::vector{stage_pass(stage, layers_.color, {})};
    pass.reads.push_back(pass.helpers.back().writes);
  }

  void enlarge() {
    const int times = (options_.native ? 1 : cell_) * options_.scale;
    if (times == 1) return;
    const Size base =
        options_.native ? builder_.layout_of(layers_.color).size : builder_.plan.source.framed_size();
    if (std::max(base.width, base.height) > kMaxSide / options_.scale) {
      throw UsageError(fmt::format(
          "{}x{} pixels, {} times as large, would pass the limit of {} a side. Use a smaller scale or size.",
          base.width, base.height, options_.scale, kMaxSide));
    }
    const auto enlarged = [&](PictureId& picture) {
      Pass pass = builder_.make_pass(
          "enlarge", task::Enlarge{times}, {picture},
          {{base.width * options_.scale, base.height * options_.scale}, builder_.layout_of(picture).format});
      picture = pass.writes;
      return pass;
    };
    Pass pass = enlarged(layers_.color);
    if (layers_.alpha) pass.helpers.push_back(enlarged(*layers_.alpha));
    builder_.plan.passes.push_back(std::move(pass));
  }

  PlanOptions options_;
  std::optional<GpuLimits> gpu_;
  PlanBuilder builder_;
  Layers layers_;
  std::vector<StageTables> reusable_;
  int cell_ = 1;
};

}  // namespace

Footprint Pass::footprint(const GpuLimits& gpu) const {
  return core ? variant->footprint(launch(gpu)) : four_pixels_a_thread(launch(gpu));
}

Plan make_plan(const Chain& chain, const FrameFormat& source, const PlanOptions& options,
               const std::optional<GpuLimits>& gpu, const Plan* earlier) {
  require_possible(options.block);
  if (options.scale < 1) throw std::logic_error("a scale below 1");
  Planner planner(source, options, gpu, earlier);
  for (int place = 0; place < std::ssize(chain); ++place) {
    if (chain[place].enabled) planner.add_stage(chain, place);
  }
  return std::move(planner).finish();
}

}  // namespace halotone
