// A result's colours to a target's samples. One plain kernel writes any format. What encoders and other
// programs usually take has a tuned one, which moves only whole words.

#include <algorithm>
#include <bit>
#include <vector>

#include "kernels/backends/cuda/passes.hpp"
#include "kernels/device/launch.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/image/packing.hpp"
#include "kernels/palette/hash.hpp"
#include "kernels/palette/search.hpp"

namespace halotone::cuda {
namespace {

/// A perfect hash of a palette. A result that ends in that palette costs one load a pixel, and no search.
struct IndexTable {
  const Word* slots;  ///< A colour, and above it its index.
  Word factor;
  int shift;
  const Color* colors;
  int count;

  [[nodiscard]] __device__ Word operator()(Color pixel) const {
    const Color color = pixel & kWhite;
    const Word slot = __ldg(slots + (color * factor >> shift));
    return (slot & kWhite) == color ? slot >> 24 : nearest(color, colors, count);
  }

  __device__ __noinline__ static Word nearest(Color color, const Color* palette, int size) {
    Word best = kNoMatch;
    for (int index = 0; index < size; ++index)
      best = min(best, match_key(channels_of(color), channels_of(palette[index]), index));
    return best & 255;
  }
};

/// With n^2 / 8 slots, one factor in about fifty keeps n colours apart.
IndexTable make_index_table(const Palette& palette, Workspace& workspace) {
  const int count = static_cast<int>(palette.size());
  for (Word attempt = 0;; ++attempt) {
    const int bits = std::max(6, 2 * static_cast<int>(std::bit_width(palette.size() - 1)) - 3) +
                     static_cast<int>(attempt / 1000);
    const Word factor = scramble(attempt) | 1;
    // An empty slot names the first colour, which is right whoever reads it.
    std::vector<Word> slots(std::size_t{1} << bits, palette[0]);
    bool apart = true;
    for (int index = 1; index < count && apart; ++index) {
      const auto slot_of = [&](int place) { return &slots[palette[place] * factor >> (32 - bits)]; };
      Word& slot = *slot_of(index);
      if ((slot & kWhite) == palette[index]) continue;
      apart = slot == palette[0] && &slot != slot_of(0);
      slot = palette[index] | static_cast<Word>(index) << 24;
    }
    if (apart)
      return {workspace.upload(slots.data(), slots.size()), factor, 32 - bits,
              workspace.upload(palette.data(), palette.size()), count};
  }
}

struct PackJob {
  ConstImageView picture;
  Packing packing;
  IndexTable indices;
};

/// Plain: a thread takes a 2x2 square, from column `left` on, with a store for each byte.
__global__ void pack_any(const __grid_constant__ PackJob job, int left) {
  using Model = PixelFormat::Model;
  const Packing& to = job.packing;
  const int2 corner{left + 2 * grid_x(), 2 * grid_y()};
  if (corner.x >= to.size.width || corner.y >= to.size.height) return;
  Word pixels[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int x = min(corner.x + i % 2, job.picture.width - 1);
    const int y = min(corner.y + i / 2, job.picture.height - 1);
    pixels[i] = job.picture.format == Format::Bgra
                    ? to.shown(reinterpret_cast<const Word*>(job.picture.row(y))[x])
                    : job.picture.get(x, y) | kOpaque;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int x = corner.x + i % 2;
    const int y = corner.y + i / 2;
    if (x >= to.size.width || y >= to.size.height) continue;
    if (to.channels[3].plane.data != nullptr) to.store(3, x, y, to.deepened(byte_of(pixels[i], 3)));
    if (to.model == Model::Indexed) to.store(0, x, y, static_cast<int>(job.indices(pixels[i])));
    if (to.model == Model::Gray) to.store(0, x, y, to.deepened(luma(pixels[i])));
    for (int channel = 0; channel < 3 && to.model == Model::Rgb; ++channel)
      to.store(channel, x, y, to.deepened(byte_of(pixels[i], 2 - channel)));
    if (to.model != Model::Yuv) continue;
    to.store(0, x, y, to.yuv.luma(channels_of(pixels[i])));
    if ((x & to.chroma_shift_x) != 0 || (y & to.chroma_shift_y) != 0) continue;
    const Word beside = to.chroma_shift_x != 0 ? pixels[i | 1] : pixels[i];
    const Word below = to.chroma_shift_y != 0 ? pixels[i | 2] : pixels[i];
    const Word last = to.chroma_shift_x == 0 ? below : to.chroma_shift_y == 0 ? beside : pixels[3];
    const Rgb sum = weighed_sum(pixels[i], beside, below, last);
    to.store(1, x >> to.chroma_shift_x, y >> to.chroma_shift_y, to.yuv.chroma(sum, to.yuv.u));
    to.store(2, x >> to.chroma_shift_x, y >> to.chroma_shift_y, to.yuv.chroma(sum, to.yuv.v));
  }
}

enum class Packed : std::uint8_t { I420, Nv12, Yuyv, Indices, Bgr, Rgb, Rgba, PlanarRgb };

constexpr int kPackPixels = 4;
constexpr Block kPackBlock{64, 4};

/// A weighted sum of a pixel's blue, green and red, in two instructions. The weights fit 16 bits with their
/// sign.
__device__ int weigh(Word pixel, Rgb weights, int sum) {
  const Word blue_green = __byte_perm(weights.b, weights.g, 0x5410);
  asm("dp2a.lo.s32.u32 %0, %1, %3, %0; dp2a.hi.s32.u32 %0, %2, %3, %0;"
      : "+r"(sum)
      : "r"(blue_green), "r"(weights.r & 0xFFFF), "r"(pixel));
  return sum;
}

__device__ Word pack_lumas(const Quad& quad, const YuvCoding& yuv) {
  const auto doubled = [&](int i) { return 2 * weigh(quad.pixel[i], yuv.y, (yuv.black << 15) + (1 << 14)); };
  return gather_bytes(doubled(0), doubled(1), doubled(2), doubled(3), 2);
}

/// U, V, U, V for a quad and the one below it.
__device__ Word pack_chromas(const Quad& top, const Quad& bottom, const YuvCoding& yuv) {
  const auto sample = [&](int x, Rgb weights) {
    const int upper = weigh(top.pixel[x], weights, weigh(top.pixel[x + 1], weights, (128 << 17) + (1 << 16)));
    return min(weigh(bottom.pixel[x], weights, weigh(bottom.pixel[x + 1], weights, upper)) >> 17, 255);
  };
  return gather_bytes(sample(0, yuv.u), sample(0, yuv.v), sample(2, yuv.u), sample(2, yuv.v), 0);
}

/// Tuned: a thread takes a quad of Bgra from each of two rows, so a warp's loads and stores are each one run.
template <Packed kForm>
__global__ void __launch_bounds__(kPackBlock.width* kPackBlock.height)
    pack_quads(const __grid_constant__ PackJob job) {
  const Packing& to = job.packing;
  const int x = kPackPixels * grid_x();
  const int top = 2 * grid_y();
  if (x + kPackPixels > job.picture.width || top >= to.size.height) return;
  Quad quads[2];
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const uint4 four = __ldg(
        reinterpret_cast<const uint4*>(job.picture.row(min(top + i, job.picture.height - 1))) + grid_x());
    quads[i] = {{four.x, four.y, four.z, four.w}};
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) quads[i / 4].pixel[i % 4] = to.shown(quads[i / 4].pixel[i % 4]);
  const auto place = [&]<class T>(T /*kind*/, int channel, int y) {
    return reinterpret_cast<T*>(to.channels[channel].plane.row(y)) + grid_x();
  };
  if constexpr (kForm == Packed::I420 || kForm == Packed::Nv12) {
    const Word chromas = pack_chromas(quads[0], quads[1], to.yuv);
    if (kForm == Packed::Nv12) *place(Word(), 1, grid_y()) = chromas;
    for (int channel = 1; channel < 3 && kForm == Packed::I420; ++channel)
      *place(std::uint16_t(), channel, grid_y()) =
          static_cast<std::uint16_t>(__byte_perm(chromas, 0, 0x0F + 0x11 * channel));
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int y = top + i;
    if (y >= to.size.height) break;
    Quad& quad = quads[i];
    if constexpr (kForm == Packed::Rgb || kForm == Packed::Rgba) {
      for (Word& pixel : quad.pixel) pixel = __byte_perm(pixel, 0, 0x3012);
    } else if constexpr (kForm == Packed::Indices) {
      for (Word& pixel : quad.pixel) pixel = job.indices(pixel);
    }
    if constexpr (kForm == Packed::Yuyv) {
      const Word lumas = pack_lumas(quad, to.yuv);
      const Word chromas = pack_chromas(quad, quad, to.yuv);
      *place(uint2(), 0, y) = {__byte_perm(lumas, chromas, 0x5140), __byte_perm(lumas, chromas, 0x7362)};
    } else if constexpr (kForm == Packed::Indices) {
      *place(Word(), 0, y) = plane_of(quad, 0);
    } else if constexpr (kForm == Packed::Bgr || kForm == Packed::Rgb) {
      *place(RawQuad(), kForm == Packed::Bgr ? 2 : 0, y) = pack_bgr(quad);
    } else if constexpr (kForm == Packed::Rgba) {
      *place(uint4(), 0, y) = {quad.pixel[0], quad.pixel[1], quad.pixel[2], quad.pixel[3]};
    } else if constexpr (kForm == Packed::PlanarRgb) {
      for (int channel = 0; channel < 3; ++channel) *place(Word(), channel, y) = plane_of(quad, 2 - channel);
    } else {
      *place(Word(), 0, y) = pack_lumas(quad, to.yuv);
    }
  }
}

using PackKernel = void (*)(PackJob);

/// Null if the format has none, or the rows do not start where its stores need.
PackKernel tuned_packer(const Target& target) {
  struct Tuned {
    PixelFormat pixels;
    unsigned alignment;
    PackKernel kernel;
  };
  static const Tuned kTuned[] = {{planar_yuv(1, 1), 4, pack_quads<Packed::I420>},
                                 {semi_planar_yuv420(), 4, pack_quads<Packed::Nv12>},
                                 {packed_yuyv(), 8, pack_quads<Packed::Yuyv>},
                                 {palette_indices(false), 4, pack_quads<Packed::Indices>},
                                 {packed_rgb("bgr"), 4, pack_quads<Packed::Bgr>},
                                 {packed_rgb("rgb"), 4, pack_quads<Packed::Rgb>},
                                 {packed_rgb("rgba"), 16, pack_quads<Packed::Rgba>},
                                 {planar_rgb("rgb"), 4, pack_quads<Packed::PlanarRgb>},
                                 {planar_rgb("gbr"), 4, pack_quads<Packed::PlanarRgb>}};
  std::uintptr_t starts = 0;
  for (int plane = 0; plane < target.format.pixels.planes(); ++plane)
    starts |= reinterpret_cast<std::uintptr_t>(target.planes[plane].data) | target.planes[plane].pitch;
  for (const Tuned& tuned : kTuned) {
    if (tuned.pixels == target.format.pixels && starts % tuned.alignment == 0) return tuned.kernel;
  }
  return nullptr;
}

}  // namespace

void launch_packing(ConstImageView result, bool transparent, const Target& target, Workspace& workspace) {
  PackJob job{result, packing_for(target, transparent), {}};
  if (target.format.pixels.model == PixelFormat::Model::Indexed)
    job.indices = workspace.keep(target.palette, [&] { return make_index_table(target.palette, workspace); });
  const PackKernel tuned = result.format == Format::Bgra ? tuned_packer(target) : nullptr;
  const Size size = target.format.size;
  const int done = tuned != nullptr ? result.width / kPackPixels * kPackPixels : 0;
  if (done > 0) launch(workspace, tuned, covering({done, size.height}, kPackBlock, {kPackPixels, 2}), job);
  if (done < size.width)
    launch(workspace, pack_any, covering({size.width - done, size.height}, {32, 8}, {2, 2}), job, done);
}

}  // namespace halotone::cuda
