#include "app/media/read/framer.hpp"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/image/mat.hpp"
#include "kernels/image/notation.hpp"

namespace halotone {
namespace {

std::optional<Crop> parse_crop_shape(std::string_view width, std::string_view height) {
  const auto thousandths = [](std::string_view text) {
    const double number = parse_number<double>(text).value_or(0);
    return number > 0 && number <= kMaxSide ? cvRound(1000 * number) : 0;
  };
  const Size shape{thousandths(width), thousandths(height)};
  if (shape.area() == 0) return std::nullopt;
  const int common = std::gcd(shape.width, shape.height);
  return Crop{.shape = {shape.width / common, shape.height / common}};
}

Rect crop_within(const Crop& crop, Size source) {
  if (crop.empty()) return {0, 0, source};
  if (crop.rect.empty()) {
    const Size size = fit_inside(crop.shape, source);
    return {(source.width - size.width) / 2, (source.height - size.height) / 2, size};
  }
  const Rect& rect = crop.rect;
  if (std::min(rect.x, rect.y) < 0 || rect.size.width > source.width - rect.x ||
      rect.size.height > source.height - rect.y) {
    throw UsageError(fmt::format("--crop {} reaches outside the picture, which is {}. Choose a part of that.",
                                 to_text(crop), to_text(source)));
  }
  return rect;
}

void resize_opaque(const cv::Mat& from, cv::Mat& to, cv::Size size) {
  cv::resize(from, to, size, 0, 0, size.area() < from.size().area() ? cv::INTER_AREA : cv::INTER_CUBIC);
}

/// Colour is weighed by alpha, so that what is hidden never bleeds into what shows.
void resize_transparent(const cv::Mat& from, cv::Mat& to) {
  cv::Mat weighted(from.size(), CV_16UC4);
  for_each_row(from.rows, [&](int y) {
    for (int x = 0; x < from.cols; ++x) {
      const auto& pixel = from.at<cv::Vec4b>(y, x);
      weighted.at<cv::Vec4w>(y, x) = cv::Vec4i(pixel[0], pixel[1], pixel[2], 255) * int{pixel[3]};
    }
  });
  cv::Mat scaled;
  resize_opaque(weighted, scaled, to.size());
  for_each_row(to.rows, [&](int y) {
    for (int x = 0; x < to.cols; ++x) {
      const auto& sums = scaled.at<cv::Vec4w>(y, x);
      auto& pixel = to.at<cv::Vec4b>(y, x);
      pixel = cv::Vec4f(sums) * (sums[3] > 0 ? 255.0F / static_cast<float>(sums[3]) : 0.0F);
      pixel[3] = cv::saturate_cast<std::uint8_t>(sums[3] / 255.0);
    }
  });
}

}  // namespace

std::optional<Crop> parse_crop(std::string_view text) {
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos)
    return parse_crop_shape(text.substr(0, colon), text.substr(colon + 1));
  const std::vector<std::string_view> parts = split(text, "+");
  if (parts.size() != 3 || std::ranges::count(text, '+') != 2) return std::nullopt;
  const Rect rect{parse_number<int>(parts[1]).value_or(-1), parse_number<int>(parts[2]).value_or(-1),
                  parse_size(parts[0]).value_or(Size())};
  if (rect.empty() || std::min(rect.x, rect.y) < 0) return std::nullopt;
  return Crop{.rect = rect};
}

std::string to_text(const Crop& crop) {
  if (crop.rect.empty()) return fmt::format("{}:{}", crop.shape.width, crop.shape.height);
  return fmt::format("{}+{}+{}", to_text(crop.rect.size), crop.rect.x, crop.rect.y);
}

Framing framing_for(const FramingOptions& options, Size source) {
  const Rect crop = crop_within(options.crop, source);
  Size size = options.size.width > 0 ? options.size : crop.size;
  if (size.height == 0)
    size.height = std::max(1, cvRound(1.0 * crop.size.height * size.width / crop.size.width));
  require_size_within_limits(size, "the picture");
  return {source, crop, size, options.mirror};
}

bool stretches(const Framing& framing) {
  constexpr double kUnnoticed = 0.01;
  const Size fitted = fit_inside(framing.crop.size, framing.size);
  const auto differs = [](int kept, int asked) { return asked - kept > std::max(1.0, kUnnoticed * asked); };
  return differs(fitted.width, framing.size.width) || differs(fitted.height, framing.size.height);
}

Frame Framer::apply(Frame picture, const Framing& framing) {
  picture.format.framing = framing;
  if (!scales_on_host_ || framing.size == framing.crop.size || picture.format.size != framing.canvas)
    return picture;
  if (picture.owner == last_picture_.owner && picture.format == last_picture_.format) return last_result_;

  const bool has_alpha = picture.format.pixels.has_alpha;
  const cv::Mat whole(framing.canvas.height, framing.canvas.width, has_alpha ? CV_8UC4 : CV_8UC3,
                      const_cast<std::uint8_t*>(picture.planes[0].data), picture.planes[0].pitch);
  const cv::Mat part =
      whole(cv::Rect(framing.crop.x, framing.crop.y, framing.crop.size.width, framing.crop.size.height));
  LentImage result = pool_.lend_image({framing.size, has_alpha ? Format::Bgra : Format::Bgr});
  cv::Mat scaled = as_mat(result.view);
  if (has_alpha) {
    resize_transparent(part, scaled);
  } else {
    resize_opaque(part, scaled, scaled.size());
  }
  result.frame.time = picture.time;
  result.frame.format.color = picture.format.color;
  result.frame.format.framing.mirror = framing.mirror;
  last_picture_ = std::move(picture);
  return last_result_ = std::move(result.frame);
}

}  // namespace halotone
