// Pictures that store light itself, as floats, and Radiance's format for them.
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>
#include <vector>

#include "app/base/mat.hpp"
#include "app/media/read/pictures/still_formats.hpp"
#include "kernels/base/parallel.hpp"

namespace halotone {
namespace {

/// Four bytes a pixel: red, green, blue and their exponent. They are plain, or in runs a channel at a time.
bool read_radiance_row(std::istream& file, std::vector<cv::Vec4b>& row) {
  const auto read_pixels = [&](std::size_t first, std::size_t count) {
    return !file.read(reinterpret_cast<char*>(row.data() + first), static_cast<std::streamsize>(4 * count))
                .fail();
  };
  if (!read_pixels(0, 1)) return false;
  if (row[0] != cv::Vec4b(2, 2, row.size() >> 8, row.size() & 255) || row.size() < 8)
    return read_pixels(1, row.size() - 1);
  for (int channel = 0; channel < 4; ++channel) {
    for (std::size_t x = 0; x < row.size();) {
      const int code = file.get();
      const int count = code > 128 ? code - 128 : code;
      if (count <= 0 || x + count > row.size()) return false;
      const int repeated = code > 128 ? file.get() : 0;
      for (int i = 0; i < count; ++i)
        row[x++][channel] = static_cast<std::uint8_t>(code > 128 ? repeated : file.get());
    }
  }
  return file.good();
}

}  // namespace

cv::Mat coded_light(const cv::Mat& light, bool premultiplied) {
  const int channels = light.channels();
  cv::Mat coded(light.size(), CV_16UC(channels));
  const auto share = [](float value) {
    return value > 0 ? std::min(1.0, double{value}) : 0;
  };  // NaN is black.
  for_each_row(light.rows, [&](int y) {
    for (int x = 0; x < light.cols; ++x) {
      const auto* from = light.ptr<float>(y, x);
      auto* to = coded.ptr<std::uint16_t>(y, x);
      const float weight = channels == 4 && premultiplied && from[3] > 0 ? std::min(from[3], 1.0F) : 1;
      for (int channel = 0; channel < channels; ++channel) {
        double value = share(channel < 3 ? from[channel] / weight : from[channel]);
        if (channel < 3)
          value = value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
        to[channel] = cv::saturate_cast<std::uint16_t>(UINT16_MAX * value);
      }
    }
  });
  return coded;
}

StoredPicture decode_radiance(const StillRequest& request) {
  std::ifstream file(request.path, std::ios::binary);
  std::array<char, 4096> line{};
  StoredPicture stored;
  while (file.getline(line.data(), line.size()) && line[0] != '\0') {
    const std::string_view text = line.data();
    if (text.starts_with("FORMAT=32-bit_rle_xyze")) throw request.unsupported("its colours are XYZ");
    if (std::array<double, 8> xy{}; text.starts_with("PRIMARIES=")) {
      std::istringstream numbers{std::string(text.substr(text.find('=') + 1))};
      for (std::size_t i = 0; i < xy.size(); ++i) numbers >> xy[(i + 2) % xy.size()];
      if (numbers && xy[1] > 0) stored.color.chromaticities = xy;
    }
  }
  file.getline(line.data(), line.size());
  std::string down, across;
  std::int64_t width = 0, height = 0;
  if (!(std::istringstream(line.data()) >> down >> height >> across >> width))
    throw request.damaged("its header has no size");
  if (down != "-Y" || across != "+X") throw request.unsupported("its rows are in an unusual order");
  request.check_size(width, height);

  stored.pixels.create(static_cast<int>(height), static_cast<int>(width), CV_16UC3);
  std::vector<cv::Vec4b> row(width);
  cv::Mat light(1, stored.pixels.cols, CV_32FC3);
  for (int y = 0; y < height; ++y) {
    if (!read_radiance_row(file, row)) throw request.damaged("its pixels do not decode");
    std::ranges::transform(row, light.ptr<cv::Vec3f>(), [](const cv::Vec4b& pixel) {
      return cv::Vec3f(pixel[2], pixel[1], pixel[0]) * std::ldexp(1.0F, pixel[3] - 136);
    });
    coded_light(light, false).copyTo(stored.pixels.row(y));
  }
  return stored;
}

}  // namespace halotone
