#include "kernels/text.hpp"

#include <fmt/format.h>

#include <cctype>

namespace halotone {

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kWhiteSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kWhiteSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::optional<Size> parse_size(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const Size size{parse_number<int>(text.substr(0, cross)).value_or(0),
                  parse_number<int>(text.substr(cross + 1)).value_or(0)};
  if (size.width < 1 || size.height < 1) return std::nullopt;
  return size;
}

std::string to_text(Size size) { return fmt::format("{}x{}", size.width, size.height); }

std::optional<Color> parse_color(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  if (text.size() != 6) return std::nullopt;
  return parse_number<Color>(text, 16);
}

std::string color_text(Color color) { return fmt::format("{:06X}", color); }

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) result.append(letter == '"' ? 2 : 1, letter);
  return result + '"';
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string result(text.substr(0, kLongest));
  std::ranges::replace_if(result, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, '?');
  return text.size() > kLongest ? result + "..." : result;
}

}  // namespace halotone
