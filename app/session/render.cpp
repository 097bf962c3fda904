#include "app/session/render.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/base/log.hpp"
#include "app/media/numbered_name.hpp"
#include "app/session/open_source.hpp"
#include "app/session/session.hpp"
#include "app/session/size_limit.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/custom/loader.hpp"

namespace halotone {
namespace {

constexpr double kPatience = 0.1;  // Seconds between looks at the monitor while no frame comes.

void give_a_gif_its_palette(Job& job, bool has_alpha) {
  Chain chain = job.choices.chain();
  if (output_kind(job.output.path) != OutputKind::Gif || !output_palette(chain).empty()) return;
  if (const Stage* last = last_coloring_stage(chain); last != nullptr && last->palette() != nullptr) return;
  if (job.output.lossless)
    throw UsageError(
        "a GIF is lossless only when the chain ends in quantize. Add that, or use .png or .mkv.");
  log::note(kGifPaletteNote);
  chain.push_back(
      parse_chain(fmt::format("quantize:palette=auto:colors={}", kMaxColors - int{has_alpha}), Resources())
          .front());
  job.choices = {.look = std::move(chain)};
}

/// A file that is rendered keeps its own times and sound.
void prepare_offline(Job& job, const Source& source) {
  if (job.output.microphone)
    throw UsageError("--microphone needs a camera or the viewer. A rendered clip keeps its own sound.");
  const SourceInfo& info = source.info();
  job.output.origin = job.start.value_or(0);
  job.output.end = job.end;
  if (info.seekable && !source.status().end_is_guess)
    job.output.seconds =
        std::min(job.end.value_or(kNever), source.status().end) - std::max(info.start, *job.output.origin);
  if (job.frames > 0) job.output.seconds = std::min(job.output.seconds, job.frames / info.rate);
  if (info.has_tracks) {
    const double frames_end = std::max(info.start, *job.output.origin) + job.frames / info.rate;
    const bool all_frames =
        job.frames == 0 || (info.seekable && frames_end > source.status().end - kTimeSlack);
    job.output.sound = {info.name, all_frames, job.framing.crop.empty() && !job.framing.mirror};
  }
  give_a_gif_its_palette(job, gives_alpha(job.choices.chain(), info.has_alpha));
}

const Path& final_path(const OutputOptions& output) {
  return output.stands_for.empty() ? output.path : output.stands_for;
}

/// An empty file, such as mktemp makes, is nothing to lose.
bool has_earlier_output(const Path& path) {
  if (output_format(path).sequence) {
    return std::ranges::any_of(numbered_files(path), [](const auto& file) { return file.first > 0; });
  }
  std::error_code missing;
  return path != kStandardOutput && !std::filesystem::is_empty(path, missing) && !missing;
}

/// A part must not take the place of what may be the whole. A cut beyond what was asked for does no harm.
void keep_earlier_output_if_cut_short(const Job& job, Session& session) {
  const SourceStatus status = session.player().status();
  const bool has_all = (job.frames > 0 && session.stats().frames >= job.frames) ||
                       (job.end && status.end > *job.end - kTimeSlack);
  if (!status.cut_short || has_all || !has_earlier_output(final_path(job.output))) return;
  throw Error(
      fmt::format("the source is cut short at {:.2f} s, so the earlier '{}' was kept. Delete that, or choose "
                  "another name.",
                  status.end, final_path(job.output).string()));
}

/// The total is an estimate, since only reading a clip tells how many frames it has.
Progress progress_of(Session& session, int limit, Clock clock) {
  const Player& player = session.player();
  const int done = session.stats().frames;
  const Outputs::Output* output = session.outputs().find(Outputs::Kind::Recording);
  const std::int64_t bytes = output != nullptr ? output->recorder->bytes() : 0;
  if (clock == Clock::RealTime || !player.info().seekable) return {done, limit, bytes};
  const FeedFrame* frame = session.frame();
  const double reached =
      frame != nullptr ? frame->time + frame->duration : std::max(player.range().start, player.info().start);
  const double left = (std::min(player.range().end, player.length()) - reached) * player.info().rate;
  const int total = done + static_cast<int>(std::lround(std::clamp(left, 0.0, 1e9)));
  return {done, limit > 0 ? std::min(limit, total) : total, bytes};
}

}  // namespace

RunStats render(Job job, const std::optional<Gpu>& gpu, const Monitor& monitor, const Attendant& attendant) {
  if (job.output.most_bytes > 0) return render_within_limit(std::move(job), gpu, monitor);
  require_effects_loaded(job.choices.look);
  job.source_options.gpu = gpu;
  if (job.output.fps > 0) job.source_options.sequence_rate = job.output.fps;
  if (job.output.path.empty() && job.frames == 0)
    job.source_options.wanted = std::make_shared<std::atomic<bool>>(false);
  std::unique_ptr<Source> source = open_source(job.source, job.source_options);
  const SourceInfo info = source->info();
  if (!info.live) job.source_options.wanted.reset();
  if (!job.output.path.empty() && is_one_frame(job.output) && job.virtual_camera.empty()) {
    if (std::exchange(job.frames, 1) != 1 && !info.still) {
      log::note(
          "a single picture takes the first frame. For every frame, use a name such as frame-%04d.png.");
    }
  }
  const Clock clock = info.live || !job.virtual_camera.empty() ? Clock::RealTime : Clock::Offline;
  const std::string chain = chain_text(job.choices.chain());
  if (clock == Clock::Offline) prepare_offline(job, *source);

  const auto go_on = [&](const Progress& progress) {
    if (monitor(progress)) return true;
    if (clock == Clock::RealTime || info.endless) return false;
    if (job.output.path == kStandardOutput) throw Error("interrupted before the end.");
    throw Error(fmt::format("interrupted, so '{}' was not written.", final_path(job.output).string()));
  };
  Session session(job, std::move(source), make_backend(gpu), {.go_on = [&] { return go_on({}); }}, clock);
  const std::function<void()> attend = attendant && clock == Clock::RealTime ? attendant(session) : [] {};
  // An output is no longer open once the pipe that it fills is closed.
  while (!session.done() && !session.outputs().failed() && go_on(progress_of(session, job.frames, clock)) &&
         session.outputs().any_open()) {
    session.advance(kPatience);
    attend();
  }
  if (clock == Clock::Offline) keep_earlier_output_if_cut_short(job, session);
  if (!session.outputs().finish()) throw Error("the output ended early.");
  attend();  // A command may be waiting for its file.

  RunStats stats = session.stats();
  session.outputs().count_written(stats);
  if (stats.damaged > 0) {
    log::warning(fmt::format("{} damaged frames of '{}' would not decode, and were skipped.", stats.damaged,
                             job.source));
  }
  stats.chain = chain;
  stats.route = gpu ? "copy" : "cpu";
  return stats;
}

}  // namespace halotone
