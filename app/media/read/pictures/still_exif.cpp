#include <opencv2/core.hpp>

#include "app/media/read/pictures/still_formats.hpp"

namespace halotone {

/// An EXIF block is a TIFF file: a byte order, and the place of a count of 12-byte entries.
int exif_orientation(std::string_view exif) {
  constexpr std::size_t kOrientationTag = 274;
  if (exif.starts_with("Exif") && exif.size() >= 6) exif.remove_prefix(6);
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i)
      value = value << 8 | static_cast<std::uint8_t>(exif[at + (exif[0] == 'M' ? i : bytes - 1 - i)]);
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t entry = 0; entry < number(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + 12 * entry;
    if (number(at, 2) == kOrientationTag) return static_cast<int>(number(at + 8, 2));
  }
  return 1;
}

cv::Mat turned_upright(const cv::Mat& pixels, int orientation) {
  if (orientation < 2 || orientation > 8) return pixels;
  const bool transposed = orientation >= 5;
  const int flips = (orientation - 1) % 4;  // None, across, both, down.
  cv::Mat turned;
  if (transposed) cv::transpose(pixels, turned);
  if (flips > 0) cv::flip(transposed ? turned : pixels, turned, flips == 2 ? -1 : int{flips == 1});
  return turned;
}

}  // namespace halotone
