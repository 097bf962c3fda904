#include "app/session/offline_source.hpp"

#include <algorithm>
#include <cmath>

#include "app/media/read/side_by_side.hpp"
#include "app/media/read/video/decoders.hpp"
#include "app/media/write/recorder.hpp"
#include "app/session/open_source.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/image/memory.hpp"

namespace halotone {
namespace {

/// Those that track people, and the user's own effects, may need to see every frame.
bool needs_every_frame(const Chain& chain) {
  return runs_kernel(chain) || std::ranges::any_of(chain, [&](const Stage& stage) {
           const Filter& filter = *stage.filter;
           return stage.enabled && (filter.reframes || masks_by_faces(chain, stage) ||
                                    (filter.finds_person != nullptr && filter.finds_person(stage)));
         });
}

Thinning thinning_for(const SourceInfo& info, const Job& job, TimeRange range) {
  const double fps = job.output.fps;
  if (fps <= 0 || fps >= info.rate || needs_every_frame(job.choices.chain())) return nullptr;
  const double first = std::max(range.start, info.start), usual = 1 / info.rate;
  return [=, origin = job.output.origin.value_or(0)](double time) {
    // The first and the last may be cut short, and so be taken where a whole one is not.
    return time < first + 1.5 * usual || time + usual > range.end ||
           slot_from(time + usual - origin, usual, fps) > slot_from(time - origin, usual, fps);
  };
}

/// Each must have work enough to repay its start, and room on the card.
int decoders_for(const Source& source, const Job& job, TimeRange range) {
  constexpr double kPixelsToRepay = 4e8, kBytesAPixel = 150;
  const SourceInfo& info = source.info();
  const Chain chain = job.choices.chain();
  const auto area = static_cast<double>(info.size.area());
  // At their full size, pictures take the encoder longer than one decoder.
  const bool shrinks = 3 * framing_for(job.framing, info.size).size.area() <= info.size.area();
  if (source.status().decoder != to_text(Decoder::Nvdec) || !shrinks ||
      std::ranges::any_of(chain, [](const Stage& stage) { return stage.filter->reframes; }))
    return 1;
  const double frames = std::min((std::min(range.end, source.status().end) - range.start) * info.rate,
                                 job.frames > 0 ? job.frames : kNever);
  return static_cast<int>(std::min({1.0 * nvdec_count(), frames * area / kPixelsToRepay,
                                    static_cast<double>(free_gpu_memory()) / (kBytesAPixel * area)}));
}

}  // namespace

std::unique_ptr<Source> for_offline_job(std::unique_ptr<Source> source, const Job& job, TimeRange range,
                                        const std::function<void(Source&)>& meanwhile) {
  constexpr int kFramesAPart = 60;
  const SourceInfo& info = source->info();
  const Thinning wanted = thinning_for(info, job, range);
  SideBySide options{
      .open = [name = info.name, given = job.source_options] { return open_source(name, given); },
      .lanes = decoders_for(*source, job, range),
      .frames_a_part = kFramesAPart,
      .framing = framing_for(job.framing, info.size),
      .range = range,
      .wanted = wanted,
      .kept_rate = wanted ? job.output.fps : info.rate,
      .gpu = job.source_options.gpu,
      .meanwhile = meanwhile};
  return read_side_by_side(std::move(source), std::move(options));
}

}  // namespace halotone
