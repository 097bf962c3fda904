#include "app/session/render.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "app/base/log.hpp"
#include "app/cli/batch.hpp"
#include "app/cli/commands.hpp"
#include "app/editing/remote_control.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/custom/loader.hpp"

namespace halotone {
namespace {

/// One line on a terminal, redrawn in place. Silent when standard error is a file or a pipe.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_) std::fputs("\033[K", stderr);
  }

  void show(const Progress& progress) {
    constexpr int kWidth = 20;
    if (!shown_ || now() - drawn_ < 0.1) return;
    drawn_ = now();
    const double rate = progress.done / (drawn_ - begun_);
    std::string line = fmt::format("{} frames, {:.0f} a second. Ctrl-C ends.", progress.done, rate);
    if (progress.total > 0) {
      const int filled = std::min(kWidth, static_cast<int>(1.0 * kWidth * progress.done / progress.total));
      line = fmt::format("[{:<{}}] {}/{} frames, {:.0f} a second, {:.0f} s left", std::string(filled, '#'),
                         kWidth, progress.done, progress.total, rate,
                         rate > 0 ? (progress.total - progress.done) / rate : 0);
    }
    // The terminal may have gone, which is no reason to stop.
    shown_ = std::fputs(fmt::format("{}{}\033[K\r", label_, line).c_str(), stderr) != EOF;
  }

 private:
  std::string label_;
  bool shown_ = isatty(STDERR_FILENO) != 0;
  double begun_ = now();
  double drawn_ = begun_;
};

/// Has a live run take commands, and follow its look's file.
std::function<void()> attend(Session& session) {
  struct Parts {
    explicit Parts(Session& session)
        : editor(session), remote(session, editor, looks, output, RemoteControl::Kernels::Load) {}

    bool adapts = false;
    OutputSettings output;
    Editor editor;
    LookPicker looks{editor, adapts};
    RemoteControl remote;
  };
  return [parts = std::make_shared<Parts>(session)] { parts->remote.poll(); };
}

/// With its progress, and a closing line. Both start with `label`.
RunStats render_and_report(const Job& job, const std::optional<Gpu>& gpu, const std::string& label = "") {
  RunStats stats = [&] {
    ProgressBar bar(label);
    return render(
        job, gpu,
        [&](const Progress& progress) {
          bar.show(progress);
          return !stop_requested();
        },
        attend);
  }();
  const Path& path = job.output.path;
  const int frames = path.empty() ? stats.frames : stats.frames_written;
  const std::string place = path == kStandardOutput ? "standard output" : "'" + path.string() + "'";
  log::note(
      fmt::format("{}rendered {} frame{} of '{}' on {}{}.", label, frames, frames == 1 ? "" : "s", job.source,
                  gpu ? gpu->name : "the CPU",
                  path.empty() ? "" : fmt::format(" into {} ({})", place, size_text(stats.bytes_written))));
  return stats;
}

void render_one(const RenderArguments& arguments) {
  JobArguments one = arguments.job;
  one.source = arguments.sources.front();
  if (arguments.sources.size() > 1)
    throw UsageError("render takes one SOURCE and -o FILE, or several and -o FOLDER/, with its slash.");
  if (arguments.format) throw UsageError("--format goes with -o FOLDER/. A file's name sets its own format.");
  Job job = make_job(one, false);
  if (job.output.path.empty() && job.virtual_camera.empty())
    throw UsageError("render needs somewhere to write. Add -o FILE, or --virtual-camera.");
  const GpuSearch search = choose_gpu(one.backend);
  load_kernels(job, search.gpu);
  catch_stop_signals();
  const RunStats stats = render_and_report(job, search.gpu);
  if (!one.stats.empty()) write_atomically(one.stats, stats_json(stats));
}

/// Whatever goes wrong costs only this file.
void render_item(const Job& job, const std::string& label, BatchStats& stats) {
  std::string error;
  try {
    if (is_endless(job.source) && job.frames == 0) throw Error("it never ends. Add --frames.");
    stats.add(job.source, job.output.path.string(), render_and_report(job, stats.whole.gpu, label));
    return;
  } catch (const std::bad_alloc&) {
    error = "out of memory. Try a smaller --size.";
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  const std::string name = "'" + job.source + "'";
  log::error(label + (error.find(name) == std::string::npos ? name + ": " : "") + error);
  stats.files.push_back({.source = job.source, .output = job.output.path.string(), .error = error});
}

void render_many(const RenderArguments& arguments) {
  JobArguments shared = arguments.job;
  const Path folder = std::exchange(shared.output.path, {});
  const std::string report = std::exchange(shared.stats, {});
  if (!shared.virtual_camera.empty()) throw UsageError("--virtual-camera takes one SOURCE, and no folder.");
  Job model = make_job(shared, false);
  BatchStats stats{.whole = {.gpu = choose_gpu(shared.backend).gpu}};
  load_kernels(model, stats.whole.gpu);
  const Batch batch(model, arguments.sources, folder, arguments.format);
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) cannot_write(folder, failure.value());
  std::set<std::string> notes;
  for (const Job& job : batch.jobs()) {
    require_report_path(report, job.output);
    for (const std::string& note : idle_option_notes(job)) notes.insert(note);
  }
  std::ranges::for_each(notes, log::note);

  catch_stop_signals();
  const std::size_t count = batch.jobs().size();
  for (std::size_t place = 0; place < count && !stop_requested(); ++place)
    render_item(batch.jobs()[place], fmt::format("{}/{}: ", place + 1, count), stats);
  if (!report.empty()) write_atomically(report, stats_json(stats));

  std::vector<std::string> failed;
  for (const BatchStats::File& file : stats.files) {
    if (!file.error.empty()) failed.push_back("'" + file.source + "'");
  }
  const std::size_t written = stats.files.size() - failed.size();
  const std::string summary =
      fmt::format("rendered {} of {} source{} into '{}' ({}).", written, count, count == 1 ? "" : "s",
                  folder.string(), size_text(stats.whole.bytes_written));
  if (written < count)
    throw Error(summary +
                (stop_requested() ? " The rest were interrupted." : " Not written: " + join(failed) + "."));
  log::note(summary);
}

}  // namespace

void run_command(const RenderArguments& arguments) {
  const Path& output = arguments.job.output.path;
  std::error_code ignored;
  if (output.string().ends_with('/') ||
      (output != kStandardOutput && std::filesystem::is_directory(output, ignored))) {
    render_many(arguments);
  } else {
    render_one(arguments);
  }
}

}  // namespace halotone
