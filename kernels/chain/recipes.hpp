#pragma once

// What `--adapt`, `--background` and `--only` do to a chain. They only add and set stages, so chain text can
// say the same, and they give the same chain in any order.

#include "kernels/chain/filter.hpp"

namespace halotone {

/// The height for which lengths in pixels are taken to be meant.
inline constexpr int kUsualRows = 480;

/// Fills that no chain text gives, for sampling a part of the picture: `transparent`, and its reverse.
inline constexpr const char* kPersonAlone = "person alone";
inline constexpr const char* kHiddenPerson = "hidden person";

/// The chain for any size and any light: its lengths are relative, it has `levels`, and each stage is as its
/// filter's `adapt` leaves it. Doing this twice changes nothing more.
Chain adapted(Chain chain, const Resources& resources);

/// The fill of the chain's first `background` that is on, as chain text has it. Empty if none is.
std::string background_of(const Chain& chain);

/// Sets that fill, and adds the stage if need be, so that the rest of the chain applies to it too. Empty text
/// removes the stage. A `blend` keeps the layer that the user gave it.
void set_background(Chain& chain, std::string_view fill, const Resources& resources);

enum class Subject : std::uint8_t { All, Person, Background };

/// Where the chain applies, by the `blend` that ends it.
Subject only_of(const Chain& chain);

/// Elsewhere shows the source, or what the chain's `background` made of it.
void set_only(Chain& chain, Subject subject, const Resources& resources);

}  // namespace halotone
