#include "app/session/palette_watcher.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/base/log.hpp"
#include "app/files/resources.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

bool PaletteWatcher::reload(Chain& chain) {
  constexpr double kInterval = 0.25;
  if (now() - last_poll_ < kInterval) return false;
  last_poll_ = now();
  bool reloaded = false;
  const auto times_before = std::exchange(times_, {});
  for (Stage& stage : chain) {
    NamedPalette* palette = stage.palette();
    if (palette == nullptr || !Path(palette->name).is_absolute()) continue;
    std::error_code missing;
    const auto time = times_[palette->name] = std::filesystem::last_write_time(palette->name, missing);
    const auto before = times_before.find(palette->name);
    if (missing || (before != times_before.end() && before->second == time)) continue;
    try {
      palette->colors = read_palette(palette->name);
      reloaded = true;
    } catch (const Error& error) {
      log::warning(fmt::format("{} The colours stay as they were.", error.what()));
    }
  }
  return reloaded;
}

}  // namespace halotone
