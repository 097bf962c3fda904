// A frame's samples to colours, a span of a row at a time, in loops that the compiler vectorizes.

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/backends/cpu/tasks.hpp"
#include "kernels/base/parallel.hpp"
#include "kernels/image/channel_rows.hpp"
#include "kernels/image/conversion.hpp"
#include "kernels/image/deinterlace.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone {

// Clang emits no constructor that only a function with several forms uses.
template class LaterRow<std::uint8_t>;
template class LaterRow<std::uint16_t>;

namespace {

constexpr int kSpanPixels = 512;  // Few enough to stay in the first cache.
using SampleSpan = std::array<std::uint16_t, kSpanPixels + 2>;

template <class Sample, int kStep>
[[gnu::always_inline]] inline void gather(ChannelSamples channel, const std::uint8_t* from, int count,
                                          std::uint16_t* __restrict to) {
  const int step = kStep > 0 ? kStep : channel.step / static_cast<int>(sizeof(Sample));
  const auto* samples = reinterpret_cast<const Sample*>(from);
  for (int i = 0; i < count; ++i)
    to[i] = sizeof(Sample) == 1 ? samples[i * step] : channel.of_word(samples[i * step]);
}

/// `count` adjacent samples of a row. The usual steps are constants, so that their loops are vectorized.
HALOTONE_WIDE_VECTORS void read_samples(ChannelSamples channel, int first, int y, int count,
                                        std::uint16_t* __restrict to) {
  const std::uint8_t* from = channel.row(y) + first * channel.step;
  switch (channel.depth > 8 ? -channel.step : channel.step) {
    case 1:
      return gather<std::uint8_t, 1>(channel, from, count, to);
    case 2:
      return gather<std::uint8_t, 2>(channel, from, count, to);
    case 3:
      return gather<std::uint8_t, 3>(channel, from, count, to);
    case 4:
      return gather<std::uint8_t, 4>(channel, from, count, to);
    case -2:
      return gather<std::uint16_t, 1>(channel, from, count, to);
    case -4:
      return gather<std::uint16_t, 2>(channel, from, count, to);
    default:
      return channel.depth > 8 ? gather<std::uint16_t, 0>(channel, from, count, to)
                               : gather<std::uint8_t, 0>(channel, from, count, to);
  }
}

HALOTONE_WIDE_VECTORS void repeat_twice(const std::uint16_t* from, int count, std::uint16_t* __restrict to) {
  for (int i = 0; i < count; ++i) to[2 * i] = to[2 * i + 1] = from[i];
}

/// The sample of each of `count` pixels from (x, y), somewhere in `span`.
const std::uint16_t* read_pixels(const ChannelSamples& channel, int x, int y, int count, SampleSpan& span) {
  const int first = x >> channel.shift_x;
  const int samples = ((x + count - 1) >> channel.shift_x) - first + 1;
  SampleSpan shared;
  read_samples(channel, first, y, samples, channel.shift_x == 0 ? span.data() : shared.data());
  if (channel.shift_x == 1) {
    repeat_twice(shared.data(), samples, span.data());
    return span.data() + x % 2;
  }
  for (int i = 0; i < count && channel.shift_x > 1; ++i)
    span[i] = shared[((x + i) >> channel.shift_x) - first];
  return span.data();
}

struct SpanSamples {
  const std::uint16_t *first, *second, *third;
};

struct SpanColors {
  std::array<std::uint8_t, kSpanPixels> blue, green, red;
};

HALOTONE_WIDE_VECTORS void apply_matrix(ColorMatrix matrix, SpanSamples in, int count,
                                        SpanColors& __restrict out) {
  for (int i = 0; i < count; ++i) {
    const Rgb rgb = matrix.rgb<8>(in.first[i], matrix.chroma(in.second[i], in.third[i]));
    out.blue[i] = static_cast<std::uint8_t>(rgb.b);
    out.green[i] = static_cast<std::uint8_t>(rgb.g);
    out.red[i] = static_cast<std::uint8_t>(rgb.r);
  }
}

/// In two loops, since only the first can be vectorized.
HALOTONE_WIDE_VECTORS void apply_tone_map(ColorMatrix matrix, const ToneMap& tone, SpanSamples in, int count,
                                          SpanColors& __restrict out) {
  std::array<std::array<int, kSpanPixels>, 3> levels;
  for (int i = 0; i < count; ++i) {
    const Rgb rgb = matrix.rgb<kToneBits>(in.first[i], matrix.chroma(in.second[i], in.third[i]));
    levels[0][i] = rgb.r;
    levels[1][i] = rgb.g;
    levels[2][i] = rgb.b;
  }
  for (int i = 0; i < count; ++i) {
    const Color color = tone.map({levels[0][i], levels[1][i], levels[2][i]}, tone.gamut);
    out.blue[i] = static_cast<std::uint8_t>(color);
    out.green[i] = static_cast<std::uint8_t>(color >> 8);
    out.red[i] = static_cast<std::uint8_t>(color >> 16);
  }
}

void convert_row(const FrameSamples& frame, const Conversion& conversion, const Rect& window, int y,
                 ImageView out) {
  std::array<SampleSpan, 3> spans;
  SpanColors colors;
  for (int x = 0; x < out.width; x += kSpanPixels) {
    const int count = std::min(kSpanPixels, out.width - x);
    const auto read = [&](const ChannelSamples& channel, SampleSpan& span) {
      return read_pixels(channel, window.x + x, window.y + y, count, span);
    };
    const SpanSamples samples{read(frame.first, spans[0]), read(frame.second, spans[1]),
                              read(frame.third, spans[2])};
    if (conversion.tone) {
      apply_tone_map(conversion.matrix, *conversion.tone, samples, count, colors);
    } else {
      apply_matrix(conversion.matrix, samples, count, colors);
    }
    if (out.format == Format::Gray) {
      std::memcpy(out.row(y) + x, colors.blue.data(), count);
    } else {
      merge_pixels({colors.blue.data(), colors.green.data(), colors.red.data()}, count, out.row(y) + 3 * x);
    }
  }
}

template <class Sample>
[[gnu::always_inline]] inline void mend_row_of(const InterlacedPlane& plane, int y,
                                               std::uint8_t* __restrict to) {
  const LaterRow<Sample> row(plane, y);
  for (int x = 0, samples = plane.samples; x < samples; ++x) reinterpret_cast<Sample*>(to)[x] = row[x];
}

HALOTONE_WIDE_VECTORS void mend_row(const InterlacedPlane& plane, int y, std::uint8_t* __restrict to) {
  if (plane.depth > 8) {
    mend_row_of<std::uint16_t>(plane, y, to);
  } else {
    mend_row_of<std::uint8_t>(plane, y, to);
  }
}

using PlaneStorage = std::array<std::vector<std::uint8_t>, std::tuple_size_v<Planes>>;

Frame deinterlaced(const Frame& frame, PlaneStorage& storage) {
  Frame whole = frame;
  for (int index = 0; index < frame.format.pixels.planes(); ++index) {
    const InterlacedPlane plane = interlaced_plane(frame, index);
    const Size extent = frame.format.pixels.plane_extent(index, frame.format.size);
    storage[index].resize(extent.area());
    whole.planes[index] = {storage[index].data(), extent.width};
    for_each_row(plane.rows, [&](int y) {
      std::uint8_t* to = &storage[index][static_cast<std::size_t>(y) * extent.width];
      if (plane.keeps(y)) {
        std::memcpy(to, plane.now.data + static_cast<std::ptrdiff_t>(y) * plane.now.pitch, extent.width);
      } else {
        mend_row(plane, y, to);
      }
    });
  }
  return whole;
}

}  // namespace

PassFunction prepare_on_cpu(const task::Convert& convert) {
  return [convert, conversion = conversion_for(convert.format, convert.alpha),
          storage = std::make_shared<PlaneStorage>()](const PassInputs& in, ImageView out) {
    const bool whole = convert.format.fields == FieldOrder::Progressive;
    const FrameSamples samples =
        samples_of(whole ? *in.frame : deinterlaced(*in.frame, *storage), convert.alpha);
    for_each_row(out.height, [&](int y) { convert_row(samples, conversion, convert.window, y, out); });
  };
}

}  // namespace halotone
