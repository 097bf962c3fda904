// The second half of the banks lesson. Unlike a threshold, this reads each pixel 2 * radius + 1 times, so a
// tile has something to save.
//
// Every kernel erodes. Dilating is eroding the negative, so `flip` is all ones for that. Repeating the border
// is the same as ignoring what lies outside, since a minimum does not mind repeats.

#include <array>

#include "kernels/device/pixel_tile.cuh"
#include "kernels/device/quad.cuh"
#include "kernels/filters/morphology/morphology.hpp"

namespace halotone::cuda {
namespace {

struct Erosion {
  int radius;
  Word flip;

  [[nodiscard]] __device__ Color read(const ConstImageView& image, int x, int y) const {
    return image.get(clamped(x, 0, image.width - 1), clamped(y, 0, image.height - 1)) ^ flip;
  }

  /// Writes the least of `pixel_at(0)` to `pixel_at(2 * radius)` at this thread's place.
  template <class PixelAt>
  __device__ void write(const ImageView& image, const PixelAt& pixel_at) const {
    if (!image.contains(grid_x(), grid_y())) return;
    Color least = pixel_at(0);
    for (int tap = 1; tap <= 2 * radius; ++tap) least = __vminu4(least, pixel_at(tap));
    image.set(grid_x(), grid_y(), least ^ flip);
  }
};

/// No tile. The cache catches most of the repeats, but each is still three loads and their addresses.
template <bool kDown>
__global__ void HALOTONE_ANY_BLOCK erode_registers(ConstImageView in, ImageView out, Erosion erosion) {
  erosion.write(out, [&](int tap) {
    const int offset = tap - erosion.radius;
    return erosion.read(in, grid_x() + (kDown ? 0 : offset), grid_y() + (kDown ? offset : 0));
  });
}

/// Loads the block's pixels and their halo once. `place_of(x, y)` lays the tile out.
template <bool kDown, class Tile, class PlaceOf>
__device__ void erode_from_tile(ConstImageView in, ImageView out, Erosion erosion, const Tile& tile,
                                const PlaceOf& place_of) {
  const int2 halo{kDown ? 0 : erosion.radius, kDown ? erosion.radius : 0};
  const int2 own = thread_place();
  const int2 size = block_size();
  for (int y = own.y; y < size.y + 2 * halo.y; y += size.y) {
    for (int x = own.x; x < size.x + 2 * halo.x; x += size.x) {
      tile.put(place_of(x, y),
               erosion.read(in, grid_x() - own.x + x - halo.x, grid_y() - own.y + y - halo.y));
    }
  }
  __syncthreads();
  erosion.write(out, [&](int tap) {
    return tile.get(kDown ? place_of(own.x, own.y + tap) : place_of(own.x + tap, own.y));
  });
}

/// A tile in rows, packed or planar. A warp reads adjacent places, so neither has a bank conflict.
template <bool kDown, class Tile>
__global__ void HALOTONE_ANY_BLOCK erode_shared(ConstImageView in, ImageView out, Erosion erosion) {
  const int width = block_size().x + (kDown ? 0 : 2 * erosion.radius);
  const int height = block_size().y + (kDown ? 2 * erosion.radius : 0);
  erode_from_tile<kDown>(in, out, erosion, Tile(width * height),
                         [width](int x, int y) { return y * width + x; });
}

/// The column pass with each column stored as a run, so that a thread's taps are adjacent. Now a warp's
/// threads are a pitch apart. If that is a multiple of 32 words they all want one bank, and take turns: the
/// real conflict. One word of padding gives each a bank of its own.
template <bool kPadded>
__global__ void HALOTONE_ANY_BLOCK erode_transposed(ConstImageView in, ImageView out, Erosion erosion) {
  const int pitch = column_pitch(block_size().y + 2 * erosion.radius, kPadded);
  erode_from_tile<true>(in, out, erosion, PackedTile(0), [pitch](int x, int y) { return x * pitch + y; });
}

/// Four running minima of bytes. There is no instruction for that, but there is for two 16-bit halves, and
/// the high byte of the lesser half is the lesser high byte.
struct LeastBytes {
  Word odd = ~0U;
  Word even = ~0U;

  __device__ void add(Word bytes) {
    odd = __vminu2(odd, bytes);
    even = __vminu2(even, bytes << 8);
  }
  [[nodiscard]] __device__ Word bytes() const { return __byte_perm(even, odd, 0x7351); }
};

template <int kChannels>
__device__ PlanarQuad load_words(const ConstImageView& in, int x, int y, Word flip) {
  const RawQuad raw = load_raw({in.data, 0, 0, in.pitch, kChannels == 1 ? Format::Gray : Format::Bgr}, x,
                               clamped(y, 0, in.height - 1));
  return {{raw.a ^ flip, raw.b ^ flip, raw.c ^ flip}};
}

/// The column minima of one quad, for `kRows` rows from `top`, as memory holds them. Their windows overlap,
/// so each row is loaded once and the shared middle is reduced once.
template <int kChannels, int kRows>
__device__ void erode_columns(const ConstImageView& in, int x, int top, Erosion erosion,
                              PlanarQuad (&result)[kRows]) {
  LeastBytes least[kRows][kChannels];
  const auto load = [&](int offset) {
    return load_words<kChannels>(in, x, top + offset - erosion.radius, erosion.flip);
  };
  const auto add = [&](int row, const PlanarQuad& words) {
#pragma unroll
    for (int word = 0; word < kChannels; ++word) least[row][word].add(words.plane[word]);
  };
  const int last = 2 * erosion.radius;
  for (int offset = kRows - 1; offset <= last; ++offset) add(0, load(offset));
#pragma unroll
  for (int row = 1; row < kRows; ++row) {
#pragma unroll
    for (int word = 0; word < kChannels; ++word) least[row][word] = least[0][word];
  }
#pragma unroll
  for (int edge = 0; edge < kRows - 1; ++edge) {
    const PlanarQuad above = load(edge);
    const PlanarQuad below = load(last + edge + 1);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if (row <= edge && edge <= row + last) add(row, above);
      if (row > edge && row <= last + edge + 1) add(row, below);
    }
  }
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
#pragma unroll
    for (int word = 0; word < kChannels; ++word) result[row].plane[word] = least[row][word].bytes();
  }
}

/// The same where a window is taller than the rows. One running minimum goes up from the shared middle and
/// another down, and each row takes the lesser.
template <int kChannels, int kRows>
__device__ void erode_tall_columns(const ConstImageView& in, int x, int top, Erosion erosion,
                                   PlanarQuad (&result)[kRows]) {
  LeastBytes upwards[kChannels];
  LeastBytes downwards[kChannels];
  const auto add = [&](LeastBytes(&least)[kChannels], int y) {
    const PlanarQuad words = load_words<kChannels>(in, x, y, erosion.flip);
#pragma unroll
    for (int word = 0; word < kChannels; ++word) least[word].add(words.plane[word]);
  };
  // The middle needs no border: a minimum does not mind repeats.
  const int first = max(top + kRows - erosion.radius, 0);
  const std::uint8_t* from = in.row(min(first, in.height)) + kChannels * x;
#pragma unroll 6
  for (int rows = min(top + erosion.radius + 1, in.height) - first; rows > 0; --rows, from += in.pitch) {
#pragma unroll
    for (int word = 0; word < kChannels; ++word)
      upwards[word].add(__ldg(reinterpret_cast<const Word*>(from) + word) ^ erosion.flip);
  }
#pragma unroll
  for (int row = kRows - 1; row >= 0; --row) {
    add(upwards, top + row - erosion.radius);
#pragma unroll
    for (int word = 0; word < kChannels; ++word) result[row].plane[word] = upwards[word].bytes();
  }
#pragma unroll
  for (int row = 1; row < kRows; ++row) {
    add(downwards, top + row + erosion.radius);
#pragma unroll
    for (int word = 0; word < kChannels; ++word) {
      LeastBytes both = downwards[word];
      both.add(result[row].plane[word]);
      result[row].plane[word] = both.bytes();
    }
  }
}

/// Four bytes of a row, from any place.
__device__ Word window_at(const Word* centre, int offset) {
  return __funnelshift_r(centre[offset >> 2], centre[(offset >> 2) + 1], 8 * offset);
}

/// The row minima of the four bytes at `centre`, in each plane: those of pixels 0 and 2 in the odd bytes of
/// x, and of 1 and 3 in those of y. A window's odd bytes serve pixels 1 and 3, and those of the window one
/// byte earlier serve pixels 0 and 2, so all but two windows are shared.
template <int kChannels>
__device__ void erode_row(const Word* centre, int plane_words, int radius, uint2 (&least)[3]) {
  Word middle[3] = {~0U, ~0U, ~0U};
  for (int offset = -radius; offset < radius; ++offset) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel)
      middle[channel] = __vminu2(middle[channel], window_at(centre + channel * plane_words, offset));
  }
#pragma unroll
  for (int channel = 0; channel < kChannels; ++channel, centre += plane_words)
    least[channel] = {__vminu2(middle[channel], window_at(centre, -radius - 1)),
                      __vminu2(middle[channel], window_at(centre, radius))};
}

/// The same for a wide row. All four pixels share all but its first and last four bytes, and that part is
/// taken a word at a time.
template <int kChannels>
__device__ void erode_wide_row(const Word* centre, int plane_words, int radius, uint2 (&least)[3]) {
  LeastBytes shared[kChannels];
  const int whole = radius / 4;
#pragma unroll
  for (int i = 0; i < kMaxMorphologyRadius / 2 - 1; ++i) {
    if (i == 2 * whole - 1) break;
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel)
      shared[channel].add((centre + 1 - whole)[channel * plane_words + i]);
  }
#pragma unroll
  for (int channel = 0; channel < kChannels; ++channel, centre += plane_words) {
    Word left = centre[-whole];
    Word right = centre[whole];
    if (radius % 4 != 0) {
      shared[channel].add(window_at(centre, 4 - radius));
      shared[channel].add(window_at(centre, radius - 4));
      left = window_at(centre, -radius);
      right = window_at(centre, radius);
    }
    Word middle = __vminu2(shared[channel].odd, shared[channel].even);
    middle = __vminu2(middle, __byte_perm(middle, 0, 0x1032));
#pragma unroll
    for (int offset = 0; offset < 4; ++offset)
      middle = __vminu2(middle, __funnelshift_r(left, right, 8 * offset));
    least[channel] = {__vminu2(middle, left << 8), __vminu2(middle, right)};
  }
}

/// Tuned: words instead of bytes, and no picture between the passes. Columns go from global memory into
/// planes in shared memory, and rows from there to the output.
template <int kChannels, bool kWide>
__global__ void HALOTONE_ANY_BLOCK erode_vectorized(ConstImageView in, ImageView out, Erosion erosion) {
  constexpr int kRows = morphology_rows(kWide);
  const int2 size = block_size();
  const int halo = morphology_halo_words(erosion.radius);
  const int pitch = size.x + 2 * halo;
  const int plane_words = pitch * size.y * kRows;
  const int left = 4 * (grid_x() - thread_place().x - halo);
  const int top = kRows * (grid_y() - thread_place().y);
  Word* planes = shared_memory<Word>();
  for (int item = thread_rank(); item < pitch * size.y; item += block_threads()) {
    const int first_row = item / pitch * kRows;
    const int column = item % pitch;
    const int x = left + 4 * column;
    const int inside_x = clamped(x, 0, (in.width - 1) & ~3);
    PlanarQuad rows[kRows];
    if constexpr (kWide) {
      erode_tall_columns<kChannels>(in, inside_x, top + first_row, erosion, rows);
    } else {
      erode_columns<kChannels>(in, inside_x, top + first_row, erosion, rows);
    }
    const Word outside = x < 0 ? ~0U : __funnelshift_lc(0U, ~0U, 8 * clamped(in.width - x, 0, 4));
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Word* words = rows[row].plane;
      const PlanarQuad quad =
          kChannels == 1 ? PlanarQuad{{words[0]}} : deinterleave({words[0], words[1], words[2]});
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel)
        planes[channel * plane_words + (first_row + row) * pitch + column] = quad.plane[channel] | outside;
    }
  }
  __syncthreads();
#pragma unroll 4
  for (int i = 0; i < kRows; ++i) {
    const int row = kRows * thread_place().y + i;
    if (!out.contains(4 * grid_x(), top + row)) return;
    const Word* centre = planes + row * pitch + halo + thread_place().x;
    uint2 least[3];
    (kWide ? erode_wide_row<kChannels> : erode_row<kChannels>)(centre, plane_words, erosion.radius, least);
    if (kChannels == 1) least[1] = least[2] = least[0];
    // Blue and green of two pixels share a word on the way.
    const Word even = __byte_perm(least[0].x, least[1].x, 0x7351);
    const Word odd = __byte_perm(least[0].y, least[1].y, 0x7351);
    const Word flip = erosion.flip;
    store_quad(out, 4 * grid_x(), top + row,
               {{__byte_perm(even, least[2].x, 0x510) ^ flip, __byte_perm(odd, least[2].y, 0x510) ^ flip,
                 __byte_perm(even, least[2].x, 0x732) ^ flip, __byte_perm(odd, least[2].y, 0x732) ^ flip}});
  }
}

using Kernel = void (*)(ConstImageView, ImageView, Erosion);

/// `kernels` are those of one erosion: rows and then columns, or one that does both.
PassFunction erosions(const Pass& pass, Workspace& workspace, std::initializer_list<Kernel> kernels) {
  const std::string& op = pass.stage().choice("op");
  std::vector<Word> flips{op == "dilate" || op == "close" ? ~0U : 0U};
  if (op == "open" || op == "close") flips.push_back(~flips.front());
  std::vector<PassFunction> launches;
  for (const Word flip : flips) {
    for (const Kernel kernel : kernels) {
      launches.push_back(
          single_launch(pass, workspace, kernel, Erosion{pass.stage().integer("radius"), flip}));
    }
  }
  std::array<ImageView, 2> between{};
  for (std::size_t i = 0; i < between.size() && i + 1 < launches.size(); ++i)
    between[i] = workspace.image(pass.input);
  return [=](ConstImageView in, ImageView out) {
    for (std::size_t i = 0; i < launches.size(); ++i) {
      launches[i]({i == 0 ? in : ConstImageView(between[(i - 1) % 2])},
                  i + 1 == launches.size() ? out : between[i % 2]);
    }
  };
}

}  // namespace

PassFunction morphology_registers_launcher(const Pass& pass, Workspace& workspace) {
  return erosions(pass, workspace, {erode_registers<false>, erode_registers<true>});
}

PassFunction morphology_shared_planar_launcher(const Pass& pass, Workspace& workspace) {
  return erosions(pass, workspace, {erode_shared<false, PlanarTile>, erode_shared<true, PlanarTile>});
}

PassFunction morphology_shared_packed_launcher(const Pass& pass, Workspace& workspace) {
  return erosions(pass, workspace, {erode_shared<false, PackedTile>, erode_shared<true, PackedTile>});
}

PassFunction morphology_colliding_pitch_launcher(const Pass& pass, Workspace& workspace) {
  return erosions(pass, workspace, {erode_shared<false, PackedTile>, erode_transposed<false>});
}

PassFunction morphology_padded_pitch_launcher(const Pass& pass, Workspace& workspace) {
  return erosions(pass, workspace, {erode_shared<false, PackedTile>, erode_transposed<true>});
}

PassFunction morphology_vectorized_launcher(const Pass& pass, Workspace& workspace) {
  const bool gray = pass.input.format == Format::Gray;
  if (pass.stage().integer("radius") >= kWideRadius)
    return erosions(pass, workspace, {gray ? erode_vectorized<1, true> : erode_vectorized<3, true>});
  return erosions(pass, workspace, {gray ? erode_vectorized<1, false> : erode_vectorized<3, false>});
}

}  // namespace halotone::cuda
