#include "app/session/render.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "app/base/in_order.hpp"
#include "app/base/log.hpp"
#include "app/cli/batch.hpp"
#include "app/cli/commands.hpp"
#include "app/editing/remote_control.hpp"
#include "app/media/read/video/decoders.hpp"
#include "app/media/read/video/spare_decoders.hpp"
#include "app/media/standard_input.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/base/text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/loader.hpp"
#include "kernels/image/memory.hpp"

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

/// Its progress starts with `label`, and shows while it `is_in_front`.
RunStats render_with_progress(const Job& job, const std::optional<Gpu>& gpu, const std::string& label = "",
                              const std::function<bool()>& is_in_front = nullptr) {
  ProgressBar bar(label);
  return render(
      job, gpu,
      [&](const Progress& progress) {
        if (!is_in_front || is_in_front()) bar.show(progress);
        return !stop_requested();
      },
      attend);
}

void report(const Job& job, const RunStats& stats, const std::string& label = "") {
  const Path& path = job.output.path;
  const int frames = path.empty() ? stats.frames : stats.frames_written;
  const std::string place = path == kStandardOutput ? "standard output" : "'" + path.string() + "'";
  log::note(
      fmt::format("{}rendered {} frame{} of '{}' on {}{}.", label, frames, frames == 1 ? "" : "s", job.source,
                  stats.gpu ? stats.gpu->name : "the CPU",
                  path.empty() ? "" : fmt::format(" into {} ({})", place, size_text(stats.bytes_written))));
}

/// A few photos are done on the CPU before CUDA has started. Whoever asks about kernels gets them.
GpuSearch gpu_for(const RenderArguments& arguments, const Job& job) {
  constexpr std::uintmax_t kMostBytes = 4 << 20;
  constexpr std::size_t kMostPhotos = 4;
  const JobArguments& given = arguments.job;
  const Chain chain = job.choices.chain();
  bool is_small = given.backend == "auto" && given.stats.empty() && given.virtual_camera.empty() &&
                  job.plan.block.automatic() && chain == without_tuning(chain) &&
                  std::ranges::none_of(chain, wants_kernel) && arguments.sources.size() <= kMostPhotos;
  std::uintmax_t bytes = 0;
  for (const std::string& source : arguments.sources)
    is_small =
        is_small && is_one_picture(source) && (bytes += std::filesystem::file_size(source)) <= kMostBytes;
  return choose_gpu(is_small ? "cpu" : given.backend);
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
  const GpuSearch search = gpu_for(arguments, job);
  load_kernels(job, search.gpu);
  catch_stop_signals();
  const RunStats stats = render_with_progress(job, search.gpu);
  report(job, stats);
  if (!one.stats.empty()) write_atomically(one.stats, stats_json(stats));
}

/// A photo keeps one core busy, and a clip one of a card's decoders or several cores.
std::size_t files_at_once(const std::vector<Job>& jobs, const std::optional<Gpu>& gpu) {
  constexpr std::size_t kBytesAFile = std::size_t{2} << 30;
  const auto needs_turn = [](const Job& job) {
    return is_endless(job.source) || job.source == kStandardInput || runs_kernel(job.choices.look);
  };
  if (std::ranges::any_of(jobs, needs_turn)) return 1;
  const bool photos = std::ranges::all_of(jobs, is_one_picture, &Job::source);
  std::size_t width =
      photos ? core_count() : std::min(core_count() / 2, gpu ? nvdec_count() : core_count() / 4);
  width = std::min<std::size_t>(width, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / kBytesAFile);
  if (gpu) width = std::min(width, free_gpu_memory() / (photos ? kBytesAFile / 4 : kBytesAFile));
  return std::max<std::size_t>(width, 1);
}

/// Whatever goes wrong costs only that file. They are reported in order.
void render_items(const std::vector<Job>& jobs, BatchStats& stats) {
  const std::optional<Gpu> gpu = stats.whole.gpu;
  const auto label = [&](std::size_t place) { return fmt::format("{}/{}: ", place + 1, jobs.size()); };
  using Result = std::variant<RunStats, std::string>;
  std::atomic<std::size_t> reported = 0;
  InOrder<Result> running([&](const Result& result) {
    const Job& job = jobs[reported];
    if (const auto* error = std::get_if<std::string>(&result)) {
      const std::string name = "'" + job.source + "'";
      log::error(label(reported) + (error->find(name) == std::string::npos ? name + ": " : "") + *error);
      stats.files.push_back({.source = job.source, .output = job.output.path.string(), .error = *error});
    } else {
      report(job, std::get<RunStats>(result), label(reported));
      stats.add(job.source, job.output.path.string(), std::get<RunStats>(result));
    }
    ++reported;
  });
  const std::size_t width = files_at_once(jobs, gpu);
  for (std::size_t place = 0; place < jobs.size() && !stop_requested(); ++place) {
    const auto work = [&, place]() -> Result {
      try {
        if (is_endless(jobs[place].source) && jobs[place].frames == 0) return "it never ends. Add --frames.";
        return render_with_progress(jobs[place], gpu, label(place), [&] { return reported == place; });
      } catch (const std::bad_alloc&) {
        return "out of memory. Try a smaller --size.";
      } catch (const std::exception& failure) {
        return failure.what();
      }
    };
    running.start(work, width);
  }
  running.finish();
}

void render_many(const RenderArguments& arguments) {
  JobArguments shared = arguments.job;
  const Path folder = std::exchange(shared.output.path, {});
  const std::string report_path = std::exchange(shared.stats, {});
  if (!shared.virtual_camera.empty()) throw UsageError("--virtual-camera takes one SOURCE, and no folder.");
  Job model = make_job(shared, false);
  BatchStats stats{.whole = {.gpu = gpu_for(arguments, model).gpu}};
  load_kernels(model, stats.whole.gpu);
  model.source_options.spares = std::make_shared<SpareDecoders>();
  const Batch batch(model, arguments.sources, folder, arguments.format);
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) cannot_write(folder, failure.value());
  std::set<std::string> notes;
  for (const Job& job : batch.jobs()) {
    require_report_path(report_path, job.output);
    for (const std::string& note : idle_option_notes(job)) notes.insert(note);
  }
  std::ranges::for_each(notes, log::note);

  catch_stop_signals();
  const std::size_t count = batch.jobs().size();
  render_items(batch.jobs(), stats);
  if (!report_path.empty()) write_atomically(report_path, stats_json(stats));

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
