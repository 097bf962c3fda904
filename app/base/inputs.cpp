#include "app/base/inputs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>

#include "kernels/base/error.hpp"

namespace halotone {
namespace {

/// The device, the inode and the time of birth, since a deleted file's inode is given to a new one.
using FileIdentity = std::array<std::uint64_t, 5>;

std::optional<FileIdentity> identity_of(const std::filesystem::path& path) {
  struct statx file{};
  if (statx(AT_FDCWD, path.c_str(), 0, STATX_TYPE | STATX_INO | STATX_BTIME, &file) != 0 ||
      !S_ISREG(file.stx_mode))
    return std::nullopt;
  return FileIdentity{file.stx_dev_major, file.stx_dev_minor, file.stx_ino,
                      static_cast<std::uint64_t>(file.stx_btime.tv_sec), file.stx_btime.tv_nsec};
}

struct NotedInputs {
  std::mutex mutex;
  std::set<FileIdentity> files;
};

thread_local int glances = 0;

NotedInputs& noted_inputs() {
  static NotedInputs inputs;
  return inputs;
}

}  // namespace

Glance::Glance() { ++glances; }
Glance::~Glance() { --glances; }

void note_input(const std::filesystem::path& path) {
  if (glances > 0) return;
  const std::optional<FileIdentity> file = identity_of(path);
  const std::scoped_lock lock(noted_inputs().mutex);
  if (file) noted_inputs().files.insert(*file);
}

void require_not_input(const std::filesystem::path& path) {
  const std::optional<FileIdentity> file = identity_of(path);
  const std::scoped_lock lock(noted_inputs().mutex);
  if (file && noted_inputs().files.contains(*file))
    throw Error(
        fmt::format("'{}' is an input, which is never overwritten. Choose another name.", path.string()));
}

}  // namespace halotone
