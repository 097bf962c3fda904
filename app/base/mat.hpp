#pragma once

#include <opencv2/core.hpp>

#include "kernels/image/image.hpp"

namespace halotone {

/// The same pixels as OpenCV sees them. Writing to the result writes to the view.
inline cv::Mat as_mat(ImageView view) {
  return {view.height, view.width, CV_8UC(bytes_per_pixel(view.format)), view.data,
          static_cast<std::size_t>(view.pitch)};
}

/// OpenCV has no const matrix, so the result must only be read.
inline cv::Mat as_mat(ConstImageView view) {
  return as_mat(
      ImageView{const_cast<std::uint8_t*>(view.data), view.width, view.height, view.pitch, view.format});
}

/// A copy of an 8-bit matrix of one, three or four channels.
inline Image to_image(const cv::Mat& mat) {
  const Format color = mat.channels() == 4 ? Format::Bgra : Format::Bgr;
  Image image({{mat.cols, mat.rows}, mat.channels() == 1 ? Format::Gray : color});
  mat.copyTo(as_mat(image.view()));
  return image;
}

}  // namespace halotone
