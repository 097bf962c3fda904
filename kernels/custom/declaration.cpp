#include "kernels/custom/declaration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "kernels/base/text.hpp"
#include "kernels/custom/formula.hpp"

namespace halotone {
namespace {

constexpr std::string_view kBetweenWords = " \t\r\n\v\f!\"#%&'()*+,-./:;<=>?[\\]^{|}~";

/// The text with spaces in place of its comments, and its lines where they were.
std::string without_comments(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    } else if (const bool is_block = text.compare(at, 2, "/*") == 0;
               is_block || text.compare(at, 2, "//") == 0) {
      const std::size_t found = text.find(is_block ? "*/" : "\n", at + 2);
      const std::size_t end = found == std::string::npos ? text.size() : found + (is_block ? 2 : 0);
      for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
      --at;
    }
  }
  return text;
}

/// Takes the first word off `text`.
std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view first = text.substr(0, text.find_first_of(" \t("));
  text = trim(text.substr(first.size()));
  return first;
}

double slider_number(std::string_view text, bool whole) {
  const std::string_view digits = text.substr(0, text.find_first_of("fF"));
  const double number = parse_number<double>(digits).value_or(NAN);
  if (std::abs(number) <= 1e9 && text.size() <= digits.size() + 1 && (!whole || number == std::floor(number)))
    return number;
  throw Error(
      fmt::format("'{}' is not a {}number of at most nine digits", excerpt(text), whole ? "whole " : ""));
}

Slider read_slider(std::string_view text) {
  const std::size_t quote = text.find('"');
  std::string head(text.substr(0, quote));
  // clang-format takes a minus sign here for a subtraction.
  for (std::size_t gap = 0; (gap = head.find("- ")) != std::string::npos;) head.erase(gap + 1, 1);
  const std::vector<std::string_view> words = split(head, " \t=");
  if (words.size() != 7 || (words[0] != "int" && words[0] != "float") || words[3] != "from" ||
      words[5] != "to")
    throw Error("write a slider as: slider float amount = 0.5 from 0 to 1 \"What it does.\"");
  Slider slider{.name = std::string(words[1]), .key = lower_case(words[1]), .whole = words[0] == "int"};
  if (slider.key.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") != std::string::npos ||
      parse_number<int>(slider.key.substr(0, 1)))
    throw Error(fmt::format("'{}' cannot be a name: use letters, digits and _", excerpt(slider.name)));
  constexpr std::array<std::string_view, 5> kTaken{"file", "enabled", "name", "variant", "block"};
  if (std::ranges::count(kTaken, slider.key) > 0)
    throw Error(fmt::format("every stage has a '{}' already, so choose another name", slider.key));
  const double initial = slider_number(words[2], slider.whole);
  slider.low = slider_number(words[4], slider.whole);
  slider.high = slider_number(words[6], slider.whole);
  if (slider.low >= slider.high || initial < slider.low || initial > slider.high)
    throw Error("a slider runs from its lower end to its higher, and starts between them");
  slider.initial = fmt::format("{}", initial + 0.0);
  if (quote != std::string_view::npos) slider.help = text.substr(quote + 1, text.rfind('"') - quote - 1);
  return slider;
}

void read_block(std::string_view text, Declaration& declaration) {
  constexpr std::string_view kFixed = "fixed";
  declaration.fixed_block = text.ends_with(kFixed);
  if (declaration.fixed_block) text.remove_suffix(kFixed.size());
  const std::vector<std::string_view> sides = split(text, " \t,x");
  const auto side = [&](std::size_t which) {
    return sides.size() == 2 ? parse_number<int>(sides[which]).value_or(0) : 0;
  };
  if (side(0) < 1 || side(1) < 1 || 1LL * side(0) * side(1) > kMaxBlockThreads)
    throw Error(fmt::format("write a block of at most {} threads as: block 32, 8", kMaxBlockThreads));
  declaration.block = {side(0), side(1)};
}

void read_pragma(std::string_view keyword, std::string_view rest, int line, Declaration& declaration) {
  if (keyword == "rival") {
    declaration.rival = find_rival(rest);
    declaration.rival_line = line;
    if (declaration.rival == nullptr) {
      throw Error(fmt::format("'{}' takes no rival. These do: {}", excerpt(rest),
                              join(rivals(), ", ", &Rival::filter)));
    }
  } else if (keyword == "block") {
    read_block(rest, declaration);
  } else if (keyword == "grid" || keyword == "shared") {
    (keyword == "grid" ? declaration.grid : declaration.shared) =
        Declaration::Formula{std::string(rest), line};
  } else if (keyword == "slider") {
    Slider slider = read_slider(rest);
    if (std::ranges::count(declaration.sliders, slider.key, &Slider::key) > 0)
      throw Error(fmt::format("there is a slider '{}' already", slider.key));
    if (declaration.sliders.size() == abi::kMostSliders)
      throw Error(fmt::format("an effect has at most {} sliders", abi::kMostSliders));
    declaration.sliders.push_back(std::move(slider));
  } else {
    throw Error(fmt::format("'{}' is none of slider, rival, block, grid and shared", excerpt(keyword)));
  }
}

/// What is wrong with the file as a whole. `lines` has the first line of each kind of pragma.
void check_kind(const Declaration& declaration, const std::map<std::string, int>& lines,
                std::string_view code, std::vector<Diagnostic>& errors) {
  for (const auto& [keyword, line] : lines) {
    if (declaration.rival != nullptr && keyword == "slider")
      errors.push_back({line, true, "a rival has its filter's parameters, and no sliders of its own"});
    if (declaration.rival == nullptr && (keyword == "grid" || keyword == "shared"))
      errors.push_back(
          {line, true,
           "only a rival chooses this. For one, add a line such as: #pragma halotone rival blur"});
  }
  const std::vector<std::string_view> words = split(code, kBetweenWords);
  if (errors.empty() && declaration.rival == nullptr && std::ranges::count(words, "effect") == 0) {
    errors.push_back({1, true,
                      "there is neither a function 'effect' nor a line '#pragma halotone rival FILTER'. "
                      "'halotone kernel new' writes a starter of either kind"});
  }
}

std::vector<int> values_of(const Declaration& declaration, const Declaration::Formula& formula,
                           std::size_t count, Size picture, Block threads, int amount) {
  FormulaNames names{{"width", picture.width},
                     {"height", picture.height},
                     {"blockDim.x", threads.width},
                     {"blockDim.y", threads.height}};
  if (declaration.rival != nullptr && declaration.rival->amount != nullptr)
    names[declaration.rival->amount_name] = amount;
  try {
    std::vector<int> values = evaluate(formula.text, names);
    if (values.size() == count) return values;
    throw Error(count == 1 ? "it takes one number, of bytes"
                           : "it takes two numbers, of blocks across and down");
  } catch (const Error& error) {
    throw CompileError(declaration.path, {{formula.line, true, error.what()}});
  }
}

/// Each call of a method named get or set, with the macro that rival.cuh explains before its first argument.
std::string with_lines_passed(std::string_view text) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t open = text.find('('); open != std::string_view::npos; open = text.find('(', open + 1)) {
    const std::string_view before = trim(text.substr(0, open));
    const std::string_view after = trim(text.substr(open + 1));
    const auto calls = [&](std::string_view method) { return before.ends_with(method); };
    if (!(calls(".get") || calls(".set") || calls("->get") || calls("->set")) || after.starts_with(')') ||
        after.starts_with('{'))
      continue;
    result.append(text.substr(copied, open + 1 - copied)).append("HALOTONE_AT ");
    copied = open + 1;
  }
  return result.append(text.substr(copied));
}

}  // namespace

std::string diagnostics_text(std::string_view file, const std::vector<Diagnostic>& diagnostics) {
  return join(diagnostics, "\n", [&](const Diagnostic& diagnostic) {
    return fmt::format("{}:{}: {}: {}", file, diagnostic.line, diagnostic.is_error ? "error" : "warning",
                       diagnostic.text);
  });
}

KernelShape Declaration::shape(Size picture, Block threads, int amount) const {
  constexpr int kMostBlocksDown = 65535;
  const std::vector<int> blocks = values_of(*this, grid, 2, picture, threads, amount);
  const int bytes = values_of(*this, shared, 1, picture, threads, amount).front();
  if (bytes < 0 || bytes > 1 << 30)
    throw CompileError(path, {{shared.line, true, fmt::format("it comes to {} bytes", bytes)}});
  // Far more blocks than pixels is a slip, and could hold the GPU for minutes on the smallest picture.
  const double most = 4.0 * static_cast<double>(picture.area()) + 65536;
  if (std::min(blocks[0], blocks[1]) < 1 || blocks[1] > kMostBlocksDown ||
      1.0 * blocks[0] * blocks[1] > most) {
    throw CompileError(
        path, {{grid.line, true,
                fmt::format("it comes to {} by {} blocks for {}x{} pixels{}", blocks[0], blocks[1],
                            picture.width, picture.height,
                            std::min(blocks[0], blocks[1]) < 1 ? ", so round up with divide_up" : "")}});
  }
  return {{blocks[0], blocks[1]}, threads, bytes};
}

Size Declaration::tile(Size picture, Block threads, int amount) const {
  constexpr int kFar = 1 << 22;
  const auto side = [&](Size probe, std::size_t axis, int length) {
    const int blocks = std::max(1, values_of(*this, grid, 2, probe, threads, amount)[axis]);
    const int pixels = std::max(1, static_cast<int>(std::lround(1.0 * kFar / blocks)));
    return pixels > kMaxSide ? length : pixels;
  };
  return {side({kFar, 1}, 0, picture.width), side({1, kFar}, 1, picture.height)};
}

Declaration read_declaration(const std::string& path, std::string_view text) {
  Declaration declaration{.path = path, .text = std::string(text)};
  const std::string code = without_comments(declaration.text);
  std::vector<Diagnostic> errors;
  std::map<std::string, int> first_lines;
  std::string statement;
  int line = 0;
  for (std::size_t start = 0; start <= code.size();) {
    const std::size_t end = std::min(code.find('\n', start), code.size());
    statement += trim(std::string_view(code).substr(start, end - start));
    start = end + 1;
    ++line;
    if (statement.ends_with('\\')) {
      statement.back() = ' ';
      continue;
    }
    const std::string whole = std::exchange(statement, {});
    const std::vector<std::string_view> words = split(whole, kBetweenWords);
    declaration.reads_last = declaration.reads_last || std::ranges::count(words, "last") > 0;
    if (std::ranges::count(words, "__shared__") > 0) {
      declaration.warnings.push_back({line, false,
                                      "indices into a __shared__ array are not checked, and a wrong one can "
                                      "fault the GPU. A Tile is checked"});
    }
    std::string_view rest = std::string_view(whole).substr(whole.starts_with('#') ? 1 : whole.size());
    if (take_word(rest) != "pragma" || take_word(rest) != "halotone") continue;
    try {
      const std::string_view keyword = take_word(rest);
      if (!first_lines.emplace(keyword, line).second && keyword != "slider")
        throw Error(fmt::format("there is a '{}' line already", excerpt(keyword)));
      read_pragma(keyword, rest, line, declaration);
    } catch (const Error& error) {
      errors.push_back({line, true, error.what()});
    }
  }
  if (errors.empty()) check_kind(declaration, first_lines, code, errors);
  if (!errors.empty()) throw CompileError(path, std::move(errors));
  std::ignore = declaration.shape({1920, 1080}, declaration.block, 3);
  return declaration;
}

std::string program_text(const Declaration& declaration) {
  const std::string file =
      fmt::format("#line 1 \"{}\"\n{}\n\n", kUserFileName,
                  declaration.rival != nullptr ? with_lines_passed(declaration.text) : declaration.text);
  if (const Rival* rival = declaration.rival) {
    // A kernel is launched with bare bytes, so its parameters must be exactly those that it is given.
    return fmt::format(
        "#include \"kernels/custom/rival.cuh\"\n{0}#line {1}\n"
        "static_assert(halotone::kSameType<decltype({2}), void({3})>, \"write it as: __global__ void "
        "{2}({3})\");\n",
        file, declaration.rival_line, rival->filter, rival->parameters);
  }
  const auto field = [](const Slider& slider) {
    return fmt::format("{} {}; ", slider.whole ? "int" : "float", slider.name);
  };
  return fmt::format("struct Params {{ {}}};\n#include \"kernels/custom/effect.cuh\"\n{}",
                     join(declaration.sliders, "", field), file);
}

std::string entry_name(const Declaration& declaration) {
  return std::string(declaration.rival != nullptr ? declaration.rival->filter : "halotone_effect");
}

}  // namespace halotone
