#include "kernels/image/yuv.hpp"

#include <algorithm>
#include <array>

#include "kernels/base/parallel.hpp"
#include "kernels/image/channel_rows.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {
namespace {

constexpr int kSpan = 512;  // Pixels converted at a time: few enough to stay in the first cache.

/// Part of a row as planes, which lets the compiler vectorize the loops over it.
struct RowPlanes {
  std::array<std::uint8_t, kSpan> blue, green, red;

  /// Reads `count` pixels from (x, y), repeating the picture's last column and row.
  void read(ConstImageView picture, int x, int y, int count) {
    const int inside = std::min(count, picture.width - x);
    const std::uint8_t* source =
        picture.row(std::min(y, picture.height - 1)) + x * bytes_per_pixel(picture.format);
    const ChannelRows planes{blue.data(), green.data(), red.data()};
    if (picture.format == Format::Bgr) split_pixels(source, inside, planes);
    if (picture.format == Format::Bgra) split_colors(reinterpret_cast<const Color*>(source), inside, planes);
    for (std::uint8_t* plane : {planes.blue, planes.green, planes.red}) {
      if (picture.format == Format::Gray) std::copy_n(source, inside, plane);
      plane[count - 1] = plane[inside - 1];
    }
  }

  Rgb operator[](int x) const { return {red[x], green[x], blue[x]}; }
};

/// Tells the compiler that 16-bit multiplies are enough.
Rgb narrowed(Rgb sum) {
  return {static_cast<std::int16_t>(sum.r), static_cast<std::int16_t>(sum.g),
          static_cast<std::int16_t>(sum.b)};
}

HALOTONE_WIDE_VECTORS void write_luma(const RowPlanes& planes, int count, std::uint8_t* __restrict out) {
  for (int x = 0; x < count; ++x) out[x] = static_cast<std::uint8_t>(bt709_y(planes[x]));
}

HALOTONE_WIDE_VECTORS void write_chroma(const RowPlanes& top, const RowPlanes& bottom, int count,
                                        std::uint8_t* __restrict u, std::uint8_t* __restrict v) {
  for (int x = 0; x < count; ++x) {
    const Rgb sum = narrowed(top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]);
    u[x] = static_cast<std::uint8_t>(bt709_u(sum));
    v[x] = static_cast<std::uint8_t>(bt709_v(sum));
  }
}

}  // namespace

void to_yuv420(ConstImageView picture, ImageView yuv) {
  for_each_row(yuv.height / 2, [&](int y) {
    RowPlanes top;
    RowPlanes bottom;
    for (int x = 0; x < yuv.width; x += kSpan) {
      const int count = std::min(kSpan, yuv.width - x);
      top.read(picture, x, 2 * y, count);
      bottom.read(picture, x, 2 * y + 1, count);
      write_luma(top, count, yuv.row(2 * y) + x);
      write_luma(bottom, count, yuv.row(2 * y + 1) + x);
      write_chroma(top, bottom, count / 2, yuv_plane(yuv, 1).row(y) + x / 2,
                   yuv_plane(yuv, 2).row(y) + x / 2);
    }
  });
}

}  // namespace halotone
