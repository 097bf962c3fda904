#pragma once

// The source of the built-in variants, as it was compiled, and what the Lab says about it.

#include <optional>
#include <string_view>
#include <vector>

#include "kernels/chain/filter.hpp"

namespace halotone {

inline constexpr int kBanks = 32;

/// How a warp uses shared memory, in the access that matters most.
struct SharedAccess {
  int stride = 4;         ///< Bytes from one thread's place to the next one's.
  std::string_view note;  ///< Which access that is, for a kernel that has several kinds.
  int words = 1;          ///< Each thread's.

  /// Wide accesses are served for a part of the warp at a time.
  [[nodiscard]] int threads() const { return kBanks / words; }
  [[nodiscard]] int word_of(int thread) const { return thread * stride / 4; }

  /// The most threads that want different words of one bank, and so must take turns.
  [[nodiscard]] int conflict_ways() const;
};

struct VariantSource {
  std::string_view path;  ///< From the root of the source tree.
  std::vector<std::string_view> lines;
  std::vector<int> marked;  ///< The lines that matter, counted from 1.
  int start = 1;            ///< The line to open it at.

  std::optional<SharedAccess> shared;  ///< Nothing if it uses no shared memory.
};

/// Nothing for a variant that has no kernel of its own.
std::optional<VariantSource> variant_source(const Variant& variant);

/// With the empty ones, and without their endings.
std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace halotone
