#pragma once

// All that must be known about a source's frame to turn it into the picture that a chain sees.

#include <array>
#include <optional>
#include <string_view>

#include "kernels/image/image.hpp"

namespace halotone {

/// Where one channel's samples are. Sample x of a row is `offset + x * step` bytes into the plane's row.
struct ChannelPlace {
  int plane = 0;
  int step = 1;
  int offset = 0;

  bool operator==(const ChannelPlace&) const = default;
};

/// How samples lie in planes. Samples deeper than 8 bits are little-endian 16-bit words.
struct PixelFormat {
  enum class Model : std::uint8_t { Gray, Rgb, Yuv, Indexed };  ///< Only a target is Indexed.
  static constexpr int kAlphaChannel = 3;

  Model model = Model::Rgb;
  std::array<ChannelPlace, 4>
      channels{};          ///< Y, U, V or R, G, B, then alpha. Gray and Indexed use the first.
  int depth = 8;           ///< Bits a sample, from 8 to 16.
  int shift = 0;           ///< Unused bits below each sample: 6 in P010.
  int chroma_shift_x = 0;  ///< U and V have one sample for each 2^shift pixels.
  int chroma_shift_y = 0;
  bool has_alpha = false;  ///< Straight, not premultiplied.

  [[nodiscard]] int sample_bytes() const { return depth > 8 ? 2 : 1; }
  [[nodiscard]] bool has_channel(int channel) const;
  [[nodiscard]] int planes() const;

  /// The least size that holds the picture, with every chroma sample's pixels whole.
  [[nodiscard]] Size whole_size(Size picture) const {
    return {round_up(picture.width, 1 << chroma_shift_x), round_up(picture.height, 1 << chroma_shift_y)};
  }

  /// How many samples a channel has, across and down, in a picture of that size.
  [[nodiscard]] Size channel_size(int channel, Size picture) const;

  /// The bytes of a plane's row that hold samples, and its rows.
  [[nodiscard]] Size plane_extent(int plane, Size picture) const;

  bool operator==(const PixelFormat&) const = default;
};

/// Y, U and V in a plane each.
PixelFormat planar_yuv(int chroma_shift_x, int chroma_shift_y, int depth = 8);

/// A plane of Y, and one of U and V by turns. NV12, or when deeper, P010 and its like.
PixelFormat semi_planar_yuv420(int depth = 8);

/// One plane of Y, U, Y, V.
PixelFormat packed_yuyv();

/// One plane, with each pixel's bytes in that order, such as "rgba".
PixelFormat packed_rgb(std::string_view order);

/// A plane each, in that order, such as "gbr".
PixelFormat planar_rgb(std::string_view order);

/// A plane of places in a palette, and any alpha in a second.
PixelFormat palette_indices(bool alpha);

/// An Image's own pixels.
PixelFormat pixel_format_of(Format format);

/// Video with no colour tags is BT.709 if it is HD, and else BT.601.
inline bool is_hd(Size size) { return size.width >= 1280 || size.height > 576; }

/// What the samples stand for.
struct ColorDescription {
  enum class Matrix : std::uint8_t { Bt601, Bt709, Bt2020, Smpte240, YCgCo };
  enum class Transfer : std::uint8_t { Sdr, Hlg, Pq, Srgb, Gamma22, Gamma28, Linear };  ///< Sdr is BT.1886's.
  enum class Primaries : std::uint8_t { Bt709, Bt2020, DisplayP3, DciP3, Bt470M, Film };

  Matrix matrix = Matrix::Bt601;  ///< For YUV alone.
  bool full_range = true;
  Transfer transfer = Transfer::Sdr;
  Primaries primaries = Primaries::Bt709;  ///< BT.601's are near enough to count as BT.709's.
  int peak_nits = 0;                       ///< The brightest light in PQ video. Zero for 1,000.
  bool full_range_alpha = true;

  /// Whether its levels are shown as they are. The three usual curves count as one, as on most screens.
  [[nodiscard]] bool is_ordinary() const {
    return primaries == Primaries::Bt709 &&
           (transfer == Transfer::Sdr || transfer == Transfer::Srgb || transfer == Transfer::Gamma22);
  }

  bool operator==(const ColorDescription&) const = default;
};

/// Transposing first, then flipping, gives every quarter turn and mirror.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;

  bool operator==(const Orientation&) const = default;
};

enum class FieldOrder : std::uint8_t { Progressive, TopFirst, BottomFirst };

struct Rect {
  int x = 0;
  int y = 0;
  Size size;

  [[nodiscard]] bool empty() const { return size.area() == 0; }
  bool operator==(const Rect&) const = default;
};

/// Which part of the upright picture the chain sees, and how large. The default is all of it, as it is.
struct Framing {
  Size canvas;  ///< A picture of another size is first fitted into this, with black bars. Zero for its own.
  Rect crop;    ///< Of the canvas. Empty for all of it.
  Size size;    ///< What the crop is scaled to. Zero for its own size.
  bool mirror = false;         ///< Flips the result.
  bool crop_may_move = false;  ///< Only its shape was asked for. Otherwise what lies outside it never shows.

  bool operator==(const Framing&) const = default;
};

struct FrameFormat {
  Size size;  ///< As stored.
  PixelFormat pixels;
  ColorDescription color;
  Orientation orientation;
  double pixel_aspect = 1;  ///< A stored pixel's width over its height.
  FieldOrder fields = FieldOrder::Progressive;
  Framing framing;

  FrameFormat() = default;
  FrameFormat(Size picture, const PixelFormat& samples, const ColorDescription& meaning = {})
      : size(picture), pixels(samples), color(meaning) {}
  FrameFormat(Size picture, Format format) : FrameFormat(Layout{picture, format}) {}
  FrameFormat(Layout layout);  // NOLINT(google-explicit-constructor): an Image is one kind of frame.

  /// Turned, and with square pixels.
  [[nodiscard]] Size upright_size() const;

  /// The picture that the chain is given.
  [[nodiscard]] Size framed_size() const;

  bool operator==(const FrameFormat&) const = default;
};

/// The layout, if frames of that format are a Gray or Bgr picture just as a chain takes it.
std::optional<Layout> plain_layout(const FrameFormat& format);

}  // namespace halotone
