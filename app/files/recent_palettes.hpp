#pragma once

#include <vector>

#include "kernels/chain/param.hpp"

namespace halotone {

/// The user's own palettes, from files or made by hand, the latest first.
class RecentPalettes {
 public:
  /// None if there is no list, or it cannot be read.
  static RecentPalettes load();

  /// Adds what was used since `load` to the list as it is saved now, which another run may have changed.
  void save() const;

  /// A built-in or an automatic palette is nobody's own, and is left out.
  void add(const NamedPalette& palette);

  /// An edit of loose colours takes their place, so that a drag leaves one entry.
  void add_edit(const NamedPalette& before, const NamedPalette& after);

  /// A file is known by its name, whatever colours it has by now.
  [[nodiscard]] bool has(const NamedPalette& palette) const;
  [[nodiscard]] const std::vector<NamedPalette>& list() const { return palettes_; }

 private:
  void remove(const NamedPalette& palette);

  std::vector<NamedPalette> palettes_;
  std::size_t used_ = 0;              // That many at the front were added since `load`.
  std::vector<NamedPalette> edited_;  // Loaded ones that have since given way to a later form.
};

}  // namespace halotone
