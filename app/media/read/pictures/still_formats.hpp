#pragma once

// What the readers of each picture format share.

#include <opencv2/core.hpp>

#include <cstdio>
#include <memory>
#include <string>

#include "app/base/files.hpp"
#include "app/media/color_profile.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

/// A file to decode, and what is wanted of it.
struct StillRequest {
  Path path;
  bool alpha = false;    ///< Without this, a decoder may leave it out.
  bool managed = false;  ///< Its colours will be converted to sRGB.

  /// In quotes, for a message.
  [[nodiscard]] std::string name() const { return "'" + path.string() + "'"; }

  /// Throws if it is past the limits.
  void check_size(std::int64_t width, std::int64_t height) const;

  /// For a file that breaks its format's rules, and for one that a library cannot read though it may not.
  [[nodiscard]] Error damaged(std::string_view cause) const;
  [[nodiscard]] Error unsupported(std::string_view cause) const;

  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  /// The file, or else those bytes as one.
  [[nodiscard]] File open(std::string* bytes = nullptr) const;
};

struct StoredPicture {
  cv::Mat pixels;  ///< BGR or BGRA, or inks if `color` says so. Of 8 or 16 bits.
  ColorTags color;
  int orientation = 1;  ///< As EXIF counts.
  bool premultiplied = false;
};

StoredPicture decode_png(const StillRequest& request, std::string* bytes = nullptr);
StoredPicture decode_jpeg(const StillRequest& request);
StoredPicture decode_tiff(const StillRequest& request);
StoredPicture decode_webp(const StillRequest& request);
StoredPicture decode_heif(const StillRequest& request);

StoredPicture decode_avif(const StillRequest& request);
StoredPicture decode_radiance(const StillRequest& request);

/// BMP, Netpbm, TGA and the other rare formats. `start` is the file's first 1,024 bytes.
bool is_libav_still(std::string_view start);
StoredPicture decode_with_libav(const StillRequest& request, std::string_view start);

bool png_declares_alpha(const Path& path);
ColorTags png_color_tags(const Path& path);

/// Linear light in 32-bit floats, through sRGB's curve to 16 bits. What is brighter than 1 is white.
cv::Mat coded_light(const cv::Mat& light, bool premultiplied);

/// Whether the pixels are BGRA, with some alpha below the most.
bool has_transparency(const cv::Mat& pixels);

/// The orientation that an EXIF block gives, or 1.
int exif_orientation(std::string_view exif);
cv::Mat turned_upright(const cv::Mat& pixels, int orientation);

}  // namespace halotone
