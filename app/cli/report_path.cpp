#include <fmt/format.h>

#include <fstream>
#include <regex>

#include "app/base/inputs.hpp"
#include "app/cli/commands.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/write/formats.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

namespace fs = std::filesystem;

/// An empty file, or one that starts as --stats, --json or --csv starts one.
bool is_empty_or_report(const Path& path) {
  static const std::regex report(
      R"re(\{\s*"backend": "(cuda|cpu)",\s*"gpu":|\{\s*"gpu": (null|".*"),\s*"driver":|gpu,driver,)re");
  std::string start(256, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  return file.is_open() &&
         (start.empty() || std::regex_search(start, report, std::regex_constants::match_continuous));
}

bool is_output(const Path& path, const Path& output) {
  std::error_code failure;  // Whatever is wrong with either name is reported when that file is checked.
  const Path real = fs::weakly_canonical(fs::absolute(path), failure);
  const Path named = fs::weakly_canonical(fs::absolute(output, failure), failure);
  const std::optional<NumberedName> pattern = numbered_name(named);
  return !failure && (real == named || (pattern && real.parent_path() == named.parent_path() &&
                                        pattern->number_in(real.filename().string())));
}

}  // namespace

void require_report_path(const Path& path, const OutputOptions& output) {
  if (path == "/dev/stdout" && output.path == kStandardOutput)
    throw UsageError("the video goes to standard output, so no report can go there. Name a file.");
  require_not_input(path);
  std::error_code missing;
  if (path.empty() || path == "/dev/stdout" || fs::is_character_file(path, missing) ||
      fs::is_fifo(path, missing))
    return;
  if (is_output(path, output.path)) {
    throw UsageError(
        fmt::format("'{}' is the output, so no report can go there. Choose another name.", path.string()));
  }
  // A report from an earlier run is replaced, as a script that runs twice expects. Any other file stays.
  require_safe_output(path, output.overwrite || is_empty_or_report(path));
}

}  // namespace halotone
