#include "app/media/write/transparent_index.hpp"

#include <algorithm>
#include <array>

#include "kernels/palette/search.hpp"

namespace halotone {
namespace {

int nearest_other(const Palette& palette, int taken) {
  std::uint32_t best = kNoMatch;
  for (int other = 0; other < std::ssize(palette); ++other) {
    if (other != taken)
      best = std::min(best, match_key(channels_of(palette[taken]), channels_of(palette[other]), other));
  }
  return static_cast<int>(best & 255);
}

}  // namespace

TransparentIndex mark_transparent(const Target& picture) {
  const auto for_each_pixel = [&](const auto& work) {
    for (int y = 0; y < picture.format.size.height; ++y) {
      std::uint8_t* row = picture.planes[0].row(y);
      const std::uint8_t* alpha = picture.planes[1].row(y);
      for (int x = 0; x < picture.format.size.width; ++x) work(row[x], alpha[x]);
    }
  };
  constexpr int kHalf = 128;
  TransparentIndex result{.index = static_cast<int>(picture.palette.size())};
  int stand_in = 0;
  if (result.index == kMaxColors) {
    std::array<int, kMaxColors> uses{};
    for_each_pixel([&](std::uint8_t entry, int alpha) { uses[entry] += int{alpha >= kHalf}; });
    result.index = static_cast<int>(std::ranges::min_element(uses) - uses.begin());
    result.took_a_color = uses[result.index] > 0;
    stand_in = nearest_other(picture.palette, result.index);
  }
  for_each_pixel([&](std::uint8_t& entry, int alpha) {
    if (entry == result.index) entry = static_cast<std::uint8_t>(stand_in);
    if (alpha < kHalf) entry = static_cast<std::uint8_t>(result.index);
    result.rounded = result.rounded || (alpha != 0 && alpha != 255);
  });
  return result;
}

}  // namespace halotone
