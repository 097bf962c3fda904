#pragma once

#include <tuple>
#include <vector>

#include "kernels/palette/ordered_dither.hpp"

namespace halotone {

enum class MatchSpace : std::uint8_t { Rgb, Oklab, Luma };

/// A palette made ready for searching. Built on the host, and shared by both backends.
struct Matcher {
  /// For MatchSpace::Luma the pixels must be gray: they are compared with an even ramp of grays, which
  /// stands for the palette from dark to light.
  /// With an ordered dither it serves that one's two rules, and otherwise Rule::Nearest.
  Matcher(const Palette& palette, MatchSpace space, OrderedDither ordered = {});

  /// Has its dither keep the light.
  void make_linear();

  [[nodiscard]] int search(Rule rule, Color color) const {
    return search_all(rule, color, tables, tables.entries, oklab);
  }

  /// All that a search's answers depend on. A dither's strength is no part of it.
  [[nodiscard]] std::tuple<Palette, bool, bool> answers_from() const {
    return {Palette(tables.targets, tables.targets + tables.count), oklab != nullptr, !dither};
  }

  MatchTables tables{};
  const OklabTables* oklab = nullptr;
  OrderedDither dither;
};

}  // namespace halotone
