#include "kernels/filters/cells/lines.hpp"

#include <opencv2/imgproc.hpp>

namespace halotone {

LineBlurs::LineBlurs(double size) {
  for (const int half : {0, 16}) {
    const double sigma = (half == 0 ? 1.15 : 2.1) * size / line_cell(size);
    const cv::Mat exact = cv::getGaussianKernel(2 * kLineReach + 1, sigma, CV_64F);
    std::uint32_t left = 256;
    for (int distance = 1; distance <= kLineReach; ++distance) {
      const auto weight = static_cast<std::uint32_t>(fixed_point(exact.at<double>(kLineReach + distance)));
      weights[distance] |= weight << half;
      left -= 2 * weight;
    }
    weights[0] |= left << half;
  }
}

}  // namespace halotone
