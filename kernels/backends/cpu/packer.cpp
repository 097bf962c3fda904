#include "kernels/backends/cpu/packer.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/base/parallel.hpp"
#include "kernels/image/channel_rows.hpp"
#include "kernels/image/packing.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {
namespace {

constexpr int kSpan = 512;  // Pixels packed at a time: few enough to stay in the first cache.
using PackedSamples = std::array<std::uint16_t, kSpan>;

/// Part of a row, as the target shows it.
struct PixelSpan {
  std::array<std::uint32_t, kSpan> pixels;
  std::array<std::uint8_t, kSpan> red, green, blue;  ///< Planes let the compiler vectorize the loops.

  /// Reads `count` pixels from (x, y), repeating the picture's last column and row.
  void read(ConstImageView picture, const Packing& packing, int x, int y, int count) {
    const int inside = std::min(count, picture.width - x);
    const std::uint8_t* source =
        picture.row(std::min(y, picture.height - 1)) + x * bytes_per_pixel(picture.format);
    if (picture.format == Format::Bgra) {
      std::memcpy(pixels.data(), source, sizeof(Color) * inside);
      for (int i = 0; i < inside && packing.lies_on_matte; ++i) pixels[i] = packing.shown(pixels[i]);
    } else {
      convert({source, inside, 1, 0, picture.format},
              {reinterpret_cast<std::uint8_t*>(pixels.data()), inside, 1, 0, Format::Bgra});
    }
    std::fill(pixels.begin() + inside, pixels.begin() + count, pixels[inside - 1]);
    if (packing.model != PixelFormat::Model::Indexed)
      split_colors(pixels.data(), count, {blue.data(), green.data(), red.data()});
  }

  Rgb operator[](int x) const { return {red[x], green[x], blue[x]}; }
};

/// Tells the compiler that 16-bit multiplies are enough.
Rgb narrowed(Rgb value) {
  return {static_cast<std::int16_t>(value.r), static_cast<std::int16_t>(value.g),
          static_cast<std::int16_t>(value.b)};
}

HALOTONE_WIDE_VECTORS void code_luma(YuvCoding yuv, const PixelSpan& span, int count,
                                     std::uint16_t* __restrict out) {
  yuv.y = narrowed(yuv.y);
  for (int x = 0; x < count; ++x) out[x] = static_cast<std::uint16_t>(yuv.luma(span[x]));
}

HALOTONE_WIDE_VECTORS void code_chroma(YuvCoding yuv, int shift_x, bool weighed, const PixelSpan& top,
                                       const PixelSpan& bottom, int count, std::uint16_t* __restrict u,
                                       std::uint16_t* __restrict v) {
  const auto code = [&](int x, Rgb sum) __attribute__((always_inline)) {
    u[x] = static_cast<std::uint16_t>(yuv.chroma(narrowed(sum), narrowed(yuv.u)));
    v[x] = static_cast<std::uint16_t>(yuv.chroma(narrowed(sum), narrowed(yuv.v)));
  };
  if (weighed) {
    for (int x = 0, left = 0; x < count; left = ++x << shift_x)
      code(x, weighed_sum(top.pixels[left], top.pixels[left + shift_x], bottom.pixels[left],
                          bottom.pixels[left + shift_x]));
  } else if (shift_x == 0) {
    for (int x = 0; x < count; ++x) code(x, (top[x] + bottom[x]) * 2);
  } else {
    for (int x = 0; x < count; ++x) code(x, top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]);
  }
}

HALOTONE_WIDE_VECTORS void store_samples(const Packing packing, int channel, int x, int y,
                                         const std::uint16_t* __restrict samples, int count) {
  const auto [plane, step] = packing.channels[channel];
  std::uint8_t* __restrict out = plane.row(y) + x * step;
  if (packing.depth == 8 && step == 1) {
    for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint8_t>(samples[i]);
  } else if (packing.depth == 8) {
    for (int i = 0; i < count; ++i) out[i * step] = static_cast<std::uint8_t>(samples[i]);
  } else if (step == 2 && packing.shift == 0) {
    std::memcpy(out, samples, sizeof *samples * count);
  } else {
    for (int i = 0; i < count; ++i) packing.store(channel, x + i, y, samples[i]);
  }
}

/// All that has a sample for each pixel.
void pack_span(const Packing& packing, PixelSpan& span, const MemoSearch& search, int x, int y, int count) {
  using Model = PixelFormat::Model;
  PackedSamples samples;
  const auto store = [&](int channel, const auto& sample_at) {
    for (int i = 0; i < count; ++i) samples[i] = static_cast<std::uint16_t>(sample_at(i));
    store_samples(packing, channel, x, y, samples.data(), count);
  };
  const auto store_byte = [&](int channel, int byte) {
    store(channel, [&](int i) { return packing.deepened(byte_of(span.pixels[i], byte)); });
  };
  const PackedChannel* channels = packing.channels;
  if (packing.model == Model::Yuv) {
    code_luma(packing.yuv, span, count, samples.data());
    store_samples(packing, 0, x, y, samples.data(), count);
  } else if (packing.model == Model::Indexed) {
    store(0, [&](int i) { return search(Rule::Nearest, span.pixels[i] & kWhite); });
  } else if (packing.model == Model::Gray) {
    store(0, [&](int i) { return packing.deepened(luma(span[i])); });
  } else if (channels[0].step == 3 && channels[0].plane.data + 2 == channels[2].plane.data) {
    merge_pixels({span.red.data(), span.green.data(), span.blue.data()}, count,
                 channels[0].plane.row(y) + 3 * x);
  } else {
    for (int channel = 0; channel < 3; ++channel) store_byte(channel, 2 - channel);
  }
  if (channels[PixelFormat::kAlphaChannel].plane.data != nullptr) store_byte(PixelFormat::kAlphaChannel, 3);
}

}  // namespace

void Packer::pack(ConstImageView picture, const Target& target) {
  const bool transparent = picture.format == Format::Bgra;
  const bool on_words =
      (reinterpret_cast<std::uintptr_t>(target.planes[0].data) | target.planes[0].pitch) % sizeof(Color) == 0;
  for (const Format plain : {Format::Gray, Format::Bgr, Format::Bgra}) {
    if (target.takes_as_it_is({picture.size(), plain}, transparent) &&
        (plain == Format::Bgra ? on_words : !transparent)) {
      convert(picture, target.view(plain));
      return;
    }
  }
  const Packing packing = packing_for(target, transparent);
  if (packing.model == PixelFormat::Model::Indexed && (!memo_ || palette_ != target.palette))
    memo_.emplace(std::make_shared<Matcher>(palette_ = target.palette, MatchSpace::Rgb));
  const MemoSearch search = memo_ ? memo_->search() : MemoSearch();
  const int rows = 1 << packing.chroma_shift_y;
  for_each_row(divide_up(packing.size.height, rows), [&](int chroma_row) {
    std::array<PixelSpan, 2> spans;
    for (int x = 0; x < packing.size.width; x += kSpan) {
      const int count = std::min(kSpan, packing.size.width - x);
      for (int i = 0, y = chroma_row * rows; i < rows; ++i, ++y) {
        spans[i].read(picture, packing, x, y, round_up(count, 2));
        if (y < packing.size.height) pack_span(packing, spans[i], search, x, y, count);
      }
      if (packing.model != PixelFormat::Model::Yuv) continue;
      PackedSamples u, v;
      const int shared = divide_up(count, 1 << packing.chroma_shift_x);
      code_chroma(packing.yuv, packing.chroma_shift_x, transparent && !packing.lies_on_matte, spans[0],
                  spans[rows - 1], shared, u.data(), v.data());
      store_samples(packing, 1, x >> packing.chroma_shift_x, chroma_row, u.data(), shared);
      store_samples(packing, 2, x >> packing.chroma_shift_x, chroma_row, v.data(), shared);
    }
  });
}

}  // namespace halotone
