#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"
#include "kernels/looks/palette_formats.hpp"

namespace halotone {
namespace {

/// Takes bytes from the front, and throws rather than run past the end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Error("it is cut short. Export it again.");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint32_t big_endian(std::size_t count) {
    std::uint32_t value = 0;
    for (const char byte : take(count)) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
  }

  std::uint32_t little_endian(std::size_t count) {
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < count; ++i) value |= big_endian(1) << 8 * i;
    return value;
  }

  double real() {
    const auto value = std::bit_cast<float>(big_endian(4));
    if (!std::isfinite(value)) throw Error("a swatch is damaged. Export it again.");
    return value;
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

PaletteBuilder parse_riff(Cursor cursor) {
  cursor.take(8);
  if (cursor.take(8) != "PAL data") throw Error("it is a RIFF file, but not a palette.");
  cursor.take(6);
  PaletteBuilder palette;
  for (std::uint32_t count = cursor.little_endian(2); count > 0; --count)
    palette.add(cursor.big_endian(4) >> 8);
  return palette;
}

/// Adobe's Lab is relative to D50, so the matrix is the one adapted to that white.
Color from_lab(double lightness, double a, double b) {
  const auto expand = [](double t) { return t > 6.0 / 29 ? t * t * t : (t - 4.0 / 29) * 108 / 841; };
  const auto encode = [](double light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  };
  const double middle = (lightness + 16) / 116;
  const double x = 0.96422 * expand(middle + a / 500);
  const double y = expand(middle);
  const double z = 0.82521 * expand(middle - b / 200);
  return color_from_fractions(encode(3.1338561 * x - 1.6168667 * y - 0.4906146 * z),
                              encode(-0.9787684 * x + 1.9161415 * y + 0.0334540 * z),
                              encode(0.0719453 * x - 0.2289914 * y + 1.4052427 * z));
}

Color read_swatch(Cursor block) {
  block.take(2 * std::size_t{block.big_endian(2)});  // Its name, in UTF-16.
  const std::string model = lower_case(block.take(4));
  const double first = block.real();
  if (model == "gray") return color_from_fractions(first, first, first);
  const double second = block.real();
  const double third = block.real();
  if (model == "rgb ") return color_from_fractions(first, second, third);
  if (model == "lab ") return from_lab(100 * first, second, third);
  if (model != "cmyk")
    throw Error(fmt::format("a swatch has the unknown colour model '{}'. Export it as RGB.", excerpt(model)));
  const double white = 1 - block.real();
  return color_from_fractions((1 - first) * white, (1 - second) * white, (1 - third) * white);
}

PaletteBuilder parse_swatch_exchange(Cursor cursor) {
  constexpr std::uint32_t kSwatch = 1;
  constexpr std::uint32_t kGroupStart = 0xC001;
  constexpr std::uint32_t kGroupEnd = 0xC002;
  cursor.take(8);
  const std::uint32_t promised = cursor.big_endian(4);
  PaletteBuilder palette;
  for (std::uint32_t block = 0; block < promised || !cursor.done(); ++block) {
    const std::uint32_t type = cursor.big_endian(2);
    const Cursor body(cursor.take(cursor.big_endian(4)));
    if (type == kSwatch) {
      palette.add(read_swatch(body));
    } else if (type != kGroupStart && type != kGroupEnd) {
      throw Error("a block is damaged. Export it again.");
    }
  }
  return palette;
}

Color from_hsb(double hue, double saturation, double brightness) {
  const auto channel = [&](int sixths) {
    const double turned = std::fmod(sixths + 6 * hue, 6);
    return brightness * (1 - saturation * std::clamp(std::min(turned, 4 - turned), 0.0, 1.0));
  };
  return color_from_fractions(channel(5), channel(3), channel(1));
}

/// One of Photoshop's .aco swatches: a colour model, and four channels of 16 bits.
Color read_photoshop_swatch(Cursor swatch) {
  enum Model : std::uint8_t { kRgb = 0, kHsb = 1, kCmyk = 2, kLab = 7, kGray = 8 };
  const std::uint32_t model = swatch.big_endian(2);
  std::array<int, 4> values{};
  for (int& value : values) value = static_cast<int>(swatch.big_endian(2));
  const auto share = [&](int channel) { return values[channel] / 65535.0; };
  const auto hundredths = [&](int channel) { return static_cast<std::int16_t>(values[channel]) / 100.0; };
  switch (model) {
    case kRgb:  // Writers multiply a byte by 256 or by 257, and the high byte is right for both.
      return pack({values[0] >> 8, values[1] >> 8, values[2] >> 8});
    case kHsb:
      return from_hsb(share(0), share(1), share(2));
    case kCmyk:  // Zero is full ink.
      return color_from_fractions(share(0) * share(3), share(1) * share(3), share(2) * share(3));
    case kLab:
      return from_lab(hundredths(0), hundredths(1), hundredths(2));
    case kGray: {  // The percentage of black.
      const double level = 1 - hundredths(0) / 100;
      return color_from_fractions(level, level, level);
    }
    default:
      throw Error(
          fmt::format("a swatch has colour model {}, such as a Pantone book's, and no colour of its own. "
                      "Export it as RGB.",
                      model));
  }
}

/// The swatches of an .aco file. Version 2 adds names, and stands alone or repeats the colours of version 1.
std::vector<std::string_view> photoshop_swatches(Cursor cursor) {
  const std::uint32_t version = cursor.big_endian(2);
  if (version != 1 && version != 2) throw Error("it is not Photoshop's swatches of version 1 or 2.");
  const std::uint32_t count = cursor.big_endian(2);
  std::vector<std::string_view> swatches;
  while (swatches.size() < count) {
    swatches.push_back(cursor.take(10));
    if (version == 2) cursor.take(2 * std::size_t{cursor.big_endian(4)});
  }
  // Photoshop 2020 and later end the file with the swatches' groups.
  if (cursor.done() || cursor.rest().starts_with("8BIM")) return swatches;
  if (version == 2 || count == 0 || cursor.big_endian(4) != (2 << 16 | count))
    throw Error("it holds more than the swatches that it counts. Export it again.");
  return swatches;
}

/// The format has no signature, so bytes under another name count as swatches only if they all add up.
std::optional<PaletteBuilder> parse_photoshop_swatches(std::string_view bytes, bool named_so) {
  if (!bytes.starts_with('\0')) return std::nullopt;
  std::vector<std::string_view> swatches;
  try {
    swatches = photoshop_swatches(Cursor(bytes));
  } catch (const Error&) {
    if (named_so) throw;
    return std::nullopt;
  }
  PaletteBuilder palette;
  for (const std::string_view swatch : swatches) palette.add(read_photoshop_swatch(Cursor(swatch)));
  return palette;
}

PaletteBuilder read_sprite_palette(Cursor chunk) {
  chunk.take(4);
  const std::uint64_t first = chunk.little_endian(4);
  const std::uint64_t last = chunk.little_endian(4);
  chunk.take(8);
  PaletteBuilder palette;
  for (std::uint64_t index = first; index <= last; ++index) {
    const bool named = (chunk.little_endian(2) & 1) != 0;
    const std::uint32_t rgba = chunk.big_endian(4);
    if ((rgba & 255) != 0) palette.add(rgba >> 8);
    if (named) chunk.take(chunk.little_endian(2));
  }
  return palette;
}

/// The form that Aseprite writes for a palette of opaque colours.
PaletteBuilder read_short_sprite_palette(Cursor chunk) {
  PaletteBuilder palette;
  for (std::uint32_t packets = chunk.little_endian(2); packets > 0; --packets) {
    chunk.take(1);
    const std::uint32_t count = chunk.big_endian(1);
    for (std::uint32_t i = 0; i < (count == 0 ? 256 : count); ++i) palette.add(chunk.big_endian(3));
  }
  return palette;
}

/// The palette that an Aseprite sprite's first frame holds.
PaletteBuilder parse_sprite(Cursor cursor) {
  constexpr std::uint32_t kPaletteChunk = 0x2019;
  constexpr std::uint32_t kShortPaletteChunk = 4;
  const auto take_sized = [](Cursor& from) {  // A frame's or a chunk's length counts its own four bytes.
    return Cursor(from.take(std::max(from.little_endian(4), 4U) - 4));
  };
  cursor.take(128);
  Cursor frame = take_sized(cursor);
  frame.take(12);
  std::optional<PaletteBuilder> short_form;
  while (!frame.done()) {
    Cursor chunk = take_sized(frame);
    const std::uint32_t type = chunk.little_endian(2);
    if (type == kPaletteChunk) return read_sprite_palette(chunk);
    if (type == kShortPaletteChunk) short_form = read_short_sprite_palette(chunk);
  }
  if (!short_form) throw Error("it is an Aseprite sprite that holds no palette. Export one as .gpl.");
  return *short_form;
}

}  // namespace

Color color_from_fractions(double red, double green, double blue) {
  const auto level = [](double fraction) {
    return static_cast<int>(std::lround(255 * std::clamp(fraction, 0.0, 1.0)));
  };
  return pack({level(red), level(green), level(blue)});
}

std::optional<PaletteBuilder> parse_binary_palette(std::string_view bytes, std::string_view extension) {
  if (bytes.starts_with("RIFF")) return parse_riff(Cursor(bytes));
  if (bytes.starts_with("ASEF")) return parse_swatch_exchange(Cursor(bytes));
  if (bytes.starts_with("PK\3\4"))
    throw Error(
        "it is a ZIP archive, such as Krita's .kpl or Procreate's .swatches. Export the palette as .gpl.");
  if (bytes.starts_with(std::string_view("8BCB\0", 5)))  // Without its version, that starts a green in hex.
    throw Error(
        "it is an Adobe colour book. Add its colours to the swatches, and export those as .ase or .aco.");
  if (bytes.size() > 6 && bytes.substr(4, 2) == "\xE0\xA5") {
    if (bytes.size() > 134 && bytes.substr(132, 2) == "\xFA\xF1") return parse_sprite(Cursor(bytes));
    if (!parse_color_table(bytes, extension))
      throw Error("it is an Aseprite sprite that is cut short or damaged. Export its palette as .gpl.");
  }
  return parse_photoshop_swatches(bytes, extension == ".aco");
}

}  // namespace halotone
