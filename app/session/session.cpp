#include "app/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/base/log.hpp"
#include "app/media/read/backdrop.hpp"
#include "app/session/offline_source.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/chain/layer_edits.hpp"
#include "kernels/chain/motion.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {

Session::Session(Job job, std::unique_ptr<Source> source, std::unique_ptr<Backend> backend, Hooks hooks,
                 Clock clock)
    : job_(std::move(job)),
      chain_(job_.choices.chain()),
      hooks_(std::move(hooks)),
      clock_(clock),
      stats_{.gpu = backend->gpu()},
      soundtrack_(std::make_unique<Soundtrack>(source->info())),
      outputs_(memory_for(stats_.gpu), clock == Clock::RealTime),
      pipeline_(std::move(backend)),
      palettes_(stats_.gpu, clock == Clock::RealTime) {
  const TimeRange range = range_between(source->info(), job_.start, job_.end);
  if (clock_ == Clock::Offline) {
    // The output comes first, so that a bad name is refused before the clip is sampled.
    open_output(job_.output, source->info());
    source = for_offline_job(std::move(source), job_, range,
                             [&](Source& clip) { take_palettes_from(clip, range); });
    if (FaceLookahead::serves(chain_)) lookahead_.emplace(chain_, stats_.gpu);
  }
  start(std::move(source), range);
  set_choices(choices(), job_.plan);
  if (clock_ == Clock::RealTime) {
    if (!job_.virtual_camera.empty()) start_virtual_camera(job_.virtual_camera, job_.output.matte);
    if (!job_.output.path.empty()) start_file(job_.output);
  }
  if (const Framing& framing = player_->framing(); stretches(framing)) {
    log::note(fmt::format("--size {} stretches the {} picture. To keep its shape, add --crop {}:{}.",
                          to_text(framing.size), to_text(framing.crop.size), framing.size.width,
                          framing.size.height));
  }
}

void Session::open_output(OutputOptions options, SourceInfo source) {
  source.has_alpha = gives_alpha(chain_, source.has_alpha);
  if (stats_.gpu) options.gpu = stats_.gpu->index;
  options.palette_changes = any_follows(chain_, false) || moves(chain_);
  outputs_.start_file(std::move(options), source);
}

void Session::start_file(OutputOptions options) {
  if (is_one_frame(options)) end_fade();  // A snapshot is of the look that was chosen.
  open_output(std::move(options), player_->info());
}

void Session::start_virtual_camera(const Path& device, std::optional<Color> matte) {
  const int scale = job_.plan.scale;
  const Size size = plan().passes.empty() ? Size{framed_size().width * scale, framed_size().height * scale}
                                          : pipeline_.output_size();
  outputs_.start_virtual_camera(device, {size, player_->info().rate, job_.source_options.wanted != nullptr},
                                matte);
}

/// Lets the camera go while nobody watches, and with it the last picture, which the next watcher must not
/// get.
bool Session::rests(double patience) {
  const std::shared_ptr<std::atomic<bool>>& wanted = job_.source_options.wanted;
  if (!wanted) return false;
  *wanted = outputs_.any_wants_frames();
  if (*wanted) return false;
  frame_.reset();
  soundtrack_->rest();
  planned_ = false;
  player_->next(patience / 4);
  return true;
}

void Session::take_palettes_from(Source& source, TimeRange range) {
  const auto needs_samples = [](const Stage& stage) {
    return lacks_auto_palette({stage}) && !follows_picture(stage, false);
  };
  if (std::ranges::none_of(chain_, needs_samples)) return;
  const SourceInfo& info = source.info();
  if (job_.frames > 0)
    range.end = std::min(range.end, std::max(range.start, info.start) + job_.frames / info.rate);
  const PictureSeries pictures = pictures_of(source, job_.framing, range);
  const auto fetch = [&](int place) {
    std::optional<Frame> picture =
        place == 0 || !hooks_.go_on || hooks_.go_on() ? pictures.fetch(place) : std::nullopt;
    if (picture) hear(*picture);
    return picture;
  };
  palettes_.take(chain_, {pictures.count, fetch});
}

void Session::start(std::unique_ptr<Source> source, TimeRange range) {
  const FeedOptions options{.framing = framing_for(job_.framing, source->info().size),
                            .range = range,
                            .loop = clock_ == Clock::RealTime,
                            .on_frame = hooks_.wake};
  for (const std::string& warning : source->info().warnings) log::warning(warning);
  auto player = std::make_unique<Player>(std::move(source), options, clock_);
  if (player_) {
    earlier_drops_ += player_->dropped();
    const bool same_clip = player->info().seekable && player->info().name == player_->info().name;
    player_->close();
    if (!same_clip) soundtrack_ = std::make_unique<Soundtrack>(player->info());
    opener_.discard(std::move(player_));
  }
  player_ = std::move(player);
  status_ = {};
  frame_is_own_ = let_go_ = false;
}

void Session::open(const std::string& name, SourceOptions options) {
  if (const SourceInfo& info = player_->info(); name == info.name && info.has_tracks && !info.seekable) {
    log::error("a pipe cannot be opened again. Start halotone with the options that you want.");
    return;
  }
  options.gpu = stats_.gpu;
  // A camera cannot be opened twice, so it is let go first.
  let_go_ = let_go_ || (player_->info().live && name == player_->info().name);
  opener_.open(name, options, let_go_ ? player_->close() : std::shared_future<void>());
}

void Session::take_opened_source() {
  try {
    if (std::unique_ptr<Source> source = opener_.take()) play(std::move(source), opener_.options());
  } catch (const std::runtime_error& error) {
    log::error(error.what());
    if (std::exchange(let_go_, false)) opener_.open(player_->info().name, job_.source_options);
  }
}

void Session::play(std::unique_ptr<Source> source, const SourceOptions& options) {
  const bool same_clip = source->info().seekable && source->info().name == player_->info().name;
  const TimeRange range = same_clip ? player_->range() : TimeRange();
  const double position = player_->position();
  const bool paused = player_->paused();
  // A rectangle was chosen for one picture, and means nothing in one of another size.
  if (source->info().size != player_->info().size) job_.framing.crop.rect = {};
  start(std::move(source), range);
  job_.source_options = options;
  if (!same_clip) return;
  player_->seek(position);
  player_->set_paused(paused);
}

/// Gives the frame its sound, if the chain follows that. Only in real time may that not be known yet.
bool Session::hear(Frame& frame) {
  if (!listens(chain_)) {
    soundtrack_->rest();
    return true;
  }
  std::optional<SoundLevels> levels = soundtrack_->levels(frame.time, 0.005);
  while (!levels && clock_ == Clock::Offline && (!hooks_.go_on || hooks_.go_on()))
    levels = soundtrack_->levels(frame.time, 0.1);
  frame.sound = levels.value_or(SoundLevels());
  return levels.has_value();
}

void Session::end_fade() {
  if (!std::exchange(fade_, std::nullopt)) return;
  planned_ = false;
  stale_ = true;
}

void Session::configure(Chain& chain, const PlanOptions& plan) {
  planned_ = false;
  if (lacks_auto_palette(chain)) {
    if (!frame_) return;
    try {
      palettes_.take(chain, single_picture(frame_->framed));
    } catch (const Error&) {
      if (clock_ == Clock::Offline || !blur_lost_backdrops(chain)) throw;
      palettes_.take(chain, single_picture(frame_->framed));
    }
  }
  Frame unknown;
  unknown.format = FrameFormat(framed_size(), Format::Bgr);
  const Frame& frame = frame_ ? frame_->framed : unknown;
  const Chain running = chain_at(
      clock_ == Clock::RealTime ? with_real_time_backdrops(fade_ ? fade_->over(chain) : chain) : chain,
      frame);
  if (pipeline_.configure(running, frame.format, plan)) stats_.follow(pipeline_.plan());
  palette_ = output_palette(running);
}

Choices Session::choices() const {
  Choices choices = job_.choices;
  choices.adopt(chain_);
  return choices;
}

void Session::set_choices(Choices choices, const PlanOptions& plan) {
  Chain chain = choices.chain();
  const auto stays = [&](const Stage& stage) { return find_stage(job_.choices.look, stage.id) != nullptr; };
  const bool other_look =
      std::ranges::none_of(choices.look, stays) &&
      (choices.look_name != job_.choices.look_name || (!choices.look.empty() && !job_.choices.look.empty()));
  const bool plays = clock_ == Clock::RealTime && frame_ && !player_->paused() && !player_->info().still;
  const std::optional<CrossFade> before = fade_;
  if (other_look && plays && job_.fade > 0 && !plan.native && !lacks_auto_palette(chain_))
    fade_.emplace(chain_, before, job_.fade);
  try {
    configure(chain, plan);
  } catch (const std::exception&) {
    fade_ = before;
    throw;
  }
  job_.choices = std::move(choices);
  chain_ = std::move(chain);
  job_.plan = plan;
  stats_.chain = chain_text(chain_);
  stats_.block = plan.block;
  stale_ = true;
}

void Session::set_framing(const FramingOptions& options) {
  player_->set_framing(framing_for(options, player_->info().size));
  job_.framing = options;
  if (!frame_is_own_) return;
  player_->reframe(*frame_);
  planned_ = false;
  stale_ = true;
}

bool Session::has_alpha() const {
  return plan().passes.empty() ? gives_alpha(chain_, player_->info().has_alpha) : plan().has_alpha();
}

Job Session::job() const {
  const TimeRange range = player_->range();
  Job job = job_;
  job.choices = choices();
  job.source = player_->info().name;
  job.start = range.start > 0 ? std::optional(range.start) : std::nullopt;
  job.end = range.end < kNever ? std::optional(range.end) : std::nullopt;
  return job;
}

bool Session::done() const {
  return reached_frame_limit() || (!watched() && player_->ended() && (!lookahead_ || lookahead_->empty()));
}

bool Session::advance(double patience) {
  // A slow screen must not slow the clip or its recording, so frames that fell due meanwhile all run.
  constexpr double kLongestCatchUp = 0.1;
  const bool real_time = clock_ == Clock::RealTime;
  outputs_.reap();
  take_opened_source();
  if (fade_ && fade_->ended()) end_fade();
  if (rests(patience)) return false;
  player_->set_repeating(job_.frames > 0 || outputs_.any_open() || moves(chain_));
  bool changed = false;
  for (const double begun = now(); !reached_frame_limit() && now() - begun < kLongestCatchUp;) {
    std::optional<FeedFrame> next = next_frame(changed ? 0 : patience);
    if (!next) break;
    if (!next->is_wanted) {
      ++passed_over_;
      stats_.count_frame(next->decode_us.value_or(0));
      continue;
    }
    planned_ = planned_ && frame_ && next->framed.format == frame_->framed.format;
    next->follows_jump = next->follows_jump || !frame_;
    next->framed.passed_over = std::exchange(passed_over_, 0);
    frame_ = std::move(next);
    frame_is_own_ = changed = true;
    unheard_ = !hear(frame_->framed);
    if (!real_time) update_chain(true);
    submit(frame_->follows_jump ? Continuity::Restart : Continuity::Next, output_time());
    // Offline, one frame's upload overlaps the kernels and the download of the one before.
    collect_until(real_time ? 0 : Backend::kMaxInFlight - 1);
    stats_.count_frame(frame_->decode_us.value_or(0));
    if (player_->info().live) break;
  }
  if (frame_ && !changed && (stale_ || unheard_)) {
    unheard_ = !hear(frame_->framed);
    stale_ = stale_ || !unheard_;
  }
  if (real_time && frame_) update_chain(changed || stale_);
  const bool repeat = real_time && !changed && !done() && outputs_.want_repeat(stale_ || unsent_);
  if (frame_ && (stale_ || repeat)) {
    submit(Continuity::Again, repeat ? std::optional(now()) : std::nullopt);
    changed = true;
  }
  collect_until(0);
  watch_source();
  return changed;
}

/// A palette may follow the picture, and in real time a background's file may be lost.
void Session::update_chain(bool new_picture) {
  const auto lost_backdrop = [&] { return clock_ == Clock::RealTime && blur_lost_backdrops(chain_); };
  try {
    if (!lost_backdrop() && !palettes_.follow(chain_, frame_->framed, new_picture)) return;
  } catch (const Error&) {
    if (!lost_backdrop()) throw;
  }
  stats_.chain = chain_text(chain_);
  planned_ = false;
  stale_ = true;
}

/// A file that fails part of the way is no reason to close the window, or to end a recording.
std::optional<FeedFrame> Session::next_frame(double patience) {
  try {
    while (lookahead_) {
      if (std::optional<FeedFrame> ready = lookahead_->pop(player_->ended())) return ready;
      std::optional<FeedFrame> next = player_->next(patience);
      if (!next) return std::nullopt;
      lookahead_->push(std::move(*next));
    }
    return player_->next(patience);
  } catch (const Error& error) {
    if (!watched() || !frame_) throw;
    log::error(error.what());
    return std::nullopt;
  }
}

double Session::output_time() const {
  // A clip that waits for a keyframe to catch up at is recorded as it is seen.
  constexpr double kFurthestBack = 0.3;
  if (clock_ == Clock::Offline) return frame_->time;
  return player_->info().live ? player_->due() : std::max(player_->due(), now() - kFurthestBack);
}

/// A variant, a block shape or a scale that was fine for the last picture is too much for this one. The
/// picture matters more.
void Session::make_chain_fit(const std::string& cause) {
  fade_.reset();
  PlanOptions plan = job_.plan;
  const Size size = frame_->framed.format.framed_size();
  if (plan.scale > 1 && std::max(size.width, size.height) > kMaxSide / plan.scale) {
    log::warning(cause + " The scale is back at 1.");
    plan.scale = 1;
  } else {
    log::warning(cause + " Variants and blocks are back on auto.");
  }
  plan.block = {};
  Choices plain = choices();
  plain.look = without_tuning(plain.look);
  if (plain.background) plain.background = without_tuning({*plain.background}).front();
  try {
    set_choices(plain, plan);
  } catch (const UsageError&) {
    if (!runs_kernel(plain.look)) throw;
    log::warning("your effects are switched off, since one cannot run on this picture.");
    for (Stage& stage : plain.look) stage.enabled = stage.enabled && !is_effect(stage);
    set_choices(plain, plan);
  }
}

/// With a `time`, the outputs get the picture too.
void Session::submit(Continuity step, std::optional<double> time) {
  if (!planned_ || fade_ || moves(chain_)) {
    try {
      configure(chain_, job_.plan);
    } catch (const UsageError& error) {
      if (clock_ == Clock::Offline) throw;
      make_chain_fit(error.what());
    }
    planned_ = true;
  }
  Targets targets = hooks_.screen ? hooks_.screen(pipeline_.bgra_layout()) : Targets();
  if (time) outputs_.prepare(*time, frame_->duration, pipeline_.output_size(), palette_, targets);
  pipeline_.submit(frame_->framed, targets, step);
  in_flight_.push_back({frame_->framed, time.has_value()});
  stale_ = false;
  unsent_ = !time;
}

void Session::collect_until(std::size_t left) {
  for (; in_flight_.size() > left; in_flight_.pop_front()) {
    stats_.add(pipeline_.collect());
    if (in_flight_.front().to_outputs) outputs_.deliver();
  }
}

void Session::watch_source() {
  SourceStatus status = player_->status();
  if (status.trouble != status_.trouble)
    log::warning(status.trouble.empty() ? "the camera is back." : status.trouble);
  if (status.warning != status_.warning) log::warning(status.warning);
  stats_.decoder = status.decoder;
  stats_.damaged = status.damaged;
  stats_.dropped = earlier_drops_ + player_->dropped() + outputs_.dropped();
  status_ = std::move(status);
}

}  // namespace halotone
