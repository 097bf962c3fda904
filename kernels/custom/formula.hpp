#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace halotone {

using FormulaNames = std::map<std::string_view, int>;

/// The values of whole-number formulas between commas, as C would work them out: + - * / %, brackets, min,
/// max, divide_up, round_up, sizeof of a plain type, and `names`. Throws Error, with a clause.
std::vector<int> evaluate(std::string_view formulas, const FormulaNames& names);

}  // namespace halotone
