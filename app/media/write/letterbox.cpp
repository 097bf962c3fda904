#include "app/media/write/letterbox.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/backends/cpu/packer.hpp"
#include "kernels/base/parallel.hpp"

namespace halotone {

OutputFrame letterboxed(const OutputFrame& frame, Size size, const BufferPool& pool) {
  if (frame.size() == size) return frame;
  const Target& from = frame.picture;
  const PixelFormat& pixels = from.format.pixels;
  OutputFrame fitted = frame;
  fitted.borrow({size, pixels, from.format.color}, pool);
  const Image bars({size, Format::Bgra});
  const Color dark = from.palette.empty() || pixels.model == PixelFormat::Model::Yuv
                         ? 0
                         : std::ranges::min(from.palette, {}, [](Color color) { return luma(color); });
  std::fill_n(reinterpret_cast<Color*>(bars.view().data), bars.layout().bytes() / sizeof dark,
              from.keeps_alpha() ? dark : dark | kOpaque);
  Packer().pack(bars.view(), fitted.picture);

  const Size inner = fit_inside(frame.size(), size);
  const Size corner{(size.width - inner.width) / 2 >> pixels.chroma_shift_x << pixels.chroma_shift_x,
                    (size.height - inner.height) / 2 >> pixels.chroma_shift_y << pixels.chroma_shift_y};
  for (int channel = 0; channel < std::ssize(pixels.channels); ++channel) {
    if (!pixels.has_channel(channel)) continue;
    const ChannelPlace place = pixels.channels[channel];
    const Size given = pixels.channel_size(channel, frame.size());
    const Size shown = pixels.channel_size(channel, inner);
    const Size start = pixels.channel_size(channel, corner);
    for_each_row(shown.height, [&](int y) {
      const std::uint8_t* source =
          from.planes[place.plane].row(y * given.height / shown.height) + place.offset;
      std::uint8_t* row = fitted.picture.planes[place.plane].row(start.height + y) + place.offset;
      for (int x = 0; x < shown.width; ++x)
        std::memcpy(row + (start.width + x) * place.step, source + x * given.width / shown.width * place.step,
                    pixels.sample_bytes());
    });
  }
  return fitted;
}

}  // namespace halotone
