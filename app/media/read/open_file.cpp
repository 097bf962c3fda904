#include <fmt/format.h>

#include "app/media/file_headers.hpp"
#include "app/media/numbered_name.hpp"
#include "app/media/read/picture_streams.hpp"
#include "app/media/read/pictures/still.hpp"
#include "app/media/source_kinds.hpp"
#include "kernels/base/error.hpp"

namespace halotone {
namespace {

bool is_clip(const Path& path) { return !is_still(path) || is_motion_jpeg(path); }

bool is_animation(const Path& path) { return apng_plays(path) || is_animated_webp(path); }

}  // namespace

bool is_one_picture(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && !is_clip(path) && !is_animation(path);
}

std::unique_ptr<Source> open_file(const Path& path, const SourceOptions& options) {
  const bool sequence = is_sequence(path);
  if (!sequence && (is_clip(path) || (options.decoder == Decoder::OpenCv && apng_plays(path))))
    return open_clip(path, options);
  const bool animation = !sequence && is_animation(path);
  if (options.decoder == Decoder::Nvdec || (options.decoder == Decoder::OpenCv && (sequence || animation))) {
    throw Error(fmt::format("{} cannot read '{}': it is {}. Use --decoder auto.",
                            options.decoder == Decoder::Nvdec ? "NVDEC" : "OpenCV", path.string(),
                            sequence || animation ? "a series of pictures" : "a still"));
  }
  if (sequence) return open_sequence(path, options);
  return animation ? open_animation(path) : open_still(path, options);
}

}  // namespace halotone
