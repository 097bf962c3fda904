#include "app/session/palettes.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/base/log.hpp"
#include "app/files/resources.hpp"
#include "kernels/base/clock.hpp"
#include "kernels/base/error.hpp"

namespace halotone {

void Palettes::take(Chain& chain, const PictureSeries& pictures) {
  if (!sampler_) sampler_.emplace(make_backend(gpu_));
  resolve_auto_palettes(chain, pictures, *sampler_);
}

bool Palettes::follow(Chain& chain, const Frame& frame, bool new_picture) {
  if (real_time_ && reload_files(chain)) return true;
  if (lacks_auto_palette(chain)) return false;
  if (real_time_) return live_.update(chain, frame, new_picture);
  if (!any_follows(chain, false)) return false;
  if (!follower_) follower_.emplace(make_backend(gpu_), false);
  return follower_->update(chain, frame, frame.time);
}

bool Palettes::reload_files(Chain& chain) {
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
