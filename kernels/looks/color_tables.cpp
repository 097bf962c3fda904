// Palettes that are bare RGB bytes. They have no signature, so they are told by their length.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "kernels/base/error.hpp"
#include "kernels/looks/palette_formats.hpp"

namespace halotone {
namespace {

constexpr std::size_t kFullTable = std::size_t{3} * kMaxColors;
constexpr std::size_t kCountedTable = kFullTable + 4;
constexpr std::size_t kNesTable = std::size_t{3} * 64;
constexpr std::size_t kNesWithEmphasis = 8 * kNesTable;

bool has_table_length(std::size_t size, std::string_view extension) {
  if (size == kFullTable || size == kCountedTable) return true;
  if (extension == ".pal") return size % 3 == 0 && size <= kNesWithEmphasis;
  const bool usual = size == std::size_t{3} * 16 || size == kNesTable || size == kNesWithEmphasis;
  return usual && extension != ".act";  // A shorter one of Photoshop's is cut short.
}

/// Text and small clips can happen to be as long as a table. Text includes UTF-16, and text that ends in
/// zeros or in DOS's end-of-file mark.
bool is_something_else(std::string_view bytes) {
  constexpr std::array<std::string_view, 5> kSignatures{"JASC-PAL", "GIMP Palette", "GIF8",
                                                        "\x1A\x45\xDF\xA3", "\xEF\xBB\xBF"};
  if (std::ranges::any_of(kSignatures, [&](std::string_view start) { return bytes.starts_with(start); }) ||
      (bytes.size() > 8 && bytes.substr(4, 4) == "ftyp"))
    return true;
  if (bytes.starts_with("\xFF\xFE") && bytes.size() > 5 && bytes[3] == 0 && bytes[5] == 0) return true;
  const auto is_binary = [](unsigned char byte) {
    return byte == 0xFF || (std::iscntrl(byte) != 0 && std::isspace(byte) == 0);
  };
  if (std::ranges::none_of(bytes, is_binary)) return true;
  std::string letters(bytes.substr(bytes.starts_with("\xFE\xFF") ? 2 : 0));
  std::erase_if(letters, [](char byte) { return byte == 0 || byte == 0x1A; });
  if (letters.empty()) return bytes.size() != kFullTable;
  return letters.size() > 6 && letters.find('\n') != std::string::npos &&
         std::ranges::all_of(letters,
                             [](unsigned char byte) { return std::isgraph(byte) || std::isspace(byte); });
}

}  // namespace

std::optional<PaletteBuilder> parse_color_table(std::string_view bytes, std::string_view extension) {
  if (!has_table_length(bytes.size(), extension) || is_something_else(bytes)) return std::nullopt;
  const auto byte_at = [&](std::size_t place) { return static_cast<std::uint8_t>(bytes[place]); };
  PaletteBuilder palette;
  std::size_t length = bytes.size();
  if (length == kCountedTable) {
    // A transparent index follows the count. Aseprite always writes 0 there, so obeying it would drop a
    // colour.
    const int count = byte_at(kFullTable) << 8 | byte_at(kFullTable + 1);
    if (count > kMaxColors)
      throw Error(fmt::format("its colour table claims {} colours. Export it again.", count));
    length = std::size_t{3} * count;
  } else if (length == kNesWithEmphasis) {
    length = kNesTable;
    palette.note = "it is read as the NES's 64 colours. The seven emphasis tables after them are left out.";
  } else if (length != kFullTable && !has_table_length(length, "")) {
    palette.note = fmt::format("it has no header, and is read as {} colours of raw RGB.", length / 3);
  }
  const std::uint8_t highest =
      std::ranges::max(bytes, {}, [](char byte) { return static_cast<std::uint8_t>(byte); });
  const bool six_bits = highest > 0 && highest < 64 && bytes.size() != kCountedTable && extension != ".act";
  if (six_bits) {
    palette.note += palette.note.empty() ? "no" : " No";
    palette.note += " value is over 63, so it is read as VGA's 6 bits a channel, and scaled to 8.";
  }
  const auto level = [&](std::size_t place) -> int {
    return six_bits ? byte_at(place) << 2 | byte_at(place) >> 4 : byte_at(place);
  };
  for (std::size_t at = 0; at < length; at += 3) palette.add(pack({level(at), level(at + 1), level(at + 2)}));
  return palette;
}

}  // namespace halotone
