#pragma once

#include <filesystem>
#include <map>

#include "kernels/chain/filter.hpp"

namespace halotone {

/// Follows the palette files of a chain, so that saving one in an editor shows at once.
class PaletteWatcher {
 public:
  /// Reads again those that have changed, and returns whether any had. It is cheap enough for every frame.
  bool reload(Chain& chain);

 private:
  double last_poll_ = 0;
  std::map<std::string, std::filesystem::file_time_type> times_;
};

}  // namespace halotone
