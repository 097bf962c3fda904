#include "app/ui/panels/exporter.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "app/base/log.hpp"

namespace halotone::ui {

void Exporter::abandon() {
  for (cancel(); busy(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) poll();
}

void Exporter::start(const Job& job) {
  path_ = job.output.path;
  folder_ = path_.parent_path();
  written_.clear();
  progress_ = {};
  worker_.start([this, job](const Monitor& report) { result_ = render(job, gpu_, report); });
}

void Exporter::poll() {
  progress_ = worker_.news().value_or(progress_);
  try {
    if (!worker_.collect()) return;
    written_ = size_text(result_.bytes_written);
    if (result_.frames_written != 1)
      written_ = fmt::format("{} frames, {}", result_.frames_written, written_);
    log::note(fmt::format("exported '{}' ({}).", path_.string(), written_));
  } catch (const std::exception& error) {
    path_.clear();
    log::warning(error.what());
  }
}

}  // namespace halotone::ui
