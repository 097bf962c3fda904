// Lists of hex colours, as people type them and as Lospec and Paint.NET write them.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "kernels/image/notation.hpp"
#include "kernels/looks/palette_formats.hpp"
#include "kernels/looks/palette_lines.hpp"

namespace halotone {
namespace {

struct HexColor {
  std::uint32_t value;
  bool has_alpha;  ///< It has eight digits. Which two are alpha is decided for the file as a whole.
  bool has_hash;
};

std::optional<HexColor> parse_hex_color(std::string_view word) {
  const bool has_hash = word.starts_with('#');
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  if (word.starts_with('#')) word.remove_prefix(1);
  const auto value = parse_number<std::uint32_t>(word, 16);
  if (!value || (word.size() != 6 && word.size() != 8)) return std::nullopt;
  return HexColor{*value, word.size() == 8, has_hash};
}

/// The words of a line, or of its part between semicolons, up to any comment. "# " starts one, unless it is
/// a colour typed with a space.
std::vector<std::string_view> hex_words(std::string_view part) {
  const std::vector<std::string_view> all = split(part, kPaletteSeparators);
  std::vector<std::string_view> words;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] != "#") {
      words.push_back(all[i]);
    } else if (i + 1 == all.size() || !parse_hex_color(all[i + 1])) {
      break;
    }
  }
  return words;
}

bool has_hash_comment(std::string_view part) {
  const std::vector<std::string_view> all = split(part, kPaletteSeparators);
  return std::ranges::count_if(all, [](std::string_view word) { return word != "#"; }) !=
         std::ssize(hex_words(part));
}

bool are_hex_colors(const std::vector<std::string_view>& words) {
  return std::ranges::all_of(words, [](std::string_view word) { return parse_hex_color(word).has_value(); });
}

bool is_mistyped_color(std::string_view word) {
  const auto digits = std::ranges::count_if(word, [](unsigned char letter) { return std::isxdigit(letter); });
  return word.starts_with('#') ||
         (digits >= 4 && word.size() <= 9 && word.find_first_of("0123456789") != std::string_view::npos);
}

/// Where a semicolon starts a comment, besides before words that are no colours.
enum class Semicolons : std::uint8_t {
  Separate,
  CommentAfterSpace,  ///< In a file that has such comments, "; facade" is one too.
  Comment,            ///< Paint.NET cuts a line of eight digits at the first.
};

struct HexList {
  std::vector<HexColor> colors;
  bool has_comments = false;  ///< After a colour and a semicolon.
};

void read_hex_line(std::string_view line, Semicolons semicolons, const PaletteLines& lines, HexList& list) {
  line = line.substr(0, line.find("//"));
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find(';', start), line.size());
    const std::string_view part = line.substr(start, end - start);
    const std::vector<std::string_view> words = hex_words(part);
    if (start > 0) {
      const bool spaced = start > 1 && kWhiteSpace.find(line[start - 2]) != std::string_view::npos;
      const bool after_alpha = !list.colors.empty() && list.colors.back().has_alpha;
      if ((after_alpha && semicolons == Semicolons::Comment) ||
          (spaced && semicolons == Semicolons::CommentAfterSpace))
        return;
      if (!are_hex_colors(words) && (spaced || !is_mistyped_color(words.front()))) {
        list.has_comments = true;
        return;
      }
    }
    for (const std::string_view word : words) {
      const auto color = parse_hex_color(word);
      if (!color) {
        lines.refuse(fmt::format(
            "'{}' is not a colour. Write six hex digits, RRGGBB, and any name after ' ; '.", excerpt(word)));
      }
      list.colors.push_back(*color);
    }
    if (has_hash_comment(part)) return;
    start = end + 1;
  }
}

HexList read_hex_list(std::string_view text, Semicolons semicolons) {
  HexList list;
  PaletteLines lines(text);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    if (!line.starts_with(';')) read_hex_line(line, semicolons, lines, list);
  }
  return list;
}

/// How much one byte of every colour looks like alpha, from least to most.
enum class AlphaSign : std::uint8_t { None, MostlyOpaque, Constant, Opaque };

AlphaSign alpha_sign(const std::vector<HexColor>& colors, int shift) {
  const auto byte_of = [shift](const HexColor& color) { return color.value >> shift & 255; };
  const std::uint32_t first = byte_of(colors.front());
  const auto opaque = std::ranges::count(colors, 255U, byte_of);
  if (opaque == std::ssize(colors)) return AlphaSign::Opaque;
  if (colors.size() > 1 && first != 0 && std::ranges::count(colors, first, byte_of) == std::ssize(colors))
    return AlphaSign::Constant;
  return 2 * opaque >= std::ssize(colors) ? AlphaSign::MostlyOpaque : AlphaSign::None;
}

/// Whether eight digits are Paint.NET's AARRGGBB rather than the web's RRGGBBAA, in a file that does not say.
bool alpha_comes_first(std::vector<HexColor> colors, std::string_view extension, std::string& note) {
  std::erase_if(colors, [](const HexColor& color) { return !color.has_alpha; });
  if (colors.empty()) return true;
  const AlphaSign first = alpha_sign(colors, 24);
  const AlphaSign last = alpha_sign(colors, 0);
  const HexColor& sample = colors.front();
  if (extension == ".txt" && !sample.has_hash && (first >= last || last == AlphaSign::MostlyOpaque))
    return true;
  const std::string readings = fmt::format("{:08X} is {} as AARRGGBB, and {} as RRGGBBAA", sample.value,
                                           color_text(sample.value & kWhite), color_text(sample.value >> 8));
  if (first == AlphaSign::None && last == AlphaSign::None)
    throw Error(readings + ". Write six digits, or say which in a comment, as in '; RRGGBBAA'.");
  const bool comes_first = first == last ? !sample.has_hash : first > last;
  if (first == last || std::max(first, last) != AlphaSign::Opaque) {
    note = fmt::format("{}. It is read as {}. For the other, add the line '; {}'.", readings,
                       comes_first ? "AARRGGBB" : "RRGGBBAA", comes_first ? "RRGGBBAA" : "AARRGGBB");
  }
  return comes_first;
}

}  // namespace

PaletteBuilder parse_hex_palette(std::string_view text, std::string_view extension) {
  const std::string lower = lower_case(text);
  const auto says = [&](const char* word) { return lower.find(word) != std::string::npos; };
  HexList list = read_hex_list(text, says("paint.net") ? Semicolons::Comment : Semicolons::Separate);
  if (list.has_comments) list = read_hex_list(text, Semicolons::CommentAfterSpace);
  PaletteBuilder palette;
  const bool alpha_first = !says("rrggbbaa") && (says("aarrggbb") || says("paint.net") ||
                                                 alpha_comes_first(list.colors, extension, palette.note));
  for (const HexColor& color : list.colors) {
    if (!color.has_alpha) {
      palette.add(color.value);
    } else if ((alpha_first ? color.value >> 24 : color.value & 255) != 0) {
      palette.add(alpha_first ? color.value & kWhite : color.value >> 8);
    }
  }
  return palette;
}

}  // namespace halotone
