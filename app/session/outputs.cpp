#include "app/session/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/base/log.hpp"
#include "app/devices/microphone.hpp"
#include "app/session/job.hpp"
#include "kernels/base/clock.hpp"

namespace halotone {

Outputs::~Outputs() {
  if (live_) finish();
}

void Outputs::start_file(OutputOptions options, const SourceInfo& source) {
  const Kind kind = is_one_frame(options) ? Kind::Snapshot : Kind::Recording;
  options.live = live_;
  options.constant_rate = source.exact_rate.num > 0;
  options.source_rate = options.constant_rate
                            ? static_cast<double>(source.exact_rate.num) / source.exact_rate.den
                            : source.rate;
  // A finer grid would only make the steps uneven. One a little finer, as 30 is than 29.97, is taken as
  // meant.
  if (options.constant_rate && !live_ && options.fps > 1.01 * options.source_rate &&
      !output_format(options.path).repeats()) {
    log::note(fmt::format("--fps {} does nothing, since the source has only {:.5g} frames a second.",
                          std::exchange(options.fps, 0), options.source_rate));
  }
  options.has_alpha = source.has_alpha;
  if (!options.plays) options.plays = source.plays;
  const Memory memory =
      kind == Kind::Snapshot ? Memory::Pageable : memory_;  // Pinning takes longer than one copy.
  outputs_.push_back({kind, options.path,
                      std::make_unique<Recorder>(open_file_sink(options, open_microphone), options, memory),
                      nullptr, options.microphone && output_format(options.path).sound});
  last_sent_ = 0;
}

void Outputs::start_virtual_camera(const Path& device, const VirtualCamera::Mode& mode,
                                   std::optional<Color> matte) {
  const std::shared_ptr<VirtualCamera> camera = open_virtual_camera(device, mode);
  outputs_.push_back(
      {Kind::VirtualCamera, device,
       std::make_unique<Recorder>(sink_into(camera), OutputOptions{.matte = matte, .live = true}, memory_),
       camera});
  last_sent_ = 0;
}

void Outputs::set_matte(Color matte) {
  for (Output& output : outputs_) output.recorder->set_matte(matte);
}

void Outputs::stop(Kind kind) {
  for (Output& output : outputs_) {
    if (output.kind != kind) continue;
    output.closing = true;
    output.recorder->close();
  }
}

const Outputs::Output* Outputs::find(Kind kind) const {
  const auto found = std::ranges::find_if(
      outputs_, [kind](const Output& output) { return output.kind == kind && !output.closing; });
  return found == outputs_.end() ? nullptr : &*found;
}

bool Outputs::any_open() const { return !std::ranges::all_of(outputs_, &Output::closing); }

bool Outputs::records_microphone() const { return std::ranges::any_of(outputs_, &Output::microphone); }

bool Outputs::any_wants_frames() const {
  return std::ranges::any_of(
      outputs_, [](const Output& output) { return !output.camera || output.camera->is_watched(); });
}

bool Outputs::want_repeat(bool picture_changed) const {
  // Longer than a slow camera's interval, and short enough that a crash still loses less than a second.
  constexpr double kLongestSilence = 0.3;
  constexpr double kShortestSilence = 0.06;
  return any_open() && now() - last_sent_ > (picture_changed ? kShortestSilence : kLongestSilence);
}

void Outputs::prepare(double time, double duration, Size size, const Palette& palette, Targets& targets) {
  last_sent_ = now();
  for (Output& output : outputs_) {
    const std::optional<OutputFrame>& frame = output.frames.emplace_back(
        output.closing ? std::nullopt : output.recorder->admit(time, duration, size, palette));
    if (!frame) continue;
    if (live_ && output.recorder->frames() == 0 && palette.empty() && extension_of(output.path) == ".gif") {
      log::note(kGifPaletteNote);
    }
    targets.pictures.push_back(frame->picture);
  }
}

void Outputs::deliver() {
  for (Output& output : outputs_) {
    if (std::optional<OutputFrame>& frame = output.frames.front()) output.recorder->push(std::move(*frame));
    output.frames.pop_front();
  }
  stop(Kind::Snapshot);
}

void Outputs::conclude(Output& output) {
  const auto finish_file = [&] {
    output.recorder->finish();
    if (output.kind != Kind::VirtualCamera)
      last_saved_ = {output.path, output.recorder->frames_written(), output.recorder->bytes()};
  };
  if (!live_) {
    finish_file();
    return;
  }
  const int lost = output.recorder->dropped();
  dropped_ += lost;
  try {
    finish_file();
    if (output.kind == Kind::VirtualCamera || output.path == kStandardOutput) return;
    log::note(fmt::format(
        "saved '{}' ({}){}.", output.path.string(), size_text(last_saved_.bytes),
        lost > 0 ? fmt::format(", without {} frames that the encoder had no time for", lost) : ""));
  } catch (const std::exception& error) {
    failed_ = true;
    log::error(error.what());
  }
}

void Outputs::reap() {
  outputs_.remove_if([this](Output& output) {
    if (!output.recorder->done()) return false;
    conclude(output);
    return true;
  });
}

bool Outputs::finish() {
  for (Output& output : outputs_) conclude(output);
  outputs_.clear();
  return !failed_;
}

int Outputs::dropped() const {
  int total = dropped_;
  for (const Output& output : outputs_) total += output.recorder->dropped();
  return total;
}

}  // namespace halotone
