#include "kernels/image/frame_format.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/image/geometry.hpp"

namespace halotone {

bool PixelFormat::has_channel(int channel) const {
  return channel == kAlphaChannel ? has_alpha : channel == 0 || model == Model::Rgb || model == Model::Yuv;
}

int PixelFormat::planes() const {
  int count = 0;
  for (int channel = 0; channel < std::ssize(channels); ++channel) {
    if (has_channel(channel)) count = std::max(count, channels[channel].plane + 1);
  }
  return count;
}

Size PixelFormat::channel_size(int channel, Size picture) const {
  if (channel == 0 || channel == kAlphaChannel) return picture;
  return {divide_up(picture.width, 1 << chroma_shift_x), divide_up(picture.height, 1 << chroma_shift_y)};
}

Size PixelFormat::plane_extent(int plane, Size picture) const {
  Size extent;
  for (int channel = 0; channel < std::ssize(channels); ++channel) {
    const ChannelPlace& place = channels[channel];
    if (!has_channel(channel) || place.plane != plane) continue;
    const Size samples = channel_size(channel, picture);
    extent = {std::max(extent.width, place.offset + (samples.width - 1) * place.step + sample_bytes()),
              std::max(extent.height, samples.height)};
  }
  return extent;
}

PixelFormat planar_yuv(int chroma_shift_x, int chroma_shift_y, int depth) {
  const int bytes = depth > 8 ? 2 : 1;
  return {PixelFormat::Model::Yuv, {{{0, bytes}, {1, bytes}, {2, bytes}}}, depth, 0, chroma_shift_x,
          chroma_shift_y};
}

PixelFormat semi_planar_yuv420(int depth) {
  const int bytes = depth > 8 ? 2 : 1;
  return {PixelFormat::Model::Yuv,
          {{{0, bytes}, {1, 2 * bytes}, {1, 2 * bytes, bytes}}},
          depth,
          8 * bytes - depth,
          1,
          1};
}

PixelFormat packed_yuyv() {
  return {PixelFormat::Model::Yuv, {{{0, 2, 0}, {0, 4, 1}, {0, 4, 3}}}, 8, 0, 1, 0};
}

PixelFormat packed_rgb(std::string_view order) {
  PixelFormat pixels{.has_alpha = order.size() == 4};
  for (int place = 0; place < std::ssize(order); ++place)
    pixels.channels.at(std::string_view("rgba").find(order[place])) = {0, static_cast<int>(order.size()),
                                                                       place};
  return pixels;
}

PixelFormat planar_rgb(std::string_view order) {
  PixelFormat pixels = packed_rgb(order);
  for (ChannelPlace& place : pixels.channels) place = {place.offset};
  return pixels;
}

PixelFormat palette_indices(bool alpha) {
  return {.model = PixelFormat::Model::Indexed, .channels = {{{}, {}, {}, {int{alpha}}}}, .has_alpha = alpha};
}

PixelFormat pixel_format_of(Format format) {
  if (format == Format::Gray) return {.model = PixelFormat::Model::Gray};
  return packed_rgb(format == Format::Bgra ? "bgra" : "bgr");
}

FrameFormat::FrameFormat(Layout layout) : size(layout.size), pixels(pixel_format_of(layout.format)) {}

Size FrameFormat::upright_size() const {
  // The bound keeps a wild aspect from overflowing, and leaves it past the limit, to be refused.
  const int width = static_cast<int>(std::lrint(std::clamp(size.width * pixel_aspect, 1.0, 1e9)));
  return orientation.transpose ? Size{size.height, width} : Size{width, size.height};
}

Size FrameFormat::framed_size() const {
  if (framing.size.area() > 0) return framing.size;
  if (!framing.crop.empty()) return framing.crop.size;
  return framing.canvas.area() > 0 ? framing.canvas : upright_size();
}

std::optional<Layout> plain_layout(const FrameFormat& format) {
  if (!format.color.full_range || !format.color.is_ordinary() || format.fields != FieldOrder::Progressive)
    return std::nullopt;
  const Geometry geometry = geometry_of(format);
  if (geometry.window.size != format.size || geometry.scales() || geometry.turn != Orientation())
    return std::nullopt;
  for (const Format plain : {Format::Gray, Format::Bgr}) {
    if (format.pixels == pixel_format_of(plain)) return Layout{format.size, plain};
  }
  return std::nullopt;
}

}  // namespace halotone
