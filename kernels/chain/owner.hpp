#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace halotone {

using StageId = std::uint64_t;

/// Who keeps tables and memory from plan to plan. No value of a stage is part of it.
struct Owner {
  StageId stage = 0;      ///< Zero for work that is no one stage's.
  std::string_view work;  ///< The name of a filter or a pass, which lasts for ever.
  int turn = 0;           ///< A stage may do the same work twice, as on colour and on alpha.

  auto operator<=>(const Owner&) const = default;
};

}  // namespace halotone
