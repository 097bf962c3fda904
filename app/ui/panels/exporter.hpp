#pragma once

#include "app/base/worker.hpp"
#include "app/session/render.hpp"
#include "app/ui/window/lost_display.hpp"

namespace halotone::ui {

/// Renders one job at a time in the background.
class Exporter {
 public:
  explicit Exporter(std::optional<Gpu> gpu) : gpu_(std::move(gpu)) {}

  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;

  /// Stops a job that is still running, and says so.
  ~Exporter() { abandon(); }

  void start(const Job& job);

  /// No file is left.
  void cancel() { worker_.cancel(); }

  /// Takes the latest progress, and tells the user when the job has ended.
  void poll();

  [[nodiscard]] bool busy() const { return worker_.busy(); }
  [[nodiscard]] const Progress& progress() const { return progress_; }

  /// What is being written, or was last. Empty if that failed.
  [[nodiscard]] const Path& path() const { return path_; }

  /// Where the last export went. Empty before the first.
  [[nodiscard]] const Path& folder() const { return folder_; }

  /// "48 frames, 1.2 MB", once it is whole.
  [[nodiscard]] const std::string& written() const { return written_; }

 private:
  void abandon();

  std::optional<Gpu> gpu_;
  Path path_;
  Path folder_;
  std::string written_;
  Progress progress_;
  RunStats result_;  // The worker's, until it has ended.
  Worker<Progress> worker_;
  OnLostDisplay on_lost_display_{[this] { abandon(); }};
};

}  // namespace halotone::ui
