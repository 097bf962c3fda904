// The mask of `--only faces`. People trust it, so it errs towards covering.

#pragma once

#include "kernels/faces/tracks.hpp"
#include "kernels/network/steps.hpp"

namespace halotone::faces {

/// An ellipse of twice the face's width, with its soft edge outside. It grows while the face is missing, and
/// may have moved.
HALOTONE_PORTABLE int cover_level(const Faces& all, const Face& face, int x, int y) {
  const int across = face.side + face.side / 8 * least(all.missing_for(face), 1000) / 160 + 16;
  const int down = across + face.side / 5;
  const int u = abs(16 * x + 8 - face.x);
  const int v = abs(16 * y + 8 - face.y + face.side / 6);
  if (8 * u > 9 * across || 8 * v > 9 * down) return 0;
  const int s = 512 * u / across;
  const int t = 512 * v / down;
  return clamped(255 - (s * s + t * t - 512 * 512) / 192, 0, 255);
}

struct CoverFaces {
  const Faces* all;
  ImageView out;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    int level = all->crowded != 0 ? 255 : 0;
    for (int place = 0; place < all->count; ++place)
      level = most(level, cover_level(*all, all->faces[place], x, y));
    out.row(y)[x] = static_cast<std::uint8_t>(level);
  }
};

template <class Steps>
struct CoverPass {
  Steps steps;

  CoverPass(const Pass& /*pass*/, Steps given) : steps(given) {}
  void operator()(const PassInputs& in, ImageView out) const {
    steps.each(out.size(), CoverFaces{values_in<const Faces>(in.first), out});
  }
};

}  // namespace halotone::faces
