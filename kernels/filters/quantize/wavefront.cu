// Error diffusion in parallel. A pixel needs the row above only as far as one column to its right, so all
// rows can advance together if each stays two pixels behind the one above. A warp takes a band of 32 rows and
// hands errors down by shuffle. Between bands they go through global memory.
//
// Thousands of steps follow one another, so all that counts is how long one takes. That warp therefore never
// waits for global memory: the block's other warps fetch its pixels, and store its results, a chunk of steps
// at a time.

#include <algorithm>

#include "kernels/device/launch.cuh"
#include "kernels/filters/quantize/quantize.hpp"
#include "kernels/palette/palette_index.cuh"

namespace halotone::cuda {
namespace {

constexpr int kChunk = 16;
constexpr int kCarriers = kWavefrontThreads - 2 * kWarp;  ///< The threads that move pixels.
constexpr int kCarried = kChunk * kWarp / kCarriers;      ///< Each one's, in a chunk.

/// What a row tells the next about one column: its own error and that of the row above it. The flag is in
/// the same word, so a band that sees it has the errors too, with no fence.
using Message = unsigned long long;
constexpr Message kWritten = Message{1} << 63;

__device__ Word pack_error(Rgb error) {
  return (error.r & 1023) << 20 | (error.g & 1023) << 10 | (error.b & 1023);
}

__device__ Rgb unpack_error(Word word) {
  return {static_cast<int>(word << 2) >> 22, static_cast<int>(word << 12) >> 22,
          static_cast<int>(word << 22) >> 22};
}

/// A search in sRGB that tries `kColors` colours from registers, which is quicker than one trip to an index
/// in L2. The squared distance is |c|^2 - 2 c.t + |t|^2, and the first term is the same for all.
template <int kColors>
struct FewColors {
  Color targets[kColors];
  int keys[kColors];  ///< |t|^2 above, the index below.

  /// A smaller palette repeats its last colour.
  explicit FewColors(const MatchTables& tables) {
    for (int i = 0; i < kColors; ++i) {
      const int index = std::min(i, tables.count - 1);
      targets[i] = tables.targets[index];
      keys[i] = 256 * dot(channels_of(targets[i]), channels_of(targets[i])) + index;
    }
  }

  __device__ int operator()(Rule /*rule*/, Color color) const {
    int least[kColors];
#pragma unroll
    for (int i = 0; i < kColors; ++i)
      least[i] = keys[i] - 512 * static_cast<int>(__dp4a(color, targets[i], 0U));
#pragma unroll
    for (int half = kColors / 2; half > 0; half /= 2) {
#pragma unroll
      for (int i = 0; i < half; ++i) least[i] = min(least[i], least[i + half]);
    }
    return least[0] & 255;
  }
};

struct Wavefront {
  const MatchTables* tables;
  Diffusion shares;
  bool by_luma;
  Message* mail;  ///< The count of bands taken, then a row of messages from each band. Zero at launch.
};

/// What the warps hand each other. There are two, and the wave is in one while the other is served.
struct WaveChunk {
  /// By row and step: pixels, and then their palette indices. The padding keeps rows in different banks.
  Word pixels[kWarp][kChunk + 1];
  Message inbox[kChunk];
};

/// What a row carries from step to step.
struct WaveRow {
  NearbyErrors errors;
  Word own, above, above_right, above2_right;  // As messages hold them.
};

/// At step s, lane n is at column s - 2n - 1, and hears about the column after that.
template <bool kLinear, class Search>
__device__ void advance_wave(WaveRow& row, WaveChunk& chunk, int first_step, int width,
                             const Diffusion& shares, const MatchTables& tables, const Search& search,
                             volatile Message* outbox) {
  const int lane = thread_rank();
  NearbyErrors& errors = row.errors;
#pragma unroll 4
  for (int turn = 0; turn < kChunk; ++turn) {
    const int x = first_step + turn - 2 * lane - 1;
    const Message mail = chunk.inbox[turn];
    const Word from_above = __shfl_up_sync(~0U, row.own, 1);
    const Word from_above2 = __shfl_up_sync(~0U, row.above, 1);
    errors.above_left = errors.above;
    errors.above = errors.above_right;
    errors.above2 = unpack_error(row.above2_right);
    row.above = row.above_right;
    row.above_right = lane == 0 ? static_cast<Word>(mail) : from_above;
    row.above2_right = lane == 0 ? static_cast<Word>(mail >> 32) : from_above2;
    errors.above_right = unpack_error(row.above_right);

    const Diffused result =
        dither_diffused(kLinear, chunk.pixels[lane][turn], errors, shares, tables, search);
    const bool inside = x >= 0 && x < width;
    chunk.pixels[lane][turn] = result.index;
    errors.left2 = errors.left;
    errors.left = inside ? result.error : Rgb{};
    row.own = pack_error(errors.left);
    if (inside && lane == kWarp - 1) outbox[x] = kWritten | Message{row.above} << 32 | row.own;
  }
}

template <bool kLinear, class Search>
__global__ void __launch_bounds__(kWavefrontThreads)
    wavefront_kernel(ConstImageView in, ImageView out, Wavefront job, const __grid_constant__ Search search) {
  __shared__ MatchTables tables;
  __shared__ WaveChunk chunks[2];
  __shared__ int band;
  // Blocks may start in any order. Taking bands in the order of starting means that the one waited for is
  // running.
  if (thread_rank() == 0) band = static_cast<int>(atomicAdd(job.mail, Message{1}));
  for (int word = thread_rank(); word < sizeof tables / sizeof(Word); word += kWavefrontThreads)
    reinterpret_cast<Word*>(&tables)[word] = reinterpret_cast<const Word*>(job.tables)[word];
  __syncthreads();
  volatile Message* outbox = job.mail + 1 + static_cast<std::size_t>(band) * in.width;
  const volatile Message* inbox = outbox - in.width;

  WaveRow row{};
  const int rounds = divide_up(in.width + 2 * kWarp, kChunk);
  for (int round = -1; round <= rounds; ++round) {
    WaveChunk& served = chunks[(round + 1) & 1];
    if (thread_rank() < kWarp) {
      if (round >= 0 && round < rounds)
        advance_wave<kLinear>(row, chunks[round & 1], round * kChunk, in.width, job.shares, tables, search,
                              outbox);
    } else if (const int turn = thread_rank() - kWarp; turn < kChunk) {
      const int x = (round + 1) * kChunk + turn;
      Message message = 0;
      while (band > 0 && x < in.width && message == 0) message = inbox[x];
      served.inbox[turn] = message;
    } else if (const int carrier = thread_rank() - 2 * kWarp; carrier >= 0) {
#pragma unroll
      for (int i = 0; i < kCarried; ++i) {
        const int lane = carrier / kChunk * kCarried + i;
        const int x = (round + 1) * kChunk + carrier % kChunk - 2 * lane - 1;
        const int y = band * kWarp + lane;
        const Color pixel = x >= 0 && in.contains(x, y) ? in.get(x, y) : 0;
        Word& place = served.pixels[lane][carrier % kChunk];
        if (x >= 2 * kChunk && out.contains(x - 2 * kChunk, y))
          out.set(x - 2 * kChunk, y, tables.colors[place]);
        place = job.by_luma ? gray_color(luma(pixel)) : pixel;
      }
    }
    __syncthreads();
  }
}

}  // namespace

PassFunction wavefront_launcher(const Pass& pass, Workspace& workspace) {
  const std::size_t messages =
      1 + static_cast<std::size_t>(divide_up(pass.input.size.height, kWarp)) * pass.input.size.width;
  const std::shared_ptr<const Matcher> matcher = make_matcher(pass.stage());
  const DeviceMatcher uploaded = upload_matcher(*matcher, workspace);
  const Wavefront job{uploaded.tables, diffusion_of(pass.stage()).value(), matches_luma(pass.stage()),
                      workspace.allocate<Message>(messages)};
  const auto with_search = [&]<class Search>(const Search& search) {
    return single_launch(
        pass, workspace,
        matcher->tables.linear ? wavefront_kernel<true, Search> : wavefront_kernel<false, Search>, job,
        search);
  };
  PassFunction run;
  if (matcher->oklab != nullptr || matcher->tables.count > 16) {
    run = with_search(palette_index(*matcher, uploaded, workspace));
  } else {
    run = matcher->tables.count <= 4 ? with_search(FewColors<4>(matcher->tables))
                                     : with_search(FewColors<16>(matcher->tables));
  }
  return [=, &workspace](const PassInputs& in, ImageView out) {
    check(cudaMemsetAsync(job.mail, 0, messages * sizeof(Message), workspace.stream.get()),
          "clearing the wavefront");
    run(in, out);
  };
}

}  // namespace halotone::cuda
