#pragma once

// The source of the built-in variants, as it was compiled, and what the Lab says about it.

#include <optional>
#include <string_view>
#include <vector>

#include "kernels/chain/filter.hpp"

namespace halotone {

struct VariantSource {
  std::string_view path;  ///< From the root of the source tree.
  std::vector<std::string_view> lines;
  std::vector<int> marked;  ///< The lines that matter, counted from 1.
  int start = 1;            ///< The line to open it at.

  /// How many bytes apart neighbouring threads read shared memory, for the variants that teach that.
  std::optional<int> shared_stride;
};

/// Nothing for a variant that has no kernel of its own.
std::optional<VariantSource> variant_source(const Variant& variant);

/// With the empty ones, and without their endings.
std::vector<std::string_view> lines_of(std::string_view text);

/// The most threads of a warp that want different words of one bank, and so must take turns.
int bank_conflict_ways(int stride_bytes);

inline constexpr int kBanks = 32;

}  // namespace halotone
