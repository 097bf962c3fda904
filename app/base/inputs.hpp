// The files that this run reads. Whatever opens one notes it here, and whatever writes asks here first.
#pragma once

#include <filesystem>

namespace halotone {

/// Keeps that file from being written for the rest of the run, under any of its names. A name that leads to
/// no ordinary file is passed over.
void note_input(const std::filesystem::path& path);

/// While one lives, this thread's files are not noted: it only glances at them, as for a preview.
class Glance {
 public:
  Glance();
  ~Glance();
  Glance(const Glance&) = delete;
  Glance& operator=(const Glance&) = delete;
};

/// Throws if writing there would harm a file that was noted.
void require_not_input(const std::filesystem::path& path);

}  // namespace halotone
