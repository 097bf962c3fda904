#pragma once

#include <cstring>
#include <vector>

#include "kernels/image/channel_rows.hpp"
#include "kernels/image/image.hpp"

namespace halotone {

/// A row on its way through per-pixel operations. Some want a plane for each channel and some whole colours,
/// so it changes form only when the next one asks for the other.
class WorkRow {
 public:
  explicit WorkRow(int width) : width_(width), bytes_(4 * static_cast<std::size_t>(width)), colors_(width) {}

  void read(ConstImageView picture, int y) {
    pixels_ = picture.row(y);
    form_ = picture.format == Format::Gray ? Form::Planar : Form::Pixels;
    if (form_ == Form::Planar) std::memcpy(plane(0), pixels_, width_);
  }

  void write(ImageView picture, int y) {
    if (picture.format == Format::Gray) {
      std::memcpy(picture.row(y), (*this)[0], width_);
    } else if (form_ == Form::Colors) {
      colors_to_pixels(colors_.data(), width_, picture.row(y));
    } else {
      merge_pixels({(*this)[0], plane(1), plane(2)}, width_, picture.row(y));
    }
  }

  /// Blue, green and red, one after another, and a fourth plane for an operation's own use. A gray row has
  /// only the first.
  std::uint8_t* operator[](int channel) {
    if (form_ == Form::Pixels) split_pixels(pixels_, width_, planes());
    if (form_ == Form::Colors) split_colors(colors_.data(), width_, planes());
    form_ = Form::Planar;
    return plane(channel);
  }

  /// The colours of a row of that many channels.
  Color* colors(int channels) {
    if (form_ == Form::Pixels) pixels_to_colors(pixels_, width_, colors_.data());
    if (form_ == Form::Planar) {
      merge_colors(channels == 1 ? ChannelRows{plane(0), plane(0), plane(0)} : planes(), width_,
                   colors_.data());
    }
    return new_colors();
  }

  /// Room for colours that replace the row. The planes stay readable meanwhile.
  Color* new_colors() {
    form_ = Form::Colors;
    return colors_.data();
  }

  /// Replaces the row. The colours' highest bytes are ignored.
  void unpack(const Color* from) {
    split_colors(from, width_, planes());
    form_ = Form::Planar;
  }

  void spread_gray() {
    for (const int channel : {1, 2}) std::memcpy(plane(channel), (*this)[0], width_);
  }

 private:
  enum class Form : std::uint8_t { Pixels, Planar, Colors };

  std::uint8_t* plane(int channel) { return &bytes_[static_cast<std::size_t>(channel) * width_]; }
  ChannelRows planes() { return {plane(0), plane(1), plane(2)}; }

  int width_;
  Form form_ = Form::Planar;
  const std::uint8_t* pixels_ = nullptr;  // In the picture that was read.
  std::vector<std::uint8_t> bytes_;
  std::vector<Color> colors_;
};

}  // namespace halotone
