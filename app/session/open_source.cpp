#include "app/session/open_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/base/inputs.hpp"
#include "app/devices/camera.hpp"
#include "app/devices/cameras.hpp"
#include "app/files/palette_file.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/read/picture_streams.hpp"
#include "app/media/read/samples.hpp"
#include "app/media/standard_input.hpp"
#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

constexpr std::int64_t kMostSpooledBytes = 1 << 30;

/// Empty if the name is not a camera's.
std::string camera_device(const std::string& name) {
  if (parse_number<unsigned>(name)) return "/dev/video" + name;
  return name.starts_with("/dev/video") || name.starts_with("/dev/v4l/") ? name : "";
}

/// A picture or an animation is read to its end, and opened as a file is. Video is played as it comes.
std::unique_ptr<Source> open_standard_input(const SourceOptions& options) {
  if (!pipes_a_picture()) return open_clip(kStandardInput, options);
  const std::string copy = spool_standard_input(kMostSpooledBytes, kNever);
  try {
    std::unique_ptr<Source> source = open_file(copy, options);
    source->rename(std::string(kStandardInput), kStandardInputLabel);
    return source;
  } catch (const Error& error) {
    std::string message = error.what();
    if (const std::size_t place = message.find("'" + copy + "'"); place != std::string::npos)
      message.replace(place, copy.size() + 2, "standard input");
    throw Error(message);
  }
}

}  // namespace

void require_source(const std::string& name) {
  if (const std::string device = camera_device(name); !device.empty()) {
    query_camera(device);
  } else if (name != kDemoSource && name != kStandardInput && !is_sequence(name)) {
    require_readable(name);
  }
}

void note_source(const std::string& name) {
  note_input(name == kStandardInput ? "/dev/stdin" : name);
  if (is_sequence(name)) std::ranges::for_each(std::views::values(sequence_files(name)), note_input);
}

bool is_endless(const std::string& name) { return name == kDemoSource || !camera_device(name).empty(); }

std::unique_ptr<Source> open_source(const std::string& name, const SourceOptions& options) {
  if (const std::string device = camera_device(name); !device.empty()) return open_camera(device, options);
  if (!options.camera_mode.empty())
    throw UsageError("--camera-mode needs a camera. For another source, use --size.");
  if (name == kDemoSource) return open_demo(options);
  if (name == kStandardInput) return open_standard_input(options);
  require_source(name);
  try {
    return open_file(name, options);
  } catch (const Error&) {
    if (!is_named_like_a_palette(name)) throw;
    throw Error(fmt::format("'{}' has no video. If it is a palette, name it after --palette.", name));
  }
}

PictureSeries pictures_of(Source& source, const FramingOptions& framing, TimeRange range) {
  constexpr double kLongestWait = 10;  // Seconds. A pipe may never end.
  const SourceInfo& info = source.info();
  const auto open_again = [name = info.name] {
    return open_clip(name, {.decoder = Decoder::Software, .threads = 1});
  };
  if (info.name != kStandardInput || info.seekable || info.still)
    return sample_pictures(source, framing_for(framing, info.size), range, open_again);
  // A pipe goes only forward, so the pictures come from a copy of it, or of as much as comes in time.
  const std::shared_ptr<Source> copy = open_clip(spool_standard_input(kMostSpooledBytes, kLongestWait), {});
  const PictureSeries pictures = sample_pictures(*copy, framing_for(framing, info.size), range);
  return {pictures.count, [copy, pictures](int place) { return pictures.fetch(place); }};
}

}  // namespace halotone
