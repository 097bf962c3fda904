#include "app/media/source.hpp"

#include "kernels/base/error.hpp"

namespace halotone {

std::optional<Frame> Source::peek(double time, double /*slack*/) {
  constexpr int kMostTries = 10;
  seek(time);
  SourceFrame frame;
  for (int tries = 0; tries < kMostTries; ++tries) {
    if (read(frame) == Read::Picture) return frame.picture;
  }
  return std::nullopt;
}

void Source::rename(const std::string& name, const std::string& label) {
  info_.name = name;
  info_.label = label;
}

SourceInfo file_info(const Path& path, Size size) {
  return {.name = std::filesystem::absolute(path).string(), .label = path.filename().string(), .size = size};
}

TimeRange range_between(const SourceInfo& info, std::optional<double> start, std::optional<double> end) {
  if (!start && !end) return {};
  if (info.endless || info.still)
    throw UsageError("--start and --end need a video file. For another source, use --frames.");
  const TimeRange range{start.value_or(0), end.value_or(kNever)};
  if (range.end <= range.start + kTimeSlack)
    throw UsageError("no frame lies between --start and --end. Put the end after the start.");
  return range;
}

}  // namespace halotone
