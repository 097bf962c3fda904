// Faces from frame to frame. Places and sizes are in 1/16 of the source's pixels, and times in milliseconds.

#pragma once

#include <cstdlib>

#include "kernels/image/sampling.hpp"

namespace halotone {

struct Face {
  int x, y;   ///< Its middle.
  int side;   ///< From the brows to the chin.
  int score;  ///< The network's logit, in 1/512.
  int id;
  std::uint32_t seen;  ///< When it was last found.
};

struct Faces {
  static constexpr int kMost = 64;

  int count;    ///< First, where the Timing panel looks for it.
  int crowded;  ///< There are more than it holds.
  int last_id;
  std::uint32_t now, searched;
  int after_cut;  ///< The last search came after one.
  Face faces[kMost];

  /// Whether the last search found it.
  [[nodiscard]] HALOTONE_PORTABLE bool is_fresh(const Face& face) const { return face.seen == searched; }
  [[nodiscard]] HALOTONE_PORTABLE int missing_for(const Face& face) const {
    return static_cast<int>(searched - face.seen);
  }
};

inline constexpr double kMeterSearchesASecond = 4;

namespace faces {

inline constexpr int kScoreToStart = 0;    ///< A chance of 0.5. Lower, it sees faces in an empty room.
inline constexpr int kScoreToKeep = -434;  ///< 0.3.
inline constexpr int kHeldMilliseconds = 1500;

/// Whether they share more than 0.3 of what they cover together.
HALOTONE_PORTABLE bool overlap(const Face& a, const Face& b) {
  const auto shared = [&](int from, int to) -> long long {
    return clamped((a.side + b.side) / 2 - abs(from - to), 0, least(a.side, b.side));
  };
  return 13 * shared(a.x, b.x) * shared(a.y, b.y) > 3 * (1LL * a.side * a.side + 1LL * b.side * b.side);
}

/// The nearest track that has not had a face of this search, if one is near enough. Otherwise -1.
HALOTONE_PORTABLE int track_for(const Faces& all, const Face& found, std::uint64_t taken) {
  int best = -1;
  for (int place = 0, nearest = 1 << 30; place < all.count; ++place) {
    const Face& track = all.faces[place];
    const int distance = abs(track.x - found.x) + abs(track.y - found.y);
    const int reach = track.side * (1250 + 2 * all.missing_for(track) / 3) / 1000;
    if ((taken >> place & 1) != 0 || distance > least(reach, nearest) || 2 * track.side > 5 * found.side ||
        2 * found.side > 5 * track.side)
      continue;
    best = place;
    nearest = distance;
  }
  return best;
}

/// A box's jitter is followed slowly, and a move of an eighth of its side at once.
HALOTONE_PORTABLE int steadied(int last, int now, int side) {
  return mixed(last, now, clamped(2048 * abs(now - last) / side, 48, 256));
}

/// `found` is in order of score. After a cut, what is not found again is gone.
HALOTONE_PORTABLE void update_tracks(Faces& all, const Face* found, int count, bool cut) {
  std::uint64_t taken = 0;
  all.searched = all.now;
  all.after_cut = cut ? 1 : 0;
  for (int i = 0; i < count; ++i) {
    Face face = found[i];
    int place = track_for(all, face, taken);
    if (place >= 0) {
      const Face last = all.faces[place];
      face = {steadied(last.x, face.x, last.side),
              steadied(last.y, face.y, last.side),
              steadied(last.side, face.side, 2 * last.side),
              face.score,
              last.id,
              0};
    } else if (face.score < kScoreToStart) {
      continue;
    } else if (all.count == Faces::kMost) {
      all.crowded = 1;
      continue;
    } else {
      place = all.count++;
      face.id = ++all.last_id;
    }
    face.seen = all.now;
    all.faces[place] = face;
    taken |= std::uint64_t{1} << place;
  }
  int kept = 0;
  for (int place = 0; place < all.count; ++place) {
    if ((taken >> place & 1) != 0 || (!cut && all.missing_for(all.faces[place]) < kHeldMilliseconds))
      all.faces[kept++] = all.faces[place];
  }
  all.count = kept;
}

}  // namespace faces
}  // namespace halotone
