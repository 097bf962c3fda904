#include "kernels/filters/cells/lines.hpp"

#include "kernels/filters/blur/blur.hpp"

namespace halotone {

LineBlurs::LineBlurs(double size) {
  for (const int half : {0, 16}) {
    const double sigma = (half == 0 ? 1.15 : 2.1) * size / line_cell(size);
    const Gaussian exact = gaussian(kLineReach, sigma);
    std::uint32_t left = 256;
    for (int distance = 1; distance <= kLineReach; ++distance) {
      const auto weight = static_cast<std::uint32_t>(fixed_point(exact[distance]));
      weights[distance] |= weight << half;
      left -= 2 * weight;
    }
    weights[0] |= left << half;
  }
}

}  // namespace halotone
