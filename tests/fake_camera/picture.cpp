#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <array>

#include "tests/fake_camera/device.hpp"

namespace fake_camera {
namespace {

/// Two rows of BGR: the number's and the colours'.
cv::Mat draw_rows(int width, unsigned number) {
  constexpr std::array<unsigned, 8> kBars{0b111, 0b110, 0b011, 0b010, 0b101, 0b100, 0b001, 0b000};
  cv::Mat rows(2, width, CV_8UC3);
  for (int x = 0; x < width; ++x) {
    const unsigned bar = kBars[8 * x / width];
    rows.at<cv::Vec3b>(0, x) = cv::Vec3b::all((number >> (16 * x / width) & 1) * 255);
    rows.at<cv::Vec3b>(1, x) = cv::Vec3b(bar & 1, bar >> 1 & 1, bar >> 2) * 255;
  }
  return rows;
}

/// The first row a quarter of `height` times, and the second for the rest.
cv::Mat stretched(const cv::Mat& rows, int height) {
  cv::Mat picture(height, rows.cols, rows.type());
  for (int y = 0; y < height; ++y) rows.row(y < height / 4 ? 0 : 1).copyTo(picture.row(y));
  return picture;
}

}  // namespace

std::vector<std::uint8_t> draw_frame(const v4l2_pix_format& format, unsigned number) {
  const int width = static_cast<int>(format.width);
  const int height = static_cast<int>(format.height);
  const cv::Mat rows = draw_rows(width, number);
  std::vector<std::uint8_t> bytes;
  if (format.pixelformat == V4L2_PIX_FMT_MJPEG) {
    cv::imencode(".jpg", stretched(rows, height), bytes);
    return bytes;
  }
  // BT.601 in video range, with U and V taking turns along a row.
  cv::Mat yuv;
  cv::transform(
      rows, yuv,
      cv::Matx34f(0.098F, 0.504F, 0.257F, 16, 0.439F, -0.291F, -0.148F, 128, -0.071F, -0.368F, 0.439F, 128));
  cv::Mat luma(2, width, CV_8U);
  cv::Mat chroma(2, width, CV_8U);
  for (int place = 0; place < 2 * width; ++place) {
    luma.at<std::uint8_t>(place) = yuv.at<cv::Vec3b>(place)[0];
    chroma.at<std::uint8_t>(place) = yuv.at<cv::Vec3b>(place & ~1)[1 + place % 2];
  }
  cv::Mat frame;
  if (format.pixelformat == V4L2_PIX_FMT_YUYV) {
    cv::merge(std::vector{luma, chroma}, frame);
    frame = stretched(frame, height);
  } else if (format.pixelformat == V4L2_PIX_FMT_NV12) {
    cv::vconcat(stretched(luma, height), stretched(chroma, height / 2), frame);
  } else {
    cv::cvtColor(stretched(rows, height), frame, cv::COLOR_BGR2GRAY);
  }
  return {frame.datastart, frame.dataend};
}

}  // namespace fake_camera
