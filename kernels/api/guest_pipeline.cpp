#include "kernels/api/guest_pipeline.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernels/api/boundary.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/loader.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {

GuestPipeline::GuestPipeline(const std::string& text, const halotone_options& options)
    : resources_(std::filesystem::absolute(options.folder != nullptr && *options.folder != 0 ? options.folder
                                                                                             : ".")),
      allow_kernels_(options.allow_kernels != 0),
      search_{.why_not = "the CPU was asked for"} {
  if (options.backend < HALOTONE_BACKEND_AUTO || options.backend > HALOTONE_BACKEND_CUDA ||
      options.device < 0)
    throw UsageError("the options name no known backend or device.");
  Choices choices = look_or_chain(text, resources_);
  const GpuVisit visit(options.backend != HALOTONE_BACKEND_CPU ? std::optional(options.device)
                                                               : std::nullopt);
  if (options.backend != HALOTONE_BACKEND_CPU) search_ = find_gpu(options.device, Process::Guest);
  if (options.backend == HALOTONE_BACKEND_CUDA && !search_.gpu)
    throw Error(fmt::format("CUDA is not available: {}.", search_.why_not));
  use(std::move(choices));
  pipeline_ = std::make_unique<Pipeline>(make_backend(search_.gpu));
}

GuestPipeline::~GuestPipeline() {
  const GpuVisit visit(device());
  pipeline_.reset();
  sampler_.reset();
  follower_.reset();
  chain_.clear();  // A stage may hold a kernel on the GPU.
  choices_.look.clear();
}

void GuestPipeline::use(Choices choices) {
  for (const Stage& stage : choices.look) {
    if (wants_kernel(stage) && !allow_kernels_)
      throw UsageError(fmt::format(
          "the chain would run the code in '{}', and kernel files are not allowed here.", stage.kernel.path));
  }
  load_kernels(choices.look, {}, search_.gpu);
  chain_ = choices.chain();
  choices_ = std::move(choices);
}

void GuestPipeline::set(std::string_view key, const std::string& value) {
  const GpuVisit visit(allow_kernels_ ? device() : std::nullopt);
  Choices changed = choices_;
  set_by_key(changed, key, value, resources_);
  use(std::move(changed));
}

void GuestPipeline::reset() {
  last_time_.reset();
  for (Stage& stage : chain_) {
    if (stage.palette() != nullptr && stage.palette()->name == kAutoPalette) stage.palette()->colors.clear();
  }
}

void GuestPipeline::wait(void* stream) const {
  const GpuVisit visit(device());
  if (device()) wait_for_stream(stream);
}

/// A palette is taken from each still and at each start, and follows a video as it does in the viewer. This
/// alone waits.
void GuestPipeline::keep_palettes(const Frame& frame, Continuity step, void* stream) {
  constexpr double kInterval = 0.2;
  for (Stage& stage : chain_) {
    if (!has_past_ && follows_picture(stage, true)) stage.palette()->colors.clear();
  }
  const bool lacks = lacks_auto_palette(chain_);
  if (!lacks &&
      (step != Continuity::Next || frame.time < followed_at_ + kInterval || !any_follows(chain_, true)))
    return;
  if (frame.memory == Memory::Device) wait_for_stream(stream);
  if (lacks) {
    if (!sampler_) sampler_ = std::make_unique<Pipeline>(make_backend(search_.gpu));
    resolve_auto_palettes(chain_, single_picture(frame), *sampler_);
  } else {
    if (!follower_) follower_.emplace(make_backend(search_.gpu), true);
    follower_->update(chain_, frame, frame.time);
  }
  followed_at_ = frame.time;
  choices_.adopt(chain_);
}

void GuestPipeline::run(const halotone_image* in, const halotone_image* out, double time, void* stream) {
  const GpuVisit visit(device());
  const Target source = api::target_of(in, "the input", device());
  const Target target = api::target_of(out, "the output", device());
  if (source.format.size != target.format.size) throw UsageError("the input and the output differ in size.");
  if (!target.format.color.is_ordinary()) throw UsageError("the output must be BT.601 or BT.709.");
  if (!std::isfinite(time)) throw UsageError("the time is not a number.");
  Frame frame = source.as_frame();
  frame.format.pixels.has_alpha = source.keeps_alpha();
  frame.time = time;

  const Continuity step = !last_time_ || time < *last_time_ ? Continuity::Restart
                          : time > *last_time_              ? Continuity::Next
                                                            : Continuity::Again;
  if (step != Continuity::Again) has_past_ = step == Continuity::Next;
  keep_palettes(frame, step, stream);
  PlanOptions options{.fuse = true};
  for (const Format plain : {Format::Gray, Format::Bgr}) {
    if (target.format.pixels == pixel_format_of(plain) && target.format.size.width % kRowAlignment == 0)
      options.result = plain;
  }
  pipeline_->backend().use_stream(stream);
  pipeline_->configure_for(chain_, frame, options);
  pipeline_->backend().enqueue(frame, target, step);
  last_time_ = time;
}

}  // namespace halotone
