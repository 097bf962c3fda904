#include "kernels/custom/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "kernels/base/error.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

class FormulaReader {
 public:
  FormulaReader(std::string_view text, const FormulaNames& names) : rest_(text), names_(names) {}

  std::vector<int> list() {
    std::vector<int> values{static_cast<int>(sum())};
    while (take(',')) values.push_back(static_cast<int>(sum()));
    if (!rest_.empty()) throw Error(fmt::format("'{}' cannot follow a number", excerpt(rest_)));
    return values;
  }

 private:
  static long long within_int(long long value) {
    if (std::abs(value) > std::numeric_limits<int>::max()) throw Error("a number is too large for an int");
    return value;
  }

  static long long divisor(long long value) {
    if (value == 0) throw Error("it divides by zero");
    return value;
  }

  bool take(char sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char sign) {
    if (!take(sign)) throw Error(fmt::format("a '{}' is missing", sign));
  }

  long long sum() {
    for (long long value = product();;) {
      const bool adds = take('+');
      if (!adds && !take('-')) return value;
      value = within_int(adds ? value + product() : value - product());
    }
  }

  long long product() {
    for (long long value = term();;) {
      if (take('*')) {
        value = within_int(value * term());
      } else if (take('/')) {
        value /= divisor(term());
      } else if (take('%')) {
        value %= divisor(term());
      } else {
        return value;
      }
    }
  }

  long long size_of_type() {
    static const FormulaNames kSizes{{"char", 1},    {"unsigned char", 1}, {"uint8_t", 1}, {"short", 2},
                                     {"int", 4},     {"unsigned", 4},      {"float", 4},   {"Color", 4},
                                     {"uchar4", 4},  {"uint32_t", 4},      {"ushort4", 8}, {"int2", 8},
                                     {"uint2", 8},   {"Rgb", 12},          {"float3", 12}, {"int4", 16},
                                     {"float4", 16}, {"uchar3", 3},        {"uint16_t", 2}};
    const std::string_view type = rest_.substr(0, rest_.find(')'));
    rest_.remove_prefix(type.size());
    expect(')');
    const auto found = kSizes.find(trim(type));
    if (found != kSizes.end()) return found->second;
    throw Error(fmt::format("the size of '{}' is not known here, so write it as a number", excerpt(type)));
  }

  long long call(std::string_view function) {
    if (function == "sizeof") return size_of_type();
    if (function != "min" && function != "max" && function != "divide_up" && function != "round_up")
      throw Error(fmt::format("'{}' is none of min, max, divide_up, round_up and sizeof", excerpt(function)));
    const long long first = sum();
    expect(',');
    const long long second = sum();
    expect(')');
    if (function == "min") return std::min(first, second);
    if (function == "max") return std::max(first, second);
    return within_int((first + second - 1) / divisor(second) * (function == "round_up" ? second : 1));
  }

  long long term() {
    constexpr int kMostTerms = 500;  // Which also bounds the depth of these calls.
    if (++terms_ > kMostTerms) throw Error("it is too long");
    if (take('-')) return -term();
    if (take('(')) {
      const long long value = sum();
      expect(')');
      return value;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t+-*/%(),"));
    rest_.remove_prefix(word.size());
    if (word.empty()) throw Error("a number is missing");
    if (const auto number = parse_number<long long>(word)) return within_int(*number);
    if (take('(')) return call(word);
    if (const auto found = names_.find(word); found != names_.end()) return found->second;
    throw Error(fmt::format("'{}' is not known here, where the names are {}", excerpt(word),
                            join(names_, ", ", &FormulaNames::value_type::first)));
  }

  std::string_view rest_;
  const FormulaNames& names_;
  int terms_ = 0;
};

}  // namespace

std::vector<int> evaluate(std::string_view formulas, const FormulaNames& names) {
  return FormulaReader(formulas, names).list();
}

}  // namespace halotone
