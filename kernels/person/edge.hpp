// Fits the network's mask to the picture's edges, with a fast guided filter (He and Sun, 2015). In each small
// window of the small copy, the mask is taken as a plane over the colours. Those planes change slowly, so
// they can be enlarged, and applied to the source's own colours.

#pragma once

#include "kernels/person/mask.hpp"

namespace halotone::person {

inline constexpr int kEdgeTile =
    8;  ///< Its side, in the small copy. Most tiles are far from any edge, and cost next to nothing.

/// smoothstep(0.3, 0.7), from and to bytes. Its argument may lie outside them.
HALOTONE_PORTABLE int firmed(int level) {
  const int t = (clamped(level, 77, 179) - 77) * 643 >> 8;
  return ((t * t * (768 - 2 * t) >> 8) * 255 + 32768) >> 16;
}

/// mask = (dot(slope, colour) + offset) / 256.
struct alignas(16) MaskPlane {
  Rgb slope;
  int offset;
};

HALOTONE_PORTABLE MaskPlane mixed_planes(MaskPlane a, MaskPlane b, int share) {
  return {mixed(a.slope, b.slope, share), mixed(a.offset, b.offset, share)};
}

struct EdgeJob {
  static constexpr int kNearEdge = 1;

  ConstImageView shrunk, mask;
  std::uint8_t* tiles;  ///< 0 or 255 where the mask is just that, and otherwise kNearEdge.
  MaskPlane *fitted, *planes;

  [[nodiscard]] HALOTONE_PORTABLE int column(int x) const { return clamped(x, 0, mask.width - 1); }
  [[nodiscard]] HALOTONE_PORTABLE int row(int y) const { return clamped(y, 0, mask.height - 1); }
  [[nodiscard]] HALOTONE_PORTABLE std::uint8_t& tile_of(int x, int y) const {
    static_assert(kEdgeTile == 1 << 3);
    return tiles[(y >> 3) * (mask.width >> 3) + (x >> 3)];
  }

  /// Planes are stored only near the edge.
  [[nodiscard]] HALOTONE_PORTABLE MaskPlane plane_in(const MaskPlane* field, int x, int y) const {
    return tile_of(x, y) == kNearEdge ? field[y * mask.width + x] : MaskPlane{{}, 256 * tile_of(x, y)};
  }
};

struct SortTiles {
  EdgeJob job;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    int low = 255;
    int high = 0;
    for (int down = -5; down < kEdgeTile + 6; down += 2) {
      HALOTONE_UNROLLED
      for (int across = -5; across < kEdgeTile + 6; across += 2) {
        const int level = job.mask.row(job.row(kEdgeTile * y + down))[job.column(kEdgeTile * x + across)];
        low = least(low, level);
        high = most(high, level);
      }
    }
    job.tile_of(kEdgeTile * x, kEdgeTile * y) =
        static_cast<std::uint8_t>(firmed(low) == 255  ? 255
                                  : firmed(high) == 0 ? 0
                                                      : EdgeJob::kNearEdge);
  }
};

/// By least squares, over every second cell of a window of 9x9.
struct FitPlanes {
  EdgeJob job;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    constexpr int kTaps = 25;
    constexpr int kFlatness = 65 * kTaps * kTaps;  // A variance of 0.001, below which colour has no say.
    if (job.tile_of(x, y) != EdgeJob::kNearEdge) return;
    int columns[5], rows[5];
    for (int tap = 0; tap < 5; ++tap) {
      columns[tap] = job.column(x + 2 * tap - 4);
      rows[tap] = job.row(y + 2 * tap - 4);
    }
    int low = 255;
    int high = 0;
    HALOTONE_UNROLLED
    for (const int row : rows) {
      for (const int column : columns) {
        low = least(low, job.mask.row(row)[column]);
        high = most(high, job.mask.row(row)[column]);
      }
    }
    if (firmed(low) == firmed(high)) {
      job.fitted[y * job.mask.width + x] = {{}, 256 * firmed(low)};
      return;
    }
    Rgb sum{}, squares{}, pairs{}, with_mask{};  // The pairs are gb, rb and rg.
    int levels = 0;
    HALOTONE_UNROLLED
    for (int tap = 0; tap < kTaps; ++tap) {
      const int column = columns[tap % 5];
      const int row = rows[tap / 5];
      const std::uint8_t* pixel = job.shrunk.row(row) + 3 * column;
      const Rgb c{pixel[2], pixel[1], pixel[0]};
      const int level = firmed(job.mask.row(row)[column]);
      sum = sum + c;
      squares = squares + Rgb{c.r * c.r, c.g * c.g, c.b * c.b};
      pairs = pairs + Rgb{c.g * c.b, c.r * c.b, c.r * c.g};
      with_mask = with_mask + c * level;
      levels += level;
    }
    // Dropping seven bits keeps Cramer's rule within 64.
    const auto spread = [](int products, int a, int b, int more = 0) -> long long {
      return (kTaps * products - a * b + more + 64) >> 7;
    };
    const long long rr = spread(squares.r, sum.r, sum.r, kFlatness),
                    gg = spread(squares.g, sum.g, sum.g, kFlatness);
    const long long bb = spread(squares.b, sum.b, sum.b, kFlatness), gb = spread(pairs.r, sum.g, sum.b);
    const long long rb = spread(pairs.g, sum.r, sum.b), rg = spread(pairs.b, sum.r, sum.g);
    const long long r = spread(with_mask.r, sum.r, levels), g = spread(with_mask.g, sum.g, levels),
                    b = spread(with_mask.b, sum.b, levels);
    const long long inverse[6] = {gg * bb - gb * gb, rr * bb - rb * rb, rr * gg - rg * rg,
                                  rg * rb - rr * gb, rg * gb - gg * rb, rb * gb - bb * rg};
    const long long determinant = (rr * inverse[0] + rg * inverse[5] + rb * inverse[4]) >> 8;
    const auto solved = [&](int first, int second, int third) {
      return static_cast<int>((r * inverse[first] + g * inverse[second] + b * inverse[third]) / determinant);
    };
    const Rgb slope{solved(0, 5, 4), solved(5, 1, 3), solved(4, 3, 2)};
    job.fitted[y * job.mask.width + x] = {slope, (256 * levels - dot(slope, sum)) / kTaps};
  }
};

struct MeanPlanes {
  EdgeJob job;

  HALOTONE_PORTABLE void operator()(int x, int y) const {
    if (job.tile_of(x, y) != EdgeJob::kNearEdge) return;
    MaskPlane sum{};
    HALOTONE_UNROLLED
    for (int tap = 0; tap < 9; ++tap) {
      // Odd and even cells count alike, since their windows share no cell.
      const MaskPlane plane = job.plane_in(job.fitted, job.column(x + tap % 3 - 1), job.row(y + tap / 3 - 1));
      const int weight = (1 + tap % 3 % 2) * (1 + tap / 3 % 2);
      sum = {sum.slope + plane.slope * weight, sum.offset + plane.offset * weight};
    }
    job.planes[y * job.mask.width + x] = {shift_rounded(sum.slope, 4), (sum.offset + 8) >> 4};
  }
};

/// Four pixels at a time. `last` has no data for no past.
struct ApplyPlanes {
  EdgeJob job;
  ConstImageView source, last;
  ImageView next, out;
  const Between *columns, *rows;

  [[nodiscard]] HALOTONE_PORTABLE int level_at(int x, int y) const {
    constexpr int kInset = 40;  // A pixel that is half background would show as a rim.
    const Between across = columns[x];
    const auto along = [&](int row) {
      return mixed_planes(job.plane_in(job.planes, across.first, row),
                          job.plane_in(job.planes, across.second, row), across.share);
    };
    const MaskPlane plane = mixed_planes(along(rows[y].first), along(rows[y].second), rows[y].share);
    const int level =
        firmed(((dot(plane.slope, channels_of(source.get(x, y))) + plane.offset + 128) >> 8) - kInset);
    if (level == 0 || level == 255 || last.data == nullptr) return level;
    // The source's noise is in that level too, and would make the edge shimmer, so a small change is followed
    // slowly.
    const int before = last.row(y)[x];
    return mixed(before, level, clamped(24 + (3 * (level - before) * (level - before) >> 9), 0, 256));
  }

  HALOTONE_PORTABLE void operator()(int quad, int y) const {
    const int end = least(4 * quad + 3, out.width - 1);
    const int left = columns[4 * quad].first;
    const int right = columns[end].second;
    // Away from the edge the planes are flat, and give 0 or 255 with no look at the source.
    int offset = 256 * job.tile_of(left, rows[y].first);
    bool flat = right <= left + 5;
    if (flat && offset == 256 * EdgeJob::kNearEdge) {
      offset = job.plane_in(job.planes, left, rows[y].first).offset;
      flat = offset == 0 || offset == 256 * 255;
      for (int place = 2 * left; place <= 2 * right + 1 && flat; ++place) {
        const MaskPlane plane =
            job.plane_in(job.planes, place / 2, place % 2 == 0 ? rows[y].first : rows[y].second);
        flat = plane.offset == offset && (plane.slope.r | plane.slope.g | plane.slope.b) == 0;
      }
    }
    std::uint32_t levels = offset == 0 ? 0 : ~0U;
    if (!flat) {
      levels = 0;
      for (int x = 4 * quad; x <= end; ++x)
        levels |= static_cast<std::uint32_t>(level_at(x, y)) << 8 * (x % 4);
    }
    reinterpret_cast<std::uint32_t*>(out.row(y))[quad] = reinterpret_cast<std::uint32_t*>(next.row(y))[quad] =
        levels;
  }
};

/// Reads the source, the small copy and the network's mask, and writes the mask at the source's size.
template <class Steps>
class EdgePass {
 public:
  EdgePass(const Pass& pass, Steps steps)
      : steps_(steps), past_(&Remembered::of(pass.owner, pass.output, *steps.store)) {
    Store& store = *steps.store;
    const Size size = pass.output.size;
    const Size small = shrunk_size(size);
    job_ = {{},
            {},
            store.allocate<std::uint8_t>(small.area()),
            store.allocate<MaskPlane>(small.area()),
            store.allocate<MaskPlane>(small.area())};
    columns_ = store.upload(places_between(size.width, small.width).data(), size.width);
    rows_ = store.upload(places_between(size.height, small.height).data(), size.height);
  }

  void operator()(const PassInputs& in, ImageView out) const {
    EdgeJob job = job_;
    job.shrunk = in.second;
    job.mask = in.third;
    past_->turn(in.history);
    steps_.each({in.third.width / kEdgeTile, in.third.height / kEdgeTile}, SortTiles{job});
    steps_.each(in.third.size(), FitPlanes{job});
    steps_.each(in.third.size(), MeanPlanes{job});
    steps_.each({divide_up(out.width, 4), out.height},
                ApplyPlanes{job, in.first, past_->last, past_->next, out, columns_, rows_});
  }

 private:
  Steps steps_;
  Remembered* past_;
  EdgeJob job_{};
  const Between *columns_ = nullptr, *rows_ = nullptr;
};

}  // namespace halotone::person
