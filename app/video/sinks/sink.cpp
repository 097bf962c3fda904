#include "app/video/sinks/sink.hpp"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <map>

#include "app/video/sinks/sink_kinds.hpp"
#include "kernels/error.hpp"
#include "kernels/mat.hpp"
#include "kernels/text.hpp"
#include "kernels/yuv.hpp"

namespace halotone {
namespace {

void fit_plane(ImageView from, ImageView to, const cv::Rect& place, const cv::Scalar& bars) {
  as_mat(to).setTo(bars);
  cv::resize(as_mat(from), as_mat(to)(place), place.size(), 0, 0, cv::INTER_NEAREST);
}

}  // namespace

std::string NumberedName::with(int number) const {
  return fmt::format("{}{:0{}}{}", before, number, std::max<std::size_t>(digits, 1), after);
}

bool NumberedName::matches(std::string_view name) const {
  if (name.size() <= before.size() + after.size()) return false;
  const auto number =
      parse_number<int>(name.substr(before.size(), name.size() - before.size() - after.size()));
  return number && *number > 0 && with(*number) == name;
}

std::optional<NumberedName> numbered_name(const Path& path) {
  constexpr std::size_t kMostDigits = 20;
  const std::string name = path.filename().string();
  for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789", at + 1);
    if (end == std::string::npos || name[end] != 'd') continue;
    const std::size_t digits =
        parse_number<std::size_t>(std::string_view(name).substr(at + 1, end - at - 1)).value_or(0);
    return NumberedName{name.substr(0, at), std::min(digits, kMostDigits), name.substr(end + 1)};
  }
  return std::nullopt;
}

OutputKind output_kind(const Path& path) {
  using enum OutputKind;
  static const std::map<std::string, OutputKind> kKinds{
      {".mp4", Mp4}, {".mkv", Matroska}, {".webm", WebM}, {".gif", Gif}, {".png", Png}};
  const auto found = kKinds.find(extension_of(path));
  if (found == kKinds.end()) {
    throw UsageError(fmt::format("cannot tell a format from '{}'. End the name in one of {}.", path.string(),
                                 join(kKinds, ", ", [](const auto& kind) { return kind.first; })));
  }
  return found->second == Png && numbered_name(path) ? PngSequence : found->second;
}

std::unique_ptr<Sink> open_file_sink(const OutputOptions& options, const Path& input) {
  const OutputKind kind = output_kind(options.path);
  const bool is_png = kind == OutputKind::Png || kind == OutputKind::PngSequence;
  if (options.microphone && (is_png || kind == OutputKind::Gif))
    throw UsageError("GIF and PNG hold no sound. Leave the microphone off, or use .mp4.");
  if (options.encoder != "auto" && kind != OutputKind::Mp4 && kind != OutputKind::Matroska) {
    throw UsageError("--encoder chooses an H.264 encoder, so it needs .mp4 or .mkv.");
  }
  return is_png ? open_png_sink(options, input) : open_movie_sink(options, input);
}

ImageView Letterbox::fit(const Frame& frame, Size size) {
  const ImageView from = frame.view();
  if (from.size() == size) return from;
  image_.reshape({size, from.format});
  const Size inner = fit_inside(from.size(), size);
  const cv::Rect place((size.width - inner.width) / 2, (size.height - inner.height) / 2, inner.width,
                       inner.height);
  if (from.format == Format::Yuv420) {
    const cv::Rect half(place.x / 2, place.y / 2, std::max(1, place.width / 2),
                        std::max(1, place.height / 2));
    fit_plane(yuv_plane(from, 0), yuv_plane(image_.view(), 0), {half.tl() * 2, half.size() * 2}, bt709_y({}));
    for (const int plane : {1, 2})
      fit_plane(yuv_plane(from, plane), yuv_plane(image_.view(), plane), half, bt709_u({}));
  } else {
    const Rgb bars = channels_of(
        frame.palette.empty() ? 0
                              : std::ranges::min(frame.palette, {}, [](Color color) { return luma(color); }));
    fit_plane(from, image_.view(), place, cv::Scalar(bars.b, bars.g, bars.r, 255));
  }
  return image_.view();
}

}  // namespace halotone
