#include "app/media/read/pictures/apng_file.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace halotone {
namespace {

constexpr int kDisposeToClear = 1;
constexpr int kDisposeToPrevious = 2;

std::string four_bytes(std::size_t number) {
  std::string bytes(4, '\0');
  AV_WB32(bytes.data(), static_cast<std::uint32_t>(number));
  return bytes;
}

/// With no checksum. The compressed pixels have their own.
std::string unchecked_chunk(std::string_view name, const std::string& data) {
  return four_bytes(data.size()).append(name) + data + four_bytes(0);
}

void lay_over(const cv::Mat& top, cv::Mat canvas) {
  for (int y = 0; y < top.rows; ++y) {
    for (int x = 0; x < top.cols; ++x) {
      const auto& over = top.at<cv::Vec4b>(y, x);
      auto& under = canvas.at<cv::Vec4b>(y, x);
      if (over[3] == 0) continue;
      const int own = 255 * over[3];
      const int rest = (255 - over[3]) * under[3];
      for (int channel = 0; channel < 3; ++channel)
        under[channel] = static_cast<std::uint8_t>(
            (own * over[channel] + rest * under[channel] + (own + rest) / 2) / (own + rest));
      under[3] = static_cast<std::uint8_t>((own + rest + 127) / 255);
    }
  }
}

}  // namespace

ApngFile::ApngFile(StillRequest request) : request_(std::move(request)), file_(request_.open()) {
  const auto end = static_cast<std::int64_t>(std::filesystem::file_size(request_.path));
  bool inside_frame = false;
  for (std::int64_t place = 8; cut_short_ && place + 8 <= end;) {
    fseeko(file_.get(), place, SEEK_SET);
    const std::string head = next_bytes(8);
    const std::uint32_t length = AV_RB32(head.data());
    place += std::int64_t{length} + 12;
    inside_frame = place > end && (head.ends_with("IDAT") || head.ends_with("fdAT"));
    if (place <= end) read_chunk(head.substr(4), length);
  }
  if (inside_frame && !frames_.empty()) frames_.pop_back();
  std::erase_if(frames_, [](const FrameFacts& frame) { return frame.data.empty(); });
  if (frames_.empty()) throw request_.damaged("it is cut short before the end of its first frame");
}

std::string ApngFile::next_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (std::fread(bytes.data(), 1, count, file_.get()) != count)
    throw Error("cannot read " + request_.name() + ". Check its disk.");
  return bytes;
}

void ApngFile::read_chunk(std::string_view name, std::uint32_t length) {
  if (name == "IHDR" && length == 13) {
    const std::string data = next_bytes(length);
    request_.check_size(AV_RB32(data.data()), AV_RB32(&data[4]));
    size_ = cv::Size_<std::uint32_t>(AV_RB32(data.data()), AV_RB32(&data[4]));
    header_ = data.substr(8);
  } else if ((name == "PLTE" || name == "tRNS") && length <= 3 * 256 && frames_.size() < 2) {
    shared_ += unchecked_chunk(name, next_bytes(length));
  } else if (name == "fcTL" && length == 26) {
    const std::string data = next_bytes(length);
    const auto number = [&](int place) {
      return static_cast<int>(std::min<std::uint32_t>(AV_RB32(&data[place]), 1 << 20));
    };
    FrameFacts frame{{number(12), number(16), number(4), number(8)},
                     AV_RB16(&data[20]),
                     AV_RB16(&data[22]),
                     data[24],
                     data[25] != 0};
    if (frame.place.empty() || (frame.place & cv::Rect({}, size_)) != frame.place)
      throw request_.damaged("a frame lies outside the picture");
    if (frame.ticks == 0) frame.ticks = 100;
    if (frame.delay == 0) std::tie(frame.delay, frame.ticks) = std::pair(1, 15);  // As FFmpeg plays it.
    frames_.push_back(frame);
  } else if (const std::uint32_t skipped = name == "fdAT" ? 4 : 0;
             (name == "IDAT" || name == "fdAT") && length >= skipped) {
    // Pixels before the first frame are a fallback, for programs that play no animation.
    if (!frames_.empty()) frames_.back().data.emplace_back(ftello(file_.get()) + skipped, length - skipped);
  } else if (name == "IEND") {
    cut_short_ = false;
  }
}

bool ApngFile::leaves_holes() const {
  cv::Rect hole({}, size_);
  for (const FrameFacts& frame : frames_) {
    if ((hole & frame.place) != hole && !hole.empty()) return true;
    if (frame.disposal != kDisposeToPrevious)
      hole = frame.disposal == kDisposeToClear ? frame.place : cv::Rect();
  }
  return false;
}

cv::Mat ApngFile::decode(const FrameFacts& frame) {
  std::string png =
      "\x89PNG\r\n\x1A\n" +
      unchecked_chunk("IHDR", four_bytes(frame.place.width) + four_bytes(frame.place.height) + header_) +
      shared_;
  for (const auto& [place, length] : frame.data) {
    fseeko(file_.get(), place, SEEK_SET);
    png += unchecked_chunk("IDAT", next_bytes(length));
  }
  png += unchecked_chunk("IEND", "");
  try {
    cv::Mat pixels = decode_png({.path = request_.path, .alpha = true}, &png).pixels;
    if (pixels.channels() == 3) cv::cvtColor(pixels, pixels, cv::COLOR_BGR2BGRA);
    return pixels;
  } catch (const Error&) {
    if (drawn_ == 0) throw;
    ++damaged_;
    return {};
  }
}

void ApngFile::draw_next() {
  if (drawn_ == 0) {
    canvas_ = cv::Mat::zeros(size_, CV_8UC4);
  } else if (const FrameFacts& last = frames_[drawn_ - 1]; last.disposal == kDisposeToClear) {
    canvas_(last.place).setTo(0);
  } else if (last.disposal == kDisposeToPrevious) {
    covered_.copyTo(canvas_(last.place));
  }
  const FrameFacts& frame = frames_[drawn_];
  if (frame.disposal == kDisposeToPrevious) canvas_(frame.place).copyTo(covered_);
  const cv::Mat pixels = decode(frame);
  if (frame.blends || pixels.empty()) {
    lay_over(pixels, canvas_(frame.place));
  } else {
    pixels.copyTo(canvas_(frame.place));
  }
  ++drawn_;
}

cv::Mat ApngFile::picture(int index) {
  if (index + 1 < drawn_) drawn_ = damaged_ = 0;
  while (drawn_ <= index) draw_next();
  return canvas_;
}

}  // namespace halotone
