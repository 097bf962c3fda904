#pragma once

#include <webp/demux.h>

#include <vector>

#include "app/media/read/pictures/still_formats.hpp"

namespace halotone {

/// A WebP in memory, still or animated, whose pictures are decoded in order.
class WebpFile {
 public:
  struct FrameFacts {
    int milliseconds = 0;
    bool may_leave_holes = false;  ///< It, or clearing it away, may leave pixels of the canvas transparent.
  };

  explicit WebpFile(StillRequest request);

  [[nodiscard]] const std::vector<FrameFacts>& frames() const { return frames_; }
  [[nodiscard]] int plays() const { return static_cast<int>(info_.loop_count); }

  /// The size, as stored, and the tags that every picture shares.
  [[nodiscard]] cv::Size size() const;
  [[nodiscard]] ColorTags color() const { return {.icc = std::string(chunk("ICCP"))}; }
  [[nodiscard]] int orientation() const { return exif_orientation(chunk("EXIF")); }

  /// The whole canvas at that frame, as BGRA, valid until the next call. Going back starts from the first.
  cv::Mat picture(int index);

 private:
  [[nodiscard]] std::string_view chunk(const char* name) const;

  StillRequest request_;
  std::vector<std::uint8_t> bytes_;
  std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder_{nullptr, WebPAnimDecoderDelete};
  WebPAnimInfo info_{};
  std::vector<FrameFacts> frames_;
  std::uint8_t* canvas_ = nullptr;
  int decoded_ = 0;
};

}  // namespace halotone
