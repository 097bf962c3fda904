#pragma once

// The filters that a user's kernel can race, and what each hands it.

#include <functional>
#include <span>
#include <variant>

#include "kernels/chain/filter.hpp"
#include "kernels/custom/abi.hpp"

namespace halotone {

/// A kernel's arguments after its input and its output.
using LaunchArguments = std::vector<std::variant<int, bool, float, abi::View, abi::List, abi::Sliders>>;

/// Gives memory on the kernel's device: a copy of `contents`, or zeros if that is null.
using DeviceCopy = std::function<void*(const void* contents, std::size_t bytes)>;

abi::View abi_view(ConstImageView picture);

struct Rival {
  std::string_view filter;      ///< Also the kernel's name.
  std::string_view parameters;  ///< The kernel's, in C++.

  /// What the `grid` and `shared` lines call the stage's `amount`. Empty if it has none.
  std::string_view amount_name;
  int (*amount)(const Stage&) = nullptr;
  bool has_halo = false;  ///< The amount is how far it reads.

  /// The arguments of each launch, in turn, for a picture of that size.
  std::vector<LaunchArguments> (*launches)(const Stage&, Size, const DeviceCopy&) = nullptr;

  /// Settings to check it with: a plain one, and then hard ones, with that radius if it has one.
  std::vector<Stage> (*settings)(const Stage&, int wide_radius) = nullptr;

  /// Why the kernel is not given enough for those values, as a clause. Null if it always is.
  std::string (*why_not)(const Stage&) = nullptr;

  [[nodiscard]] int halo(const Stage& stage) const { return has_halo ? amount(stage) : 0; }
};

std::span<const Rival> rivals();

/// Null for a filter that has none.
const Rival* find_rival(std::string_view filter);

}  // namespace halotone
