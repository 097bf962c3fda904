#include "app/media/read/pictures/still.hpp"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "app/base/mat.hpp"
#include "app/media/file_headers.hpp"
#include "app/media/read/pictures/apng_file.hpp"
#include "app/media/read/pictures/still_formats.hpp"

namespace halotone {
namespace {

enum class StillKind : std::uint8_t { Png, Jpeg, Tiff, WebP, Heif, Avif, Radiance, Libav, None };

/// Enough for any header that is read here, and padded with zeros.
std::string first_bytes_of(const Path& path) { return read_head(path, 1024); }

StillKind still_kind(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array kTiffMarks{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  constexpr std::array kStillBrands{"heic"sv, "heix"sv, "heim"sv, "heis"sv,
                                    "mif1"sv, "mif2"sv, "mif3"sv, "avif"sv};
  if (start.starts_with("\x89PNG\r\n\x1A\n")) return StillKind::Png;
  if (start.starts_with("\xFF\xD8\xFF")) return StillKind::Jpeg;
  if (std::ranges::count(kTiffMarks, start.substr(0, 4)) > 0) return StillKind::Tiff;
  if (start.starts_with("RIFF") && start.substr(8, 4) == "WEBP") return StillKind::WebP;
  if (start.starts_with("#?RADIANCE") || start.starts_with("#?RGBE")) return StillKind::Radiance;
  if (start.substr(4, 4) != "ftyp") return is_libav_still(start) ? StillKind::Libav : StillKind::None;
  const auto has_brand = [&](const char* brand) {
    return start.substr(0, static_cast<std::uint8_t>(start[3])).find(brand) != std::string_view::npos;
  };
  if (has_brand("avis") || std::ranges::count(kStillBrands, start.substr(8, 4)) == 0) return StillKind::None;
  return has_brand("avif") ? StillKind::Avif : StillKind::Heif;
}

/// All zero for any other format.
WebPBitstreamFeatures webp_features(std::string_view start) {
  WebPBitstreamFeatures features{};
  if (still_kind(start) == StillKind::WebP)
    WebPGetFeatures(reinterpret_cast<const std::uint8_t*>(start.data()), start.size(), &features);
  return features;
}

StoredPicture decode_still(const StillRequest& request) {
  require_readable(request.path);
  const std::string start = first_bytes_of(request.path);
  switch (still_kind(start)) {
    case StillKind::Png:
      if (is_lone_apng_frame(request.path))
        return {ApngFile(request).picture(0), png_color_tags(request.path)};
      return decode_png(request);
    case StillKind::Jpeg:
      return decode_jpeg(request);
    case StillKind::Tiff:
      return decode_tiff(request);
    case StillKind::WebP:
      return decode_webp(request);
    case StillKind::Heif:
      return decode_heif(request);
    case StillKind::Avif:
      return decode_avif(request);
    case StillKind::Radiance:
      return decode_radiance(request);
    case StillKind::Libav:
      return decode_with_libav(request, start);
    default:
      throw Error(request.name() + " is not an image in a known format. Save it as PNG.");
  }
}

/// For want of a profile, each ink takes its share of the light.
cv::Mat mixed_inks(const cv::Mat& inks) {
  std::vector<cv::Mat> left;
  cv::split(~in_8_bits(inks), left);
  cv::Mat colors;
  cv::merge(std::vector<cv::Mat>{left[2].mul(left[3], 1.0 / 255), left[1].mul(left[3], 1.0 / 255),
                                 left[0].mul(left[3], 1.0 / 255)},
            colors);
  return colors;
}

Image read_as_requested(const StillRequest& request) {
  StoredPicture stored = decode_still(request);
  cv::Mat& pixels = stored.pixels;
  if (pixels.channels() == 4 && !stored.color.inks && !(request.alpha && has_transparency(pixels)))
    cv::cvtColor(pixels, pixels, cv::COLOR_BGRA2BGR);
  if (stored.premultiplied && pixels.channels() == 4)
    cv::cvtColor(in_8_bits(pixels), pixels, cv::COLOR_mRGBA2RGBA);
  ToSrgb to_srgb(request.managed ? stored.color : ColorTags());
  to_srgb.warn_if_unusable(request.name());
  pixels = stored.color.inks && !to_srgb.active() ? mixed_inks(pixels) : to_srgb(pixels);
  pixels = turned_upright(pixels, stored.orientation);
  return to_image(pixels);
}

}  // namespace

void StillRequest::check_size(std::int64_t width, std::int64_t height) const {
  const auto side = [](std::int64_t length) {
    return static_cast<int>(std::clamp<std::int64_t>(length, 0, INT_MAX));
  };
  require_size_within_limits({side(width), side(height)}, name().c_str());
}

Error StillRequest::damaged(std::string_view cause) const {
  return Error{fmt::format("{} is damaged: {}. Copy or export it again.", name(), cause)};
}

Error StillRequest::unsupported(std::string_view cause) const {
  return Error{fmt::format("cannot decode {}: {}. Save it as an ordinary PNG or JPEG.", name(), cause)};
}

StillRequest::File StillRequest::open(std::string* bytes) const {
  File file(bytes != nullptr ? fmemopen(bytes->data(), bytes->size(), "rb") : std::fopen(path.c_str(), "rbe"),
            [](std::FILE* stream) { return std::fclose(stream); });
  if (!file) throw Error(fmt::format("cannot read {}: {}.", name(), std::strerror(errno)));
  return file;
}

bool has_transparency(const cv::Mat& pixels) {
  if (pixels.channels() != 4) return false;
  cv::Mat alpha;
  cv::extractChannel(pixels, alpha, 3);
  double least = 0;
  cv::minMaxIdx(alpha, &least);
  return least < (pixels.depth() == CV_8U ? UINT8_MAX : UINT16_MAX);
}

bool is_still(const Path& path) { return still_kind(first_bytes_of(path)) != StillKind::None; }

Image read_still(const Path& path, Alpha alpha) { return read_as_requested({path, alpha == Alpha::Keep}); }

Image read_photo(const Path& path) {
  return read_as_requested({.path = path, .alpha = true, .managed = true});
}

bool declares_alpha(const Path& path) {
  const std::string start = first_bytes_of(path);
  if (still_kind(start) == StillKind::Png) return png_declares_alpha(path);
  return webp_features(start).has_alpha != 0;
}

bool is_animated_webp(const Path& path) { return webp_features(first_bytes_of(path)).has_animation != 0; }

}  // namespace halotone
