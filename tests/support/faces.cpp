#include "tests/support/faces.hpp"

#include "app/media/read/pictures/still.hpp"
#include "tests/support/pictures.hpp"

namespace halotone::test {

Image astronaut(Size size) {
  const char* given = std::getenv("HALOTONE_TEST_ASTRONAUT");
  static const Image whole =
      read_still(given != nullptr ? given : HALOTONE_SOURCE_DIR "/build/astronaut.png");
  ConstImageView top = whole.view();
  top.height = 288;
  return scaled_to(top, size);
}

Image filmed(const Image& picture, double light, double noise, int seed) {
  const cv::Mat pixels = as_mat(picture.view());
  cv::Mat grain(pixels.size(), CV_32FC3);
  cv::RNG(seed).fill(grain, cv::RNG::NORMAL, 0, noise);
  Image result(picture.layout());
  cv::addWeighted(pixels, light, grain, 1, 0, as_mat(result.view()), CV_8U);
  return result;
}

Image person_in(ConstImageView picture) {
  Image mask({picture.size(), Format::Gray});
  cv::extractChannel(as_mat(run_on_cpu(chain_of("background:fill=transparent"), picture).view()),
                     as_mat(mask.view()), 3);
  return mask;
}

}  // namespace halotone::test
