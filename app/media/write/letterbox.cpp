#include "app/media/write/letterbox.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "app/base/mat.hpp"
#include "kernels/image/yuv.hpp"

namespace halotone {
namespace {

void fit_plane(ImageView from, ImageView to, const cv::Rect& place, const cv::Scalar& bars) {
  as_mat(to).setTo(bars);
  cv::resize(as_mat(from), as_mat(to)(place), place.size(), 0, 0, cv::INTER_NEAREST);
}

}  // namespace

ImageView Letterbox::fit(const PooledFrame& frame, Size size) {
  const ImageView from = frame.view();
  if (from.size() == size) return from;
  image_.reshape({size, from.format});
  const Size inner = fit_inside(from.size(), size);
  const cv::Rect place((size.width - inner.width) / 2, (size.height - inner.height) / 2, inner.width,
                       inner.height);
  if (from.format == Format::Yuv420) {
    const cv::Rect half(place.x / 2, place.y / 2, std::max(1, place.width / 2),
                        std::max(1, place.height / 2));
    fit_plane(yuv_plane(from, 0), yuv_plane(image_.view(), 0), {half.tl() * 2, half.size() * 2}, bt709_y({}));
    for (const int plane : {1, 2})
      fit_plane(yuv_plane(from, plane), yuv_plane(image_.view(), plane), half, bt709_u({}));
  } else {
    const Rgb bars = channels_of(
        frame.palette.empty() ? 0
                              : std::ranges::min(frame.palette, {}, [](Color color) { return luma(color); }));
    fit_plane(from, image_.view(), place, cv::Scalar(bars.b, bars.g, bars.r, frame.has_alpha ? 0 : 255));
  }
  return image_.view();
}

}  // namespace halotone
