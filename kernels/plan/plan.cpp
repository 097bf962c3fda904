#include "kernels/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/base/error.hpp"
#include "kernels/plan/plan_builder.hpp"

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
  if (!last.variant->fuses || !next.variant->fuses || (last.core && next.core) || !next.helpers.empty() ||
      next.reads != std::vector{last.writes})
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
    last.owner = next.owner;
    last.variant = next.variant;
    last.block = next.block;
  }
  last.name += "+" + next.name;
  last.stages.insert(last.stages.end(), next.stages.begin(), next.stages.end());
  last.writes = next.writes;
  last.output = next.output;
  return true;
}

class Planner final : public Wiring {
 public:
  Planner(const Chain& chain, const FrameFormat& source, const PlanOptions& options,
          const std::optional<GpuLimits>& gpu, const Plan* earlier)
      : chain_(chain),
        options_(options),
        gpu_(gpu),
        builder_(source, gpu, options.block),
        reframer_(std::ranges::find_if(
            chain, [](const Stage& stage) { return stage.enabled && stage.filter->reframes; })),
        layers_(plan_unpacking(builder_, reframer_ != chain.end())),
        bare_source_(layers_.color),
        hider_(room_hider(chain)),
        earlier_(earlier) {
    builder_.plan.hides_room = hider_ != nullptr;
    builder_.plan.tables.reserve(chain.size());
  }

  Plan plan() && {
    if (reframer_ != chain_.end()) {
      builder_.stage = reframer_->id;
      layers_ = reframer_->filter->wire(*reframer_, *this);
      list_pending();
      bare_source_ = layers_.color;
    }
    named_[std::string(kSourceLayer)] = layers_;
    if (hider_ != nullptr) with_room_[bare_source_] = std::nullopt;
    for (place_ = 0; place_ < std::ssize(chain_); ++place_) {
      const Stage& stage = chain_[place_];
      builder_.stage = stage.id;
      if (stage.enabled && !stage.filter->reframes) add_stage(in_pixels_for(stage, layers_));
      if (!stage.name.empty()) named_[stage.name] = layers_;
    }
    std::vector<Pass>& passes = builder_.plan.passes;
    builder_.stage = 0;
    enlarge_result();
    if (layers_.alpha) {
      passes.push_back(builder_.make_alpha_pass(AlphaOp::Attach, layers_.color, *layers_.alpha));
    } else if (passes.empty() || passes.back().writes != layers_.color) {
      passes.push_back(
          builder_.make_pass("copy", task::Filters(), {layers_.color}, layout_of(layers_.color)));
    }
    if (gpu_ && passes.back().output.format != options_.result)
      builder_.plan.pictures[passes.back().writes].layout.format = passes.back().output.format = Format::Bgra;
    if (gpu_ && options_.fuse) builder_.unpack_straight_to_gray();
    builder_.assign_buffers();
    return std::move(builder_.plan);
  }

  [[nodiscard]] ColorAndAlpha picture() const override { return layers_; }
  ColorAndAlpha layer(std::string_view name) override { return without_room(named_.at(std::string(name))); }
  [[nodiscard]] PictureId bare_source() const override { return bare_source_; }
  [[nodiscard]] Layout layout_of(PictureId id) const override { return builder_.layout_of(id); }
  [[nodiscard]] const Chain& chain() const override { return chain_; }
  [[nodiscard]] Size framed_size() const override { return builder_.plan.source.framed_size(); }

  PictureId run(const Stage& stage, std::vector<PictureId> reads) override {
    // The user's block shape is for the stage itself, so what serves it runs in its best.
    const bool own = stage.filter == chain_[place_].filter;
    Pass pass = stage_pass(stage, std::move(reads), own ? options_.block : Block());
    const PictureId result = pass.writes;
    if (own && !std::exchange(listed_, true)) {
      pass.stages = {place_};
      pending_.push_back(std::move(pass));
      list_pending();
    } else {
      pending_.push_back(std::move(pass));
    }
    return result;
  }

  PictureId run(const PixelOps& ops, PictureId picture) override {
    const Layout input = layout_of(picture);
    Pass& pass = pending_.emplace_back(builder_.make_pass("table", task::Filters(), {picture},
                                                          {input.size, format_after(ops, input.format)}));
    pass.before = ops;
    return pass.writes;
  }

  PictureId run(const Helper& helper, const Stage& served, std::vector<PictureId> reads,
                Layout output) override {
    Pass& pass = pending_.emplace_back(helper_pass(helper, std::move(reads), output));
    pass.core = served;
    return pass.writes;
  }

  PictureId run_once(const Helper& helper, std::vector<PictureId> reads, Layout output) override {
    std::vector<Pass>& passes = builder_.plan.passes;
    const auto found = std::ranges::find_if(
        passes, [&](const Pass& pass) { return pass.task == Task(&helper) && pass.reads == reads; });
    if (found != passes.end()) return found->writes;
    const StageId asker = std::exchange(builder_.stage, 0);
    passes.push_back(helper_pass(helper, std::move(reads), output));
    builder_.stage = asker;
    return passes.back().writes;
  }

  ColorAndAlpha filtered(const Stage& stage) override {
    ColorAndAlpha result = layers_;
    result.cell = std::min(result.cell * cell_of(stage), kMaxSide);
    if (!layers_.alpha || stage.filter->mixes_pixels == nullptr || !stage.filter->mixes_pixels(stage)) {
      result.color = run(stage, {layers_.color});
      return result;
    }
    const PictureId alpha = *layers_.alpha;
    const PictureId weighed = run(stage, {alpha_op(AlphaOp::Premultiply, layers_.color, alpha)});
    const PictureId weights = run(stage, {alpha});
    return {alpha_op(AlphaOp::Unpremultiply, weighed, weights), weights, result.cell};
  }

  PictureId alpha_op(AlphaOp step, PictureId color, PictureId alpha) override {
    return pending_.emplace_back(builder_.make_alpha_pass(step, color, alpha)).writes;
  }

  ColorAndAlpha at_cell(ColorAndAlpha layers, int cell) override {
    if (layers.cell == cell) return layers;
    const Size size = builder_.plan.source.framed_size();
    layers =
        enlarged(layers, layers.cell / cell, {divide_up(size.width, cell), divide_up(size.height, cell)});
    layers.cell = cell;
    return layers;
  }

 private:
  [[nodiscard]] Stage in_pixels_for(const Stage& stage, const ColorAndAlpha& picture) const {
    return in_pixels(stage, (stage.filter->enlarges ? framed_size() : layout_of(picture.color).size).height);
  }

  /// Every picture reaches a stage through this, unless the stage's filter says that it may see the room.
  ColorAndAlpha without_room(const ColorAndAlpha& picture) {
    const auto found = with_room_.find(picture.color);
    if (found == with_room_.end()) return picture;
    if (!found->second) {
      const ColorAndAlpha given = std::exchange(layers_, picture);
      const StageId asker = std::exchange(builder_.stage, hider_->id);
      found->second = hider_->filter->wire(in_pixels_for(*hider_, picture), *this);
      layers_ = given;
      builder_.stage = asker;
    }
    return *found->second;
  }

  void add_stage(const Stage& stage) {
    require_layers(std::span(chain_).first(place_), stage);
    listed_ = false;
    if (&chain_[place_] == hider_ && with_room_.contains(layers_.color)) {
      layers_ = without_room(layers_);
    } else {
      if (!stage.filter->may_see_room) layers_ = without_room(layers_);
      const bool has_room = with_room_.contains(layers_.color);
      layers_ = stage.filter->wire != nullptr ? stage.filter->wire(stage, *this) : filtered(stage);
      if (has_room) with_room_.try_emplace(layers_.color);
    }
    list_pending();
    // A stage of one pass may join the pass before it, unless a later stage can ask for what that writes.
    std::vector<Pass>& passes = builder_.plan.passes;
    if (!options_.fuse || passes.size() < 2 || passes.back().stages != std::vector{place_}) return;
    Pass& last = passes[passes.size() - 2];
    const auto is_last = [&](const auto& entry) { return entry.second.color == last.writes; };
    if (std::ranges::any_of(named_, is_last)) return;
    if (Pass& next = passes.back(); merge(last, next, chain_)) {
      passes.pop_back();
    } else if (stage.filter->reads_only_cells && options_.block.automatic() && next.helpers.size() == 1 &&
               merge(last, next.helpers.front(), chain_)) {
      // That pass now makes the cells, and the whole picture is never written.
      next.helpers.clear();
      next.reads.front() = last.writes;
    }
  }

  /// The last pass that is waiting joins the plan, with the others as its helpers.
  void list_pending() {
    if (pending_.empty()) return;
    Pass& pass = builder_.plan.passes.emplace_back(std::move(pending_.back()));
    pending_.pop_back();
    pass.helpers = std::exchange(pending_, {});
  }

  Pass helper_pass(const Helper& helper, std::vector<PictureId> reads, Layout output) {
    Pass pass = builder_.make_pass(helper.name, &helper, std::move(reads), output);
    if (gpu_) std::tie(pass.variant, pass.block) = std::pair(&helper.variant, helper.variant.block);
    return pass;
  }

  const StageTables& tables_for(const Stage& stage, Layout input) {
    const Owner owner = builder_.add_owner(builder_.stage, stage.filter->name);
    for (const StageTables& tables :
         earlier_ != nullptr ? std::span(earlier_->tables) : std::span<const StageTables>()) {
      if (tables.owner == owner && tables.input == input && tables.stage.filter == stage.filter &&
          tables.stage.values == stage.values)
        return builder_.plan.tables.emplace_back(tables);
    }
    std::optional<PixelOps> ops =
        stage.filter->pixel_ops ? stage.filter->pixel_ops(stage, input) : std::nullopt;
    for (PixelOp& op : ops ? std::span(*ops) : std::span<PixelOp>()) {
      std::visit(
          [&](auto& kind) {
            if constexpr (requires { kind.owner; }) kind.owner = owner;
          },
          op);
    }
    return builder_.plan.tables.emplace_back(StageTables{stage, input, std::move(ops), owner});
  }

  Pass stage_pass(const Stage& stage, std::vector<PictureId> reads, Block shared_block) {
    const Layout input = layout_of(reads.front());
    const StageTables& tables = tables_for(stage, input);
    const std::optional<PixelOps>& ops = tables.ops;
    Pass pass{.name = std::string(stage.filter->name),
              .owner = tables.owner,
              .reads = std::move(reads),
              .input = input};
    if (gpu_) {
      const Block asked = stage.block_or(shared_block);
      pass.variant = &choose_variant({&stage, input, asked, *gpu_});
      pass.block = block_for(*pass.variant, asked);
    } else {
      // The CPU fuses what a GPU would, so that tables are merged for it too.
      pass.variant =
          ops || (stage.filter->variants.back().fuses && stage.filter->cell == nullptr) ? &kFusingCpu : &kCpu;
    }
    if (ops && pass.variant->fuses) {
      pass.before = simplified(*ops, input.format);
    } else {
      pass.core = stage;
    }
    const int cell = cell_of(stage);
    pass.output = {{divide_up(input.size.width, cell), divide_up(input.size.height, cell)},
                   ops ? format_after(*ops, input.format) : input.format};
    const bool meets_color =
        pass.core && pass.reads.size() > 1 && layout_of(pass.reads[1]).format == Format::Bgr;
    if (stage.palette() != nullptr || meets_color) pass.output.format = Format::Bgr;
    if (stage.filter->output != nullptr) pass.output = stage.filter->output(stage, input);
    pass.writes = builder_.add_picture(pass.output);
    return pass;
  }

  ColorAndAlpha enlarged(ColorAndAlpha layers, int times, Size size) {
    const auto one = [&](PictureId id) {
      return pending_
          .emplace_back(
              builder_.make_pass("enlarge", task::Enlarge{times}, {id}, {size, layout_of(id).format}))
          .writes;
    };
    if (layers.alpha) layers.alpha = one(*layers.alpha);
    layers.color = one(layers.color);
    return layers;
  }

  void enlarge_result() {
    const int times = (options_.native ? 1 : layers_.cell) * options_.scale;
    if (times == 1) return;
    const Size base = options_.native ? layout_of(layers_.color).size : builder_.plan.source.framed_size();
    if (std::max(base.width, base.height) > kMaxSide / options_.scale) {
      throw UsageError(fmt::format(
          "{}x{} pixels, {} times as large, would pass the limit of {} a side. Use a smaller scale or size.",
          base.width, base.height, options_.scale, kMaxSide));
    }
    layers_ = enlarged(layers_, times, {base.width * options_.scale, base.height * options_.scale});
    // A kernel that makes the cells can write them at their full size.
    std::vector<Pass>& passes = builder_.plan.passes;
    if (Pass* last = passes.empty() ? nullptr : &passes.back();
        options_.fuse && pending_.size() == 1 && last != nullptr && last->variant->fuses && last->core &&
        last->writes == pending_[0].reads[0] && cell_of(*last->core) == times &&
        last->input.size == pending_[0].output.size) {
      last->name += "+enlarge";
      last->writes = layers_.color;
      last->output = pending_[0].output;
      pending_.clear();
    }
    list_pending();
  }

  const Chain& chain_;
  PlanOptions options_;
  std::optional<GpuLimits> gpu_;
  PlanBuilder builder_;
  Chain::const_iterator reframer_;
  ColorAndAlpha layers_;
  std::map<std::string, ColorAndAlpha> named_;
  PictureId bare_source_;
  const Stage* hider_;
  const Plan* earlier_;
  // The pictures that show a room that is to be hidden, each with its form without, once that is planned.
  std::map<PictureId, std::optional<ColorAndAlpha>> with_room_;
  int place_ = 0;              // Of the stage that is being planned.
  bool listed_ = false;        // Whether its own pass is in the plan.
  std::vector<Pass> pending_;  // Its passes that are not.
};

}  // namespace

Footprint Pass::footprint(const GpuLimits& gpu) const {
  return core || std::holds_alternative<const Helper*>(task) ? variant->footprint(launch(gpu))
                                                             : four_pixels_a_thread(launch(gpu));
}

bool Pass::does_the_same_as(const Pass& other) const {
  const auto work_of = [](const Pass& pass) {
    return std::tie(pass.owner, pass.variant, pass.block, pass.input, pass.output, pass.task, pass.core,
                    pass.before, pass.after);
  };
  const auto repeats = [](const Pass& pass) {
    return std::ranges::count(pass.reads, pass.reads.empty() ? 0 : pass.reads.front());
  };
  return reads.size() == other.reads.size() && repeats(*this) == repeats(other) &&
         work_of(*this) == work_of(other);
}

Plan make_plan(const Chain& chain, const FrameFormat& source, const PlanOptions& options,
               const std::optional<GpuLimits>& gpu, const Plan* earlier) {
  require_possible(options.block);
  if (options.scale < 1) throw std::logic_error("a scale below 1");
  return Planner(chain, source, options, gpu, earlier).plan();
}

}  // namespace halotone
