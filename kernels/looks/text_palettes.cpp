#include <fmt/format.h>

#include "kernels/looks/palette_formats.hpp"
#include "kernels/looks/palette_lines.hpp"

namespace halotone {
namespace {

/// A row of decimal channels. A colour that is fully transparent is a placeholder, and is left out.
void add_row(std::string_view line, bool has_alpha, const PaletteLines& lines, PaletteBuilder& palette) {
  const std::vector<std::string_view> words = split(line, kPaletteSeparators);
  const auto channel = [&](std::size_t place) {
    const int level = place < words.size() ? parse_number<int>(words[place]).value_or(-1) : -1;
    if (level < 0 || level > 255) {
      lines.refuse(fmt::format("'{}' is not {} numbers from 0 to 255. Mend or remove it.", excerpt(line),
                               has_alpha ? "four" : "three"));
    }
    return level;
  };
  const Color color = pack({channel(0), channel(1), channel(2)});
  if (!has_alpha || channel(3) != 0) palette.add(color);
}

/// A row up to its comment. Semicolons part the channels in a row that has one before its third number.
std::string_view without_comment(std::string_view row) {
  row = row.substr(0, std::min(row.find('#'), row.find("//")));
  const std::string_view before = row.substr(0, row.find(';'));
  const std::size_t numbers = split(before, kPaletteSeparators).size();
  if (numbers >= 3) return before;
  const std::vector<std::string_view> words = split(row, kPaletteSeparators);
  return words.empty() || (numbers == 0 && !parse_number<int>(words.front())) ? std::string_view() : row;
}

PaletteBuilder read_gimp(PaletteLines& lines) {
  PaletteBuilder palette;
  bool has_alpha = false;
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    const std::string lower = lower_case(line);
    if (lower.starts_with("channels:")) {
      has_alpha = lower.ends_with("rgba");
    } else if (!lower.starts_with("name:") && !lower.starts_with("columns:") &&
               !without_comment(line).empty()) {
      add_row(line, has_alpha, lines, palette);
    }
  }
  return palette;
}

PaletteBuilder read_jasc(PaletteLines& lines) {
  // The count is often wrong, so the rows are believed instead.
  for (const char* part : {"version", "count"}) {
    const std::vector<std::string_view> words = split(without_comment(lines.next()), kPaletteSeparators);
    if (words.empty() || !parse_number<int>(words[0]) || (words.size() > 1 && parse_number<int>(words[1])))
      lines.refuse(fmt::format("a JASC palette needs its {} here.", part));
  }
  PaletteBuilder palette;
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    const std::string_view row = without_comment(line);
    const std::size_t numbers = split(row, kPaletteSeparators).size();
    if (numbers > 4)
      lines.refuse(
          fmt::format("'{}' is more than one colour. Put each on a line of its own.", excerpt(line)));
    if (numbers > 0) add_row(row, numbers == 4, lines, palette);
  }
  return palette;
}

}  // namespace

PaletteBuilder parse_text_palette(std::string_view text, std::string_view extension) {
  PaletteLines lines(text);
  const std::string_view first = lines.next();
  const std::string signature = join(split(lower_case(first), kPaletteSeparators), " ");
  if (signature == "gimp palette") return read_gimp(lines);
  if (signature == "jasc-pal") return read_jasc(lines);
  if (first.starts_with('{') || (first.starts_with('[') && trim(text).ends_with(']')))
    return parse_json_palette(text);
  if (first.starts_with('<'))
    throw Error("it is XML or a web page, such as Scribus's or LibreOffice's colours. Export them as .gpl.");
  return parse_hex_palette(text, extension);
}

}  // namespace halotone
