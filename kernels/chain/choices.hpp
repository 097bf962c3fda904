// What a user chose, kept as it was chosen. The chain that runs is derived from it, and so chain text can say
// the same.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/chain/registry.hpp"

namespace halotone {

/// Fills that no chain text gives, for sampling a part of the picture: `transparent`, and its reverse.
inline constexpr const char* kPersonAlone = "person alone";
inline constexpr const char* kHiddenPerson = "hidden person";

/// The scope of a look that is on the whole picture.
inline constexpr std::string_view kEverywhere = "all";

struct Choices {
  Chain look;
  std::string look_name;  ///< Of the look that was picked, however it has been changed since. May be empty.
  std::optional<Stage> background;
  /// The blend of the look over the source. Its mask is the scope, and its amount the strength.
  Stage mix = built_in_stage("blend");

  std::optional<Stage> follow;

  /// Throws if it would be too long.
  [[nodiscard]] Chain chain() const;

  /// The look's own stage that hides the room, or else the chosen one, or null.
  [[nodiscard]] Stage* hider();

  /// `fill` is as chain text has it, or empty for none. A look that has a background stage gets it there.
  void set_background(std::string_view fill, const Resources& resources);

  /// kEverywhere, "person", "background" or "faces".
  [[nodiscard]] std::string scope() const;
  void set_scope(std::string_view scope);

  /// Whether the picture follows people, by the choice or by the look.
  [[nodiscard]] bool follows() const;
  void set_follows(bool on);

  /// From text, as chain text has a number from 0 to 1.
  void set_strength(std::string_view text);

  /// Goes over to another look. The other choices stay, unless it has its own.
  void wear(Choices other);

  /// Takes the palettes and pictures that the derived chain's stages have come to hold.
  void adopt(const Chain& derived);

  bool operator==(const Choices&) const = default;
};

/// For a file or a text, which holds only a chain: the choices that derive just that chain.
Choices choices_for(Chain chain);

}  // namespace halotone
