#pragma once

#include <string>
#include <vector>

#include "app/media/read/pictures/still_formats.hpp"

namespace halotone {

/// An animated PNG, whose pictures are put together in order. libpng decodes each frame as a PNG of its own.
class ApngFile {
 public:
  struct FrameFacts {
    cv::Rect place;
    int delay = 0;  ///< In ticks, of which `ticks` make a second.
    int ticks = 0;
    int disposal = 0;
    bool blends = false;
    std::vector<std::pair<std::int64_t, std::uint32_t>> data;  ///< Places and lengths in the file.
  };

  explicit ApngFile(StillRequest request);

  /// Those that are whole. There is at least one.
  [[nodiscard]] const std::vector<FrameFacts>& frames() const { return frames_; }
  [[nodiscard]] bool cut_short() const { return cut_short_; }
  [[nodiscard]] cv::Size size() const { return size_; }
  /// Whether clearing a frame away may leave a hole, though no pixel has alpha.
  [[nodiscard]] bool leaves_holes() const;
  /// How many frames so far would not decode. Each left the canvas as it was.
  [[nodiscard]] int damaged() const { return damaged_; }

  /// The whole canvas at that frame, as BGRA, valid until the next call. Going back starts from the first.
  cv::Mat picture(int index);

 private:
  void read_chunk(std::string_view name, std::uint32_t length);
  std::string next_bytes(std::size_t count);
  cv::Mat decode(const FrameFacts& frame);
  void draw_next();

  StillRequest request_;
  StillRequest::File file_;
  cv::Size size_;
  std::string header_;  // IHDR, after the size.
  std::string shared_;  // The chunks that every frame needs.
  std::vector<FrameFacts> frames_;
  bool cut_short_ = true;
  cv::Mat canvas_;
  cv::Mat covered_;  // What the last frame was drawn over, if that is to come back.
  int drawn_ = 0;
  int damaged_ = 0;
};

}  // namespace halotone
