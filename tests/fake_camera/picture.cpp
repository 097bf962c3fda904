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

/// Y, U and V as the format's tags say, with U and V at half the width.
std::array<cv::Mat, 3> yuv_planes(const cv::Mat& bgr, const v4l2_pix_format& format) {
  const bool full = format.quantization == V4L2_QUANTIZATION_FULL_RANGE;
  const auto [red, blue] =
      format.colorspace == V4L2_COLORSPACE_REC709 ? std::pair(0.2126, 0.0722) : std::pair(0.299, 0.114);
  const double green = 1 - red - blue;
  const double y = full ? 1 : 219.0 / 255;
  const double u = (full ? 1 : 224.0 / 255) / (2 * (1 - blue));
  const double v = (full ? 1 : 224.0 / 255) / (2 * (1 - red));
  cv::Mat yuv;
  cv::transform(bgr, yuv,
                cv::Matx34d(y * blue, y * green, y * red, full ? 0 : 16, u * (1 - blue), -u * green, -u * red,
                            128, -v * blue, -v * green, v * (1 - red), 128));
  std::array<cv::Mat, 3> planes;
  cv::split(yuv, planes.data());
  for (const int plane : {1, 2}) cv::resize(planes[plane], planes[plane], {}, 0.5, 1, cv::INTER_NEAREST);
  return planes;
}

/// Bytes from the two by turns.
cv::Mat woven(const cv::Mat& first, const cv::Mat& second) {
  cv::Mat both;
  cv::merge(std::vector{first, second}, both);
  return both.reshape(1);
}

cv::Mat recolored(const cv::Mat& bgr, int code) {
  cv::Mat result;
  cv::cvtColor(bgr, result, code);
  return result;
}

/// Each of the format's planes, from the two rows.
std::vector<cv::Mat> planes_of(const v4l2_pix_format& format, const cv::Mat& rows) {
  const auto [y, u, v] = yuv_planes(rows, format);
  switch (format.pixelformat) {
    case V4L2_PIX_FMT_YUYV:
      return {woven(y, woven(u, v))};
    case V4L2_PIX_FMT_UYVY:
      return {woven(woven(u, v), y)};
    case V4L2_PIX_FMT_NV12:
      return {y, woven(u, v)};
    case V4L2_PIX_FMT_NV21:
      return {y, woven(v, u)};
    case V4L2_PIX_FMT_YUV420:
      return {y, u, v};
    case V4L2_PIX_FMT_YVU420:
      return {y, v, u};
    case V4L2_PIX_FMT_GREY:
      return {recolored(rows, cv::COLOR_BGR2GRAY)};
    case V4L2_PIX_FMT_RGB24:
      return {recolored(rows, cv::COLOR_BGR2RGB).reshape(1)};
    default:
      return {rows.reshape(1)};
  }
}

}  // namespace

std::pair<std::uint32_t, std::uint32_t> frame_shape(std::uint32_t fourcc, std::uint32_t width,
                                                    std::uint32_t height) {
  const std::vector<cv::Mat> planes = planes_of({.pixelformat = fourcc}, cv::Mat::zeros(2, 2, CV_8UC3));
  return {width * planes.front().cols / 2, planes.size() > 1 ? height * 3 / 2 : height};
}

std::vector<std::uint8_t> draw_frame(const v4l2_pix_format& format, unsigned number) {
  const int height = static_cast<int>(format.height);
  cv::Mat rows = draw_rows(static_cast<int>(format.width), number);
  if (is("dark")) rows.setTo(0);
  std::vector<std::uint8_t> bytes;
  if (format.pixelformat == V4L2_PIX_FMT_MJPEG) {
    cv::imencode(".jpg", stretched(rows, height), bytes);
    return bytes;
  }
  const std::vector<cv::Mat> planes = planes_of(format, rows);
  for (const cv::Mat& plane : planes) {
    const int pitch = static_cast<int>(format.bytesperline) * plane.cols / planes.front().cols;
    cv::Mat padded;
    cv::copyMakeBorder(stretched(plane, bytes.empty() ? height : height / 2), padded, 0, 0, 0,
                       pitch - plane.cols, cv::BORDER_CONSTANT);
    bytes.insert(bytes.end(), padded.datastart, padded.dataend);
  }
  return bytes;
}

}  // namespace fake_camera
