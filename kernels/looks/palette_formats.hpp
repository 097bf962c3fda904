#pragma once

// A reader for each kind of palette file. `extension` is in lower case, with its dot, and may be empty. It
// decides only where the content cannot.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "kernels/image/color.hpp"

namespace halotone {

/// Colours in order. Repeats are dropped, which also removes the padding of fixed-size formats.
class PaletteBuilder {
 public:
  void add(Color color) {
    if (seen_.insert(color).second) colors_.push_back(color);
  }

  [[nodiscard]] const Palette& colors() const { return colors_; }

  std::string note;  ///< For the user, where the file could have been read another way.

 private:
  Palette colors_;
  std::unordered_set<Color> seen_;
};

/// From channels of 0 to 1. Any beyond are clipped.
Color color_from_fractions(double red, double green, double blue);

/// The colours of a file in any format, however many. Throws if there are none.
PaletteBuilder parse_any_palette(std::string_view bytes, std::string_view extension);

/// RIFF, Adobe's swatches or an Aseprite sprite. Nothing if the bytes are none of those.
std::optional<PaletteBuilder> parse_binary_palette(std::string_view bytes, std::string_view extension);

/// Bare RGB bytes, as Photoshop, emulators and DOS games keep them. Nothing if the bytes are text, or of no
/// table's length.
std::optional<PaletteBuilder> parse_color_table(std::string_view bytes, std::string_view extension);

/// GIMP, JASC, Paint.NET, JSON, or a list of hex colours.
PaletteBuilder parse_text_palette(std::string_view text, std::string_view extension);
PaletteBuilder parse_hex_palette(std::string_view text, std::string_view extension);

/// Pixelorama's or Lospec's.
PaletteBuilder parse_json_palette(std::string_view text);

}  // namespace halotone
