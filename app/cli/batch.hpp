#pragma once

#include <vector>

#include "app/session/job.hpp"

namespace halotone {

/// Several sources, each with an output of its own name in one folder.
class Batch {
 public:
  /// `shared` has all but the source and the output. `format` is an ending, with or without its dot.
  Batch(const Job& shared, const std::vector<std::string>& sources, const Path& folder,
        const std::optional<std::string>& format);

  /// In the order given, and with no source twice. No two have the same output.
  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }

 private:
  std::vector<Job> jobs_;
};

}  // namespace halotone
