#include "app/media/write/output_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "app/base/log.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

OutputFile::OutputFile(const OutputOptions& options)
    : name_(options.path), overwrite_(options.overwrite), live_(options.live) {
  require_safe_output(name_, overwrite_);
}

OutputFile::~OutputFile() {
  try {
    if (live_) recover();
  } catch (const std::exception& error) {
    log::error(error.what());
  }
  std::error_code ignored;
  if (file_.empty() || !std::filesystem::exists(file_, ignored)) return;
  if (!live_ || std::filesystem::file_size(file_, ignored) == 0) {
    std::filesystem::remove(file_, ignored);
  } else {
    log::warning(fmt::format("what was recorded is kept in '{}'.", file_.string()));
  }
}

/// Only a new file will do, so that of two programs that want one name, neither writes into the other's.
FileDescriptor OutputFile::create() {
  file_.clear();
  const auto fresh_name = [&] { return partial_path(name_) += live_ ? name_.extension() : Path(); };
  for (Path path = live_ ? name_ : fresh_name();; path = fresh_name()) {
    FileDescriptor made(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    if (made.get() >= 0) {
      file_ = path;
      return made;
    }
    if (errno != EEXIST) cannot_write(name_, errno);
  }
}

const Path& OutputFile::begin() {
  held_.emplace(create());
  return file_;
}

void OutputFile::recover() {
  namespace fs = std::filesystem;
  if (!held_) return;
  const FileDescriptor contents = std::move(*held_);
  held_.reset();
  std::error_code failure;
  if (fs::equivalent(contents.path(), file_, failure)) return;
  const Path present = fs::read_symlink(contents.path(), failure);
  const std::string fate = fmt::format(
      "'{}' was {} while it was being written", file_.string(),
      fs::equivalent(present, contents.path(), failure) ? "moved to '" + present.string() + "'" : "deleted");
  try {
    fs::create_directories(name_.parent_path(), failure);
    const FileDescriptor copy = create();
    if (!fs::copy_file(contents.path(), copy.path(), fs::copy_options::overwrite_existing, failure))
      cannot_write(name_, failure.value());
  } catch (const Error& error) {
    file_.clear();
    throw Error(fmt::format("{}, and no whole copy could be made: {}", fate, error.what()));
  }
  log::warning(fate + ", so it was written again.");
}

std::int64_t OutputFile::finish() {
  recover();
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file_));
  if (file_ != name_) publish(file_, name_, overwrite_);
  file_.clear();
  return size;
}

}  // namespace halotone
