#include "kernels/image/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "kernels/base/error.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/image/channel_rows.hpp"
#include "kernels/image/memory.hpp"
#include "kernels/image/resample.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {

Image::Image(Layout layout, Memory memory) : layout_(layout) {
  if (memory == Memory::Pinned) {
    bytes_ = {allocate_pinned(layout.bytes()), free_pinned};
  } else {
    bytes_ = {std::calloc(layout.bytes(), 1), std::free};
  }
  if (!bytes_) throw std::bad_alloc();
}

void Image::reshape(Layout layout, Memory memory) {
  if (layout != layout_) *this = Image(layout, memory);
}

namespace {

HALOTONE_WIDE_VECTORS void convert_row(const std::uint8_t* __restrict from, Format source,
                                       std::uint8_t* __restrict to, Format target, int count) {
  auto* colors = reinterpret_cast<Color*>(to);
  if (source == Format::Gray && target == Format::Bgra) {
    for (int x = 0; x < count; ++x) colors[x] = gray_color(from[x]) | kOpaque;
  } else if (source == Format::Gray) {
    for (std::ptrdiff_t x = 0; x < count; ++x) to[3 * x] = to[3 * x + 1] = to[3 * x + 2] = from[x];
  } else if (target == Format::Bgra) {
    pixels_to_colors(from, count, colors);
    for (int x = 0; x < count; ++x) colors[x] |= kOpaque;
  } else if (target == Format::Bgr) {
    colors_to_pixels(reinterpret_cast<const Color*>(from), count, to);
  } else if (source == Format::Bgr) {
    for (std::ptrdiff_t x = 0; x < count; ++x)
      to[x] = static_cast<std::uint8_t>(luma(Rgb{from[3 * x + 2], from[3 * x + 1], from[3 * x]}));
  } else {
    for (int x = 0; x < count; ++x)
      to[x] = static_cast<std::uint8_t>(luma(reinterpret_cast<const Color*>(from)[x]));
  }
}

}  // namespace

void convert(ConstImageView from, ImageView to) {
  for_each_row(from.height, [&](int y) {
    if (from.format == to.format) {
      std::memcpy(to.row(y), from.row(y), from.row_bytes());
    } else {
      convert_row(from.row(y), from.format, to.row(y), to.format, from.width);
    }
  });
}

Image converted(ConstImageView from, Format format) {
  Image result({from.size(), format});
  convert(from, result.view());
  return result;
}

Image scaled_to(ConstImageView picture, Size size) {
  Image result({size, picture.format});
  const Size crop = fit_inside(size, picture.size());
  picture.data = picture.row((picture.height - crop.height) / 2) +
                 (picture.width - crop.width) / 2 * bytes_per_pixel(picture.format);
  picture.width = crop.width;
  picture.height = crop.height;
  (crop.width > size.width && crop.height >= size.height ? shrink_by_area : stretch)(picture, result.view());
  return result;
}

bool same_picture(ConstImageView a, ConstImageView b) {
  if (a.size() != b.size()) return false;
  if (a.format != b.format)
    return same_picture(converted(a, Format::Bgra).view(), converted(b, Format::Bgra).view());
  for (int y = 0; y < a.height; ++y) {
    if (std::memcmp(a.row(y), b.row(y), a.row_bytes()) != 0) return false;
  }
  return true;
}

Size fit_inside(Size content, Size bounds) {
  const double scale = std::min(static_cast<double>(bounds.width) / content.width,
                                static_cast<double>(bounds.height) / content.height);
  return {std::max(1, nearest_int(content.width * scale)), std::max(1, nearest_int(content.height * scale))};
}

void require_size_within_limits(Size size, const char* what) {
  if (std::min(size.width, size.height) >= 1 && std::max(size.width, size.height) <= kMaxSide) return;
  throw Error(fmt::format("{} is {}x{} pixels, and a side must be from 1 to {}. Scale it first.", what,
                          size.width, size.height, kMaxSide));
}

}  // namespace halotone
