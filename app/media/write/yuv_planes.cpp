#include "app/media/write/yuv_planes.hpp"

extern "C" {
#include <libavutil/csp.h>
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/base/parallel.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {
namespace {

struct YuvCoding {
  float red_share, blue_share;
  float gain;            ///< From 8 bits to the samples' depth.
  std::uint32_t opaque;  ///< Or-ed into each pixel, so that alpha counts only where the format keeps it.

  [[nodiscard]] float light(Rgb color) const {
    return blue_share * color.b + (1 - red_share - blue_share) * color.g + red_share * color.r;
  }

  /// Levels are positive, so this rounds. Unlike lround, it can be vectorized.
  [[nodiscard]] std::uint16_t coded(float level) const {
    return static_cast<std::uint16_t>(level * gain + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
  }
};

HALOTONE_WIDE_VECTORS void code_luma(YuvCoding coding, const Color* pixels, int count,
                                     std::uint16_t* __restrict luma) {
  for (int x = 0; x < count; ++x)
    luma[x] = coding.coded(16 + coding.light(channels_of(pixels[x])) * (219.0F / 255));
}

/// Each sample is the mean, by alpha, of `kAcross` pixels of both rows.
template <int kAcross>
[[gnu::always_inline]] inline void code_chroma_of(YuvCoding coding, const Color* top, const Color* bottom,
                                                  int count, std::uint16_t* __restrict u,
                                                  std::uint16_t* __restrict v) {
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    Rgb sum{};
    int weights = 0;
    const auto add = [&](Color pixel) {
      const int weight = static_cast<int>((pixel | coding.opaque) >> 24);
      sum = sum + channels_of(pixel) * weight;
      weights += weight;
    };
    for (int i = 0; i < kAcross; ++i) {
      add(top[kAcross * x + i]);
      add(bottom[kAcross * x + i]);
    }
    const float light = coding.light(sum);
    const float scale = 112.0F / 255 / static_cast<float>(weights + int{weights == 0});
    u[x] = coding.coded(128 + (sum.b - light) * scale * (1 / (1 - coding.blue_share)));
    v[x] = coding.coded(128 + (sum.r - light) * scale * (1 / (1 - coding.red_share)));
  }
}

HALOTONE_WIDE_VECTORS void code_chroma(YuvCoding coding, int across, const Color* top, const Color* bottom,
                                       int count, std::uint16_t* __restrict u, std::uint16_t* __restrict v) {
  if (across == 1) {
    code_chroma_of<1>(coding, top, bottom, count, u, v);
  } else {
    code_chroma_of<2>(coding, top, bottom, count, u, v);
  }
}

/// Fills `pixels`, repeating the picture's last column and row.
void read_padded_row(ConstImageView bgra, int y, std::vector<Color>& pixels) {
  std::memcpy(pixels.data(), bgra.row(std::min(y, bgra.height - 1)), bgra.row_bytes());
  std::fill(pixels.begin() + bgra.width, pixels.end(), pixels[bgra.width - 1]);
}

}  // namespace

void fill_yuv_planes(ImageView bgra, AVFrame& yuv) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(yuv.format));
  const AVLumaCoefficients& shares = *av_csp_luma_coeffs_from_avcsp(yuv.colorspace);
  const int extra_bits = format.comp[0].depth - 8;
  const bool has_alpha = format.nb_components == 4;
  const YuvCoding coding{.red_share = static_cast<float>(av_q2d(shares.cr)),
                         .blue_share = static_cast<float>(av_q2d(shares.cb)),
                         .gain = static_cast<float>(1 << extra_bits),
                         .opaque = has_alpha ? 0 : kOpaque};
  const int across = 1 << format.log2_chroma_w;
  const int down = 1 << format.log2_chroma_h;
  const int columns = divide_up(yuv.width, across);
  const auto store = [&](const std::vector<std::uint16_t>& samples, int count, int plane, int y) {
    std::uint8_t* row = yuv.data[plane] + std::ptrdiff_t{y} * yuv.linesize[plane];
    if (extra_bits > 0) {
      std::memcpy(row, samples.data(), count * sizeof(std::uint16_t));
    } else {
      std::copy_n(samples.data(), count, row);
    }
  };
  for_each_band(divide_up(yuv.height, down), [&](int first, int end) {
    std::vector rows(down, std::vector<Color>(round_up(yuv.width, across)));
    std::vector<std::uint16_t> samples(yuv.width), more_samples(columns);
    for (int row = first; row < end; ++row) {
      for (int i = 0; i < down; ++i) {
        const int y = std::min(row * down + i, yuv.height - 1);
        read_padded_row(bgra, y, rows[i]);
        code_luma(coding, rows[i].data(), yuv.width, samples.data());
        store(samples, yuv.width, 0, y);
        if (!has_alpha) continue;
        std::transform(rows[i].begin(), rows[i].begin() + yuv.width, samples.begin(),
                       [=](Color pixel) { return (pixel >> 24) * 257 >> (8 - extra_bits); });
        store(samples, yuv.width, 3, y);
      }
      code_chroma(coding, across, rows.front().data(), rows.back().data(), columns, samples.data(),
                  more_samples.data());
      store(samples, columns, 1, row);
      store(more_samples, columns, 2, row);
    }
  });
}

}  // namespace halotone
