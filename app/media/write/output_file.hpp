#pragma once

#include <optional>

#include "app/base/file_descriptor.hpp"
#include "app/media/write/output_options.hpp"

namespace halotone {

/// The file that an output is written to, on its way to having the output's name. Close it before this goes.
class OutputFile {
 public:
  /// Throws at once if the output would harm a file that should stay.
  explicit OutputFile(const OutputOptions& options);

  /// An unfinished file is removed, unless it is a take with something in it.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Makes the file to write, empty. A take goes under its own name from the start, unless that would destroy
  /// an earlier one.
  const Path& begin();
  [[nodiscard]] const Path& path() const { return file_; }

  /// For a file that is written and closed. If it was deleted, moved or replaced meanwhile, this writes it
  /// again, so that `path` holds it. Throws if that cannot be done.
  void recover();

  /// Recovers it, moves it into place, and returns its size.
  std::int64_t finish();

 private:
  FileDescriptor create();

  Path name_;
  bool overwrite_;
  bool live_;
  Path file_;
  std::optional<FileDescriptor> held_;  // Keeps the contents within reach, whatever becomes of their name.
};

}  // namespace halotone
