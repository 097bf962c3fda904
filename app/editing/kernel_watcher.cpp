#include "app/editing/kernel_watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "app/base/log.hpp"
#include "app/editing/stage_input.hpp"
#include "app/files/kernel_files.hpp"
#include "app/files/resources.hpp"
#include "kernels/backends/cpu/unpack.hpp"
#include "kernels/chain/chain_text.hpp"
#include "kernels/chain/kernel_file.hpp"
#include "kernels/image/notation.hpp"
#include "kernels/palette/auto_palette.hpp"

namespace halotone {
namespace {

/// Values that were typed or saved deserve a word if they are lost. Those that an edit of the file drops do
/// not.
Stage with_kernel_if_it_fits(const Stage& stage, const std::shared_ptr<const UserKernel>& kernel) {
  try {
    if (!stage.kernel.settings.empty()) return with_kernel(stage, kernel, Misfit::Refuse);
  } catch (const UsageError& error) {
    log::warning(error.what());
  }
  return with_kernel(stage, kernel, Misfit::Drop);
}

}  // namespace

KernelWatcher::Stamp KernelWatcher::stamp_of(const std::string& path) {
  std::error_code missing;  // Which gives a stamp of its own.
  return {std::filesystem::last_write_time(path, missing), std::filesystem::file_size(path, missing)};
}

std::string KernelWatcher::settings_text() const {
  return fmt::format("{} {} {}", chain_text(session_.chain()), to_text(session_.plan_options().block),
                     to_text(session_.framed_size()));
}

void KernelWatcher::start(Watched& watched, int place) {
  watched.stamp = stamp_of(session_.chain()[place].kernel.path);
  watched.tried_with = settings_text();
  watched.busy = true;
  watched.job =
      std::async(std::launch::async, [chain = session_.chain(), place, block = session_.plan_options().block,
                                      build = build_, frame = session_.frame()->framed,
                                      gpu = session_.stats().gpu, earlier = watched.report]() mutable {
        const Image source = unpacked(std::exchange(frame, {}));  // The source gets its buffer back at once.
        const auto input = [&] {
          return stage_input(chain, place, converted(source.view(), Format::Bgr).view(), gpu);
        };
        return try_kernel(chain[place], block, build, input, earlier.get());
      });
}

void KernelWatcher::finish(Watched& watched, const std::string& path) {
  KernelReport report;
  try {
    report = watched.job.get();
  } catch (const std::exception& error) {
    report.problem = error.what();
  }
  watched.busy = false;
  if (watched.stamp != stamp_of(path)) return;  // It was caught half saved, or has been saved again.
  const bool is_wrong = report.finding && report.finding->kind != Finding::Kind::Limit;
  if (report.may_run() && !is_wrong) watched.right = report.built->kernel;
  if (report.may_run() || watched.right)
    watched.good = report.may_run() ? report.built->kernel : watched.right;
  // The window has a place of its own for this, so it goes to the terminal alone. A check with other settings
  // that finds the same again is no news.
  const bool again = watched.report && watched.report->finding && report.finding &&
                     watched.report->built->kernel == report.built->kernel;
  if (const std::string trouble = report.trouble(path); !trouble.empty() && !again)
    std::fputs((trouble + "\n").c_str(), stderr);
  watched.report = std::make_shared<KernelReport>(std::move(report));
  watched.refusal.clear();
  watched.refused_with.clear();
  ++watched.versions;
}

void KernelWatcher::adopt(Watched& watched, const std::string& path) {
  const auto is_behind = [&](const Stage& stage) {
    return stage.kernel.path == path && stage.kernel.loaded != watched.good;
  };
  if (!watched.good || std::ranges::none_of(session_.chain(), is_behind) ||
      watched.refused_with == settings_text())
    return;
  try {
    Choices choices = session_.choices();
    for (Stage& stage : choices.look) {
      if (is_behind(stage)) stage = with_kernel_if_it_fits(stage, watched.good);
    }
    session_.set_choices(std::move(choices), session_.plan_options());
    watched.refusal.clear();
  } catch (const UsageError& error) {
    watched.refusal = error.what();
    watched.refused_with = settings_text();
  }
}

void KernelWatcher::poll() {
  std::set<std::string> seen;
  for (int place = 0; place < std::ssize(session_.chain()); ++place) {
    const std::string path = session_.chain()[place].kernel.path;
    if (path.empty() || !seen.insert(path).second) continue;
    Watched& watched = files_[path];
    if (watched.leave == Leave::Unasked && is_allowed(session_.job(), path)) watched.leave = Leave::Given;
    if (watched.leave != Leave::Given) continue;
    if (watched.busy && watched.job.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      finish(watched, path);
    adopt(watched, path);
    if (watched.busy || session_.frame() == nullptr || lacks_auto_palette(session_.chain())) continue;
    // What was found may be so only for one k, one block or one size.
    const bool outdated = watched.report && watched.report->finding && watched.tried_with != settings_text();
    if (outdated || watched.stamp != stamp_of(path)) start(watched, place);
  }
}

Stage& add_kernel_stage(Chain& chain, const Path& file) {
  const FileResources resources;
  const std::string path = resources.kernel_path(file.string());
  const Declaration declaration = read_kernel_file(path);
  const std::string_view filter = declaration.rival != nullptr ? declaration.rival->filter : kCustomFilter;
  const auto found = std::ranges::find_if(
      chain, [&](const Stage& stage) { return stage.kernel.path == path && stage.filter->name == filter; });
  if (found == chain.end() && declaration.rival == nullptr && chain.size() == kMaxStages)
    throw UsageError(fmt::format("there is no room for {}: a chain holds at most {} stages.",
                                 declaration.name(), kMaxStages));
  Stage* stage = found != chain.end() ? &*found : nullptr;
  if (stage == nullptr) {
    stage = declaration.rival != nullptr ? &ensure_stage(chain, filter, resources)
                                         : &chain.emplace_back(make_stage(unloaded_effect(), resources));
  }
  stage->enabled = true;
  name_kernel_file(*stage, path);
  return *stage;
}

}  // namespace halotone
