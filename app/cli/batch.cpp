#include "app/cli/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "app/media/numbered_name.hpp"
#include "app/media/standard_input.hpp"
#include "app/session/open_source.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

std::string ending_for(const std::string& format) {
  std::string ending = format.starts_with('.') ? format : "." + format;
  if (numbered_name(format)) ending = "-" + format;
  if (find_output_format("a" + ending) == nullptr || format.find('/') != std::string::npos) {
    throw UsageError(fmt::format("--format cannot be '{}'. It takes one of {}, or %04d.png for sequences.",
                                 excerpt(format), output_endings()));
  }
  return ending;
}

/// The source's own, where halotone writes that and it holds what the source has.
std::string own_ending(const Path& source) {
  const bool still = is_one_picture(source);
  const OutputFormat* format = find_output_format(source.filename());
  if (format == nullptr) return still || is_sequence(source) ? ".png" : ".mp4";
  if (still || is_sequence(source) || !(format->single || format->sequence))
    return source.extension().string();
  if (format->kind == OutputKind::WebP) return ".webp";
  return format->kind == OutputKind::Png ? ".apng" : ".mp4";
}

/// What goes before that ending. It is numbered only if a sequence is to stay one.
std::string stem_for(const Path& source, const std::string& ending) {
  if (source == kStandardInput) return "stdin";
  std::string stem = source.stem().string();
  const std::optional<NumberedName> pattern = numbered_name(stem);
  const Path numbered = "%d" + ending;
  const OutputFormat& format = output_format(numbered);
  if (pattern && !is_sequence(source) && format.sequence) {
    std::ranges::replace(stem, '%', '_');
  } else if (pattern && is_sequence(source) && (!format.sequence || numbered_name(ending))) {
    stem = pattern->before.substr(0, pattern->before.find_last_not_of("-_. ") + 1) + pattern->after;
  }
  return stem.empty() ? "frames" : stem;
}

}  // namespace

Batch::Batch(const Job& shared, const std::vector<std::string>& sources, const Path& folder,
             const std::optional<std::string>& format) {
  // Names are compared in one case, since the folder may be on a disk that does so.
  std::set<std::string> taken;
  std::set<Path> seen;
  std::vector<std::tuple<std::size_t, std::string, std::string>> clashes;
  for (const std::string& source : sources) {
    if (!seen.insert(Path(source).lexically_normal()).second) continue;
    note_source(source);
    const std::string ending = format ? ending_for(*format) : own_ending(source);
    const std::string stem = stem_for(source, ending);
    if (!taken.insert(lower_case(stem + ending)).second) clashes.emplace_back(jobs_.size(), stem, ending);
    Job& job = jobs_.emplace_back(shared);
    job.source = source;
    job.output.one_of_many = true;
    job.output.path = folder / (stem + ending);
    if (is_one_picture(source)) job.start = job.end = std::nullopt;
  }
  // Only now, so that no number takes a name that is another source's own.
  for (const auto& [place, stem, ending] : clashes) {
    std::string name;
    for (int number = 2; name.empty() || !taken.insert(lower_case(name)).second; ++number)
      name = fmt::format("{}-{}{}", stem, number, ending);
    jobs_[place].output.path = folder / name;
  }
}

}  // namespace halotone
