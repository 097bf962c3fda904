#include <climits>

#include "kernels/device/launch.cuh"
#include "kernels/palette/palette_index.cuh"

namespace halotone::cuda {
namespace {

// A block fills a region of 16x16x16 colours. A thread takes every red level of one green and blue, in an
// order that gives half a warp a run of brightnesses to store.
constexpr int kRegionThreads = 256;
constexpr int kSliceColors = 16;
static_assert(kRegionThreads == kMaxColors, "each thread also judges one palette colour");

/// The box that a region's colours fill in the matching space.
struct Box {
  Rgb low, high;
};

__device__ void widen(int& low, int& high, int least, int most) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    least = min(least, __shfl_xor_sync(~0U, least, distance));
    most = max(most, __shfl_xor_sync(~0U, most, distance));
  }
  if (threadIdx.x % kWarp == 0) {
    atomicMin(&low, least);
    atomicMax(&high, most);
  }
}

__device__ void widen(Box& box, const Rgb (&points)[kSliceColors]) {
  Rgb low = points[0];
  Rgb high = points[0];
#pragma unroll
  for (const Rgb& point : points) {
    low = {min(low.r, point.r), min(low.g, point.g), min(low.b, point.b)};
    high = {max(high.r, point.r), max(high.g, point.g), max(high.b, point.b)};
  }
  widen(box.low.r, box.high.r, low.r, high.r);
  widen(box.low.g, box.high.g, low.g, high.g);
  widen(box.low.b, box.high.b, low.b, high.b);
}

/// Whether `rival` is nearer than `point` to all of the box. The gap between two squared distances is
/// linear, so only the corner that most favours `point` needs testing.
__device__ bool beaten_everywhere(Rgb point, Rgb rival, const Box& box) {
  const Rgb corner{point.r > rival.r ? box.high.r : box.low.r, point.g > rival.g ? box.high.g : box.low.g,
                   point.b > rival.b ? box.high.b : box.low.b};
  return dot(corner - point, corner - point) > dot(corner - rival, corner - rival);
}

/// Rules out most of the palette for the whole region, then searches what is left for each colour.
template <Rule kRule>
__global__ void __launch_bounds__(kRegionThreads) index_kernel(std::uint8_t* answers, DeviceMatcher matcher) {
  __shared__ Box box;
  __shared__ Word central;
  __shared__ int survivors;
  __shared__ std::uint8_t survivor[kMaxColors];

  const MatchTables& tables = *matcher.tables;
  const int rank = thread_rank();
  const Color corner = blockIdx.z << 20 | blockIdx.y << 12 | blockIdx.x << 4;
  const auto color_at = [&](int place) {
    return corner + pack({(rank + place) % 16, (rank + rank / 16) % 16, rank % 16});
  };
  if (rank == 0) {
    box = {{INT_MAX, INT_MAX, INT_MAX}, {INT_MIN, INT_MIN, INT_MIN}};
    central = kNoMatch;
    survivors = 0;
  }
  __syncthreads();

  Rgb points[kSliceColors];
#pragma unroll
  for (int place = 0; place < kSliceColors; ++place)
    points[place] = locate(color_at(place), matcher.oklab, kRule);
  widen(box, points);
  __syncthreads();

  // The yardstick is the colour nearest the box's middle, among those that every pixel here may choose.
  const MatchEntry own = tables.entries[rank];
  const bool at_darkest = rank < tables.count && allowed_lumas(kRule, luma(corner), tables).holds(own.luma);
  const bool at_lightest =
      rank < tables.count && allowed_lumas(kRule, luma(corner + 0x0F0F0F), tables).holds(own.luma);
  if (at_darkest && at_lightest)
    atomicMin(&central, match_key(shift_rounded(box.low + box.high, 1), own.point, rank));
  __syncthreads();
  if ((at_darkest || at_lightest) &&
      !beaten_everywhere(own.point, tables.entries[central & 255].point, box)) {
    survivor[atomicAdd(&survivors, 1)] = static_cast<std::uint8_t>(rank);
  }
  __syncthreads();

  Word best[kSliceColors];
  LumaRange allowed[kSliceColors];
#pragma unroll
  for (int place = 0; place < kSliceColors; ++place) {
    best[place] = kNoMatch;
    allowed[place] = allowed_lumas(kRule, luma(color_at(place)), tables);
  }
  for (int i = 0; i < survivors; ++i) {
    const int index = survivor[i];
    const MatchEntry entry = tables.entries[index];
#pragma unroll
    for (int place = 0; place < kSliceColors; ++place) {
      if (kRule == Rule::Nearest || allowed[place].holds(entry.luma)) {
        best[place] = min(best[place], match_key(points[place], entry.point, index));
      }
    }
  }
#pragma unroll
  for (int place = 0; place < kSliceColors; ++place) {
    const Word at = PaletteIndex::place_of(color_at(place));
    answers[kRule == Rule::Nearest ? at : 2 * at + (kRule == Rule::Lighter ? 1 : 0)] =
        static_cast<std::uint8_t>(best[place]);
  }
}

/// Sets all that a dither's strength decides, so that changing it uploads nothing.
__global__ void strength_kernel(OrderedDither dither, std::uint16_t* thresholds, int hue_gain,
                                MatchTables* tables) {
  thresholds[grid_x()] = dither.threshold(dither.ranks[grid_x()]);
  tables->hue_gain = hue_gain;
}

}  // namespace

DeviceMatcher upload_matcher(const Matcher& matcher, Workspace& workspace) {
  MatchTables plain = matcher.tables;
  plain.hue_gain = 0;
  DeviceMatcher uploaded{
      workspace.upload(&plain),
      matcher.oklab != nullptr ? workspace.keep(0, [&] { return workspace.upload(matcher.oklab); }) : nullptr,
      nullptr};
  if (!matcher.dither) return uploaded;
  OrderedDither dither = matcher.dither;
  dither.ranks = workspace.keep(dither.ranks, [&] { return workspace.upload(dither.ranks, kDitherPlaces); });
  auto* thresholds = workspace.allocate<std::uint16_t>(kDitherPlaces);
  launch(workspace, strength_kernel, covering({kDitherPlaces, 1}, {256, 1}), dither, thresholds,
         matcher.tables.hue_gain, const_cast<MatchTables*>(uploaded.tables));
  uploaded.thresholds = thresholds;
  return uploaded;
}

PaletteIndex palette_index(const Matcher& matcher, const DeviceMatcher& uploaded, Workspace& workspace) {
  const bool dithers = uploaded.thresholds != nullptr;
  return workspace.keep(matcher.answers_from(), [&] {
    auto* answers = workspace.allocate<std::uint8_t>((dithers ? 2 : 1) * PaletteIndex::kColors);
    const LaunchShape regions{dim3(16, 16, 16), {kRegionThreads, 1}};
    launch(workspace, dithers ? index_kernel<Rule::Darker> : index_kernel<Rule::Nearest>, regions, answers,
           uploaded);
    if (dithers) launch(workspace, index_kernel<Rule::Lighter>, regions, answers, uploaded);
    return PaletteIndex{answers};
  });
}

}  // namespace halotone::cuda
