#include <fmt/format.h>
#include <sys/file.h>

#include "app/base/file_descriptor.hpp"
#include "app/base/folders.hpp"
#include "app/base/log.hpp"
#include "app/cli/commands.hpp"
#include "app/devices/cameras.hpp"
#include "app/files/resources.hpp"
#include "app/files/settings.hpp"
#include "app/media/standard_input.hpp"
#include "app/session/open_source.hpp"
#include "app/ui/viewer.hpp"
#include "app/ui/window/lost_display.hpp"
#include "app/ui/window/window.hpp"
#include "kernels/base/error.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/custom/loader.hpp"

namespace halotone {
namespace {

/// Saved things may have gone since. That costs a warning, never the start.
template <class Work>
void try_to_restore(const char* what, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    log::warning(fmt::format("the last {} cannot be used: {}", what, error.what()));
  }
}

std::unique_ptr<Source> open_default_source(SourceOptions& options) {
  std::string why = "no camera was found.";
  for (const CameraInfo& camera : list_cameras()) {
    try {
      std::unique_ptr<Source> source = open_source(camera.device.string(), options);
      log::note(fmt::format("showing the first camera, {} ({}).", camera.name, camera.device.string()));
      return source;
    } catch (const Error& error) {
      if (!options.camera_mode.empty()) throw;
      why = error.what();
    }
  }
  log::note(why + " Showing the demo.");
  options.camera_mode.clear();
  return open_source(std::string(kDemoSource), options);
}

/// Saved variants and block shapes may have been chosen for another card or source.
void drop_stale_tuning(Job& job, Size source, const std::optional<Gpu>& gpu) {
  if (!gpu || lacks_auto_palette(job.choices.look)) return;
  try {
    make_plan(job.choices.chain(), {source, Format::Bgr}, job.plan, gpu->limits);
  } catch (const UsageError&) {
    job.choices.look = without_tuning(job.choices.look);
    job.plan.block = {};
  }
}

Settings restore(Job& job) {
  Settings settings;
  try_to_restore("settings", [&] { settings = load_settings(); });
  job.fade = settings.fade;
  job.plan = settings.plan;
  job.plan.scale = 1;  // Until the source's size is known.
  if (!settings.chain.empty()) try_to_restore("chain", [&] { job.choices = restore_choices(settings); });
  return settings;
}

void restore_framing(Job& job, const Settings& settings, const SourceInfo& source) {
  try_to_restore("size", [&] {
    const bool same_source = source.name == settings.source || settings.source.empty();
    const FramingOptions framing{.size = settings.size, .crop = same_source ? settings.crop : Crop()};
    const Size size = framing_for(framing, source.size).size;
    job.framing = framing;
    require_size_within_limits({size.width * settings.plan.scale, size.height * settings.plan.scale},
                               "the scaled picture");
    job.plan.scale = settings.plan.scale;
  });
}

/// Null if there is none to be had.
std::unique_ptr<Source> open_last_source(const Settings& settings, SourceOptions& options) {
  std::unique_ptr<Source> source;
  if (settings.source.empty()) return source;
  try_to_restore("source", [&] {
    source = open_source(settings.source,
                         {.camera_mode = settings.camera_mode, .up_to_1080p = true, .gpu = options.gpu});
    options.camera_mode = settings.camera_mode;
  });
  return source;
}

/// The recent ones, and the chain's if they are files. Loose colours are a look's, unless --palette gave
/// them.
RecentPalettes own_palettes(const Chain& chain, bool given) {
  RecentPalettes palettes = RecentPalettes::load();
  for (const Stage& stage : chain) {
    const NamedPalette* palette = stage.palette();
    if (palette != nullptr && (given || !palette->name.empty())) palettes.add(*palette);
  }
  return palettes;
}

/// A source that nobody chose is not remembered, so that a camera plugged in later is found.
void remember(const Job& last, const std::string& unchosen_source, const Settings& at_start,
              Settings& settings, const RecentPalettes& palettes) {
  const bool unchosen = last.source == unchosen_source && last.source_options.camera_mode.empty();
  settings.source = unchosen || last.source == kStandardInput ? "" : last.source;
  settings.camera_mode = last.source_options.camera_mode;
  settings.fade = last.fade;
  settings.plan = last.plan;
  settings.size = last.framing.size;
  settings.crop = last.framing.crop;
  remember_choices(settings, last.choices);
  try {
    std::filesystem::create_directories(config_folder());
    // Viewers that quit together take turns.
    const FileDescriptor folder = FileDescriptor::for_reading(config_folder());
    flock(folder.get(), LOCK_EX);
    save_changes(at_start, settings);
    palettes.save();
  } catch (const std::exception& error) {
    log::warning(fmt::format("the settings were not saved: {}", error.what()));
  }
}

}  // namespace

void run_command(const ViewArguments& arguments) {
  Job job = make_job(arguments.job, true);
  if (arguments.job.source) require_source(job.source);
  Settings settings = arguments.restore ? restore(job) : Settings();
  if (!arguments.restore && job.frames == 0)
    try_to_restore("settings", [&] { settings.habits = load_settings().habits; });
  // What an option sets counts as a change, and what restoring had to leave out does not.
  remember_choices(settings,
                   arguments.restore ? job.choices : Choices{parse_chain(kViewerChain, Resources())});
  const Settings at_start = settings;
  Window window(settings.window);
  Display display = open_display(arguments.job.backend, arguments.route);
  // Otherwise the window loads them while the picture plays, and asks first where it must.
  if (job.frames > 0 || !job.output.path.empty() || !job.virtual_camera.empty())
    load_kernels(job, display.gpu());
  job.source_options.gpu = display.gpu();
  job.source_options.up_to_1080p = true;
  std::unique_ptr<Source> source = arguments.job.source ? open_source(job.source, job.source_options)
                                                        : open_last_source(settings, job.source_options);
  const bool fell_back = !source;
  if (fell_back) source = open_default_source(job.source_options);
  const std::string first_source = source->info().name;
  if (arguments.restore) {
    restore_framing(job, settings, source->info());
    drop_stale_tuning(job, source->info().size, display.gpu());
  } else {
    settings.output.options = job.output;
  }

  RecentPalettes palettes = own_palettes(job.choices.look, arguments.job.palette.has_value());

  catch_stop_signals();
  Session session(job, std::move(source), make_backend(display.gpu()),
                  {.screen = [&](Layout layout) { return display.targets(layout); }, .wake = Window::wake});
  bool outputs_whole = true;
  const auto wind_up = [&] {
    outputs_whole = session.outputs().finish();
    session.outputs().count_written(session.stats());
    if (!arguments.job.stats.empty()) write_atomically(arguments.job.stats, stats_json(session.stats()));
    // A run that ends by itself is a script's, and leaves the user's settings alone.
    if (job.frames == 0) remember(session.job(), fell_back ? first_source : "", at_start, settings, palettes);
  };
  const OnLostDisplay rescue(wind_up);
  try {
    run_viewer(window, display, session, settings, palettes, stop_requested);
  } catch (const Error&) {
    // After a fault the GPU is of no more use to this process, but the take and the settings need none.
    if (runs_kernel(session.chain()))
      log::warning("your kernel was running. If it is to blame, look at its pointers and plain arrays.");
    wind_up();
    throw;
  }
  wind_up();
  if (!outputs_whole && !(job.output.path.empty() && job.virtual_camera.empty()))
    throw Error("an output ended early.");
}

}  // namespace halotone
