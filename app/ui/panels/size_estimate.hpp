#pragma once

#include "app/base/worker.hpp"
#include "app/session/render.hpp"

namespace halotone::ui {

/// How large an export would be. A part of it is rendered in the background, once the job has stopped
/// changing.
class SizeEstimate {
 public:
  explicit SizeEstimate(std::optional<Gpu> gpu) : gpu_(std::move(gpu)) {}

  /// Ask it often. Nothing until it is known, and zero if the job fails.
  std::optional<std::int64_t> bytes(Job job, TimeRange range);

 private:
  std::optional<Gpu> gpu_;
  std::string command_;
  double changed_at_ = 0;
  bool started_ = false;
  std::optional<std::int64_t> bytes_;
  Worker<std::optional<std::int64_t>> worker_;
};

}  // namespace halotone::ui
