#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "kernels/image/color.hpp"

namespace halotone {

inline constexpr int kMaxSide = 16384;

/// The rows that halotone allocates are padded to a multiple of this many pixels, the pixel buffer's too.
/// Kernels may therefore read and write whole 16-byte words at any width.
inline constexpr int kRowAlignment = 64;

HALOTONE_PORTABLE int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
HALOTONE_PORTABLE int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

/// A half goes to the even one.
inline int nearest_int(double value) { return static_cast<int>(std::lrint(value)); }

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] std::size_t area() const { return static_cast<std::size_t>(width) * height; }
  bool operator==(const Size&) const = default;
};

enum class Format : std::uint8_t {
  Gray,
  Bgr,
  Bgra,  ///< What a chain's last pass writes, with straight alpha.
};

HALOTONE_PORTABLE int bytes_per_pixel(Format format) {
  if (format == Format::Bgra) return 4;
  return format == Format::Bgr ? 3 : 1;
}

struct Layout {
  Size size;
  Format format = Format::Bgr;

  /// The pitch with which it is allocated.
  [[nodiscard]] int pitch() const { return round_up(size.width, kRowAlignment) * bytes_per_pixel(format); }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(pitch()) * size.height; }
  /// The bytes without the rows' padding.
  [[nodiscard]] std::size_t pixel_bytes() const { return size.area() * bytes_per_pixel(format); }
  bool operator==(const Layout&) const = default;
};

/// Pixels that something else owns, in host or device memory. On the host any pitch will do.
template <class Byte>
struct BasicImageView {
  Byte* data = nullptr;
  int width = 0;
  int height = 0;
  int pitch = 0;  ///< Bytes from one row to the next.
  Format format = Format::Bgr;

  /// Any view can be read.
  template <class Other,
            class = std::enable_if_t<std::is_same_v<Other, const Byte> && !std::is_const_v<Byte>>>
  HALOTONE_PORTABLE operator BasicImageView<Other>() const {
    return {data, width, height, pitch, format};
  }

  [[nodiscard]] HALOTONE_PORTABLE Byte* row(int y) const {
    return data + static_cast<std::ptrdiff_t>(y) * pitch;
  }
  [[nodiscard]] HALOTONE_PORTABLE bool contains(int x, int y) const { return x < width && y < height; }
  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] Layout layout() const { return {size(), format}; }
  [[nodiscard]] int row_bytes() const { return width * bytes_per_pixel(format); }

  /// A gray pixel reads as three equal channels.
  [[nodiscard]] HALOTONE_PORTABLE Color get(int x, int y) const {
    const std::uint8_t* pixel = row(y) + x * bytes_per_pixel(format);
    if (format == Format::Gray) return gray_color(pixel[0]);
    return pack({pixel[2], pixel[1], pixel[0]});
  }

  /// A gray image keeps the blue channel.
  HALOTONE_PORTABLE void set(int x, int y, Color color) const {
    std::uint8_t* pixel = row(y) + x * bytes_per_pixel(format);
    if (format == Format::Bgra) {
      *reinterpret_cast<Color*>(pixel) = color | kOpaque;
      return;
    }
    pixel[0] = static_cast<std::uint8_t>(color);
    if (format == Format::Gray) return;
    pixel[1] = static_cast<std::uint8_t>(color >> 8);
    pixel[2] = static_cast<std::uint8_t>(color >> 16);
  }
};

using ImageView = BasicImageView<std::uint8_t>;
using ConstImageView = BasicImageView<const std::uint8_t>;

/// Memory that was allocated for that layout.
inline ImageView view_of(void* data, Layout layout) {
  return {static_cast<std::uint8_t*>(data), layout.size.width, layout.size.height, layout.pitch(),
          layout.format};
}

enum class Memory : std::uint8_t { Pageable, Pinned, Device };

/// Host pixels, zeroed at first. Pinned memory needs a GPU.
class Image {
 public:
  Image() = default;
  explicit Image(Layout layout, Memory memory = Memory::Pageable);

  [[nodiscard]] ImageView view() const { return view_of(bytes_.get(), layout_); }
  [[nodiscard]] Layout layout() const { return layout_; }

  /// Allocates only when the layout changes, and then keeps no pixels.
  void reshape(Layout layout, Memory memory = Memory::Pageable);

 private:
  Layout layout_;
  std::unique_ptr<void, void (*)(void*)> bytes_{nullptr, nullptr};
};

/// Copies between host images of one size, converting among Gray, Bgr and Bgra.
void convert(ConstImageView from, ImageView to);
Image converted(ConstImageView from, Format format);

/// The picture cropped to that shape about its middle, and scaled.
Image scaled_to(ConstImageView picture, Size size);

/// Whether two host images show the same picture, whatever their formats.
bool same_picture(ConstImageView a, ConstImageView b);

/// The largest size of `content`'s shape that fits in `bounds`.
Size fit_inside(Size content, Size bounds);

/// Throws unless each side is from 1 to kMaxSide. `what` names the picture in the message.
void require_size_within_limits(Size size, const char* what);

/// OpenCV's reflect-101 border: ... 2 1 | 0 1 2 ..., repeated until the index lands inside.
HALOTONE_PORTABLE int reflect(int index, int length) {
  if (length == 1) return 0;
  while (index < 0 || index >= length) index = index < 0 ? -index : 2 * length - 2 - index;
  return index;
}

}  // namespace halotone
