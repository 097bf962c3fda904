#pragma once

#include <opencv2/core.hpp>

#include <array>
#include <memory>
#include <optional>
#include <string>

namespace halotone {

/// What a picture file says of its colours. The first of these that it has counts.
struct ColorTags {
  /// The numbers of ITU-T H.273, as nclx and cICP hold them.
  struct Codes {
    int primaries = 1;
    int transfer = 13;

    [[nodiscard]] bool hdr() const;
  };

  std::optional<Codes> codes;
  std::string icc;
  double gamma = 0;                                     ///< PNG's: light to this power is what is stored.
  std::optional<std::array<double, 8>> chromaticities;  ///< With it, x and y of white, red, green and blue.

  bool gray = false;  ///< The three channels are equal, so a gray profile applies.
  bool inks = false;  ///< The pixels are CMYK, with 0 for no ink.
};

/// Converts a file's pixels to 8-bit sRGB, with Little CMS. HDR is tone-mapped as video is.
class ToSrgb {
 public:
  explicit ToSrgb(const ColorTags& tags);

  /// False if the pixels stay as they are: for no tags, sRGB, gamma 2.2, or a profile that cannot be used.
  [[nodiscard]] bool active() const { return profile_ || hdr_; }
  void warn_if_unusable(const std::string& name) const;

  /// From 8 or 16 bits. Alpha is kept.
  cv::Mat operator()(const cv::Mat& pixels);

 private:
  using Handle = std::shared_ptr<void>;

  Handle profile_;
  Handle transform_;
  int transform_depth_ = -1;
  std::optional<ColorTags::Codes> hdr_;
  bool unusable_ = false;
};

cv::Mat in_8_bits(const cv::Mat& pixels);

}  // namespace halotone
