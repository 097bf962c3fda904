// The fastest blur. `packed` is bound by arithmetic that grows with k, and by loading a whole tile before it
// computes. Here the tensor cores do the arithmetic, and loads run several steps ahead of it.
//
// A separable blur is two products with banded matrices, and the weights are bytes, so integer MMA is exact.
//   Rows:     A is the band (16 output columns), B is eight image rows.
//   Columns:  the row sums are split into high and low bytes. With the second band's columns permuted to
//             match, they are B operands as they stand, and never leave their registers.
// A block streams down a strip, so each row is loaded and summed once, and a rolling window keeps the rest.

#include <algorithm>
#include <array>

#include "kernels/filters/blur/blur.hpp"
#include "kernels/filters/blur/fusion.cuh"
#include "kernels/filters/blur/tensor_instructions.cuh"
#include "kernels/filters/blur/tensor_rows.cuh"

namespace halotone::cuda {
namespace {

constexpr int kThreads = TensorShape::kWarps * kWarp;

/// One channel's last `kWindow` steps of row sums, for a warp's 16 columns in two halves.
template <int kWindow>
struct RollingSums {
  Word low[2][kWindow];
  Word high[2][kWindow];

  __device__ void push(Word plane_address, const BandPiece (&band)[kWindow]) {
    Word upper_pixels[kWindow];
    Word lower_pixels[kWindow];
    load_pieces(plane_address, upper_pixels, lower_pixels);
    Sums upper{};
    Sums lower{};
    multiply_add(upper, band, upper_pixels);
    multiply_add(lower, band, lower_pixels);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
      for (int i = 0; i + 1 < kWindow; ++i) {
        low[half][i] = low[half][i + 1];
        high[half][i] = high[half][i + 1];
      }
      const Word first = upper.value[2 * half] + (upper.value[2 * half + 1] << 16);
      const Word second = lower.value[2 * half] + (lower.value[2 * half + 1] << 16);
      low[half][kWindow - 1] = __byte_perm(first, second, 0x6420);
      high[half][kWindow - 1] = __byte_perm(first, second, 0x7531);
    }
  }

  /// This thread's grays in rows g and g + 8. Each stays a sum, with its level in byte 2.
  __device__ void emit_gray(const BandPiece (&band)[kWindow], Quad (&result)[2]) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Sums lows{{32768, 32768, 32768, 32768}};
      Sums highs{};
      multiply_add(lows, band, low[half]);
      multiply_add(highs, band, high[half]);
#pragma unroll
      for (int i = 0; i < 4; ++i)
        result[i / 2].pixel[2 * half + i % 2] = 256 * highs.value[i] + lows.value[i];
    }
  }

  /// Adds a channel to the same pixels, and with the last their `top` byte. Colour is short of registers, so
  /// the high bytes' product goes on from the low bytes', which leaves the level in byte 1.
  __device__ void emit_channel(const BandPiece (&band)[kWindow], int channel, Word top,
                               Quad (&result)[2]) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Sums sums{{top + 32768, top + 32768, top + 32768, top + 32768}};
      multiply_add(sums, band, low[half]);
#pragma unroll
      for (Word& sum : sums.value) sum >>= 8;
      multiply_add(sums, band, high[half]);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        Color& pixel = result[i / 2].pixel[2 * half + i % 2];
        pixel =
            channel == 0 ? sums.value[i] : __byte_perm(pixel, sums.value[i], channel == 1 ? 0x51 : 0x6510);
      }
    }
  }
};

template <int kWindow, int kChannels>
__device__ void emit(const RollingSums<kWindow> (&sums)[kChannels], const BandPiece (&band)[kWindow],
                     Word top, Quad (&result)[2]) {
  if constexpr (kChannels == 1) {
    sums[0].emit_gray(band, result);
  } else {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel)
      sums[channel].emit_channel(band, channel, top, result);
  }
}

/// Stores the quads whose rows lie in the picture, `column` bytes along them.
template <bool kIsOpaque, bool kSparesL1>
__device__ void store_rows(const ImageView& out, Word column, const int (&rows)[2], const Quad (&quads)[2]) {
  const auto store_as = [&](Format format) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      std::uint8_t* to = out.data + (column + static_cast<Word>(rows[i]) * out.pitch);
      if (rows[i] >= out.height) continue;
      if (kSparesL1 && format == Format::Bgra) {
        store_past_l1(to, quads[i]);
      } else if (kIsOpaque && format == Format::Bgra) {
        const Color* pixel = quads[i].pixel;
        *reinterpret_cast<uint4*>(to) = make_uint4(pixel[0], pixel[1], pixel[2], pixel[3]);
      } else {
        write_quad(to, format, quads[i]);
      }
    }
  };
  out.format == Format::Bgra ? store_as(Format::Bgra) : store_as(out.format);
}

template <int kWindow, int kChannels, class Fusion>
__global__ void __launch_bounds__(kThreads, tensor_blocks_per_multiprocessor(kWindow, kChannels,
                                                                             Fusion::kLean || kChannels == 3))
    blur_tensor(ConstImageView in, ImageView out, const BandPiece* bands, BandChoice choice, int strip_rows,
                RowCycle cycle, const __grid_constant__ Fusion fusion) {
  constexpr TensorShape kShape{kWindow};
  constexpr int kRawSteps = kShape.raw_steps();
  constexpr int kPlaneBytes = 4 * kShape.plane_words();
  constexpr int kSetBytes = kChannels * kPlaneBytes;
  constexpr int kSlotBytes = TensorShape::kStepRows * kShape.raw_pitch();
  // A palette's index is asked in one step and its answers are used in the next, so nothing waits for it.
  constexpr bool kLate = Fusion::kLean && kChannels == 3 && Fusion::kTableWords > 0;
  auto* table = shared_memory<Color>();
  Word* planes = table + kMaxColors;  // Two sets, so that one barrier a step is enough.
  const int lane = thread_rank() % kWarp;
  const int warp = thread_rank() / kWarp;
  const int left = static_cast<int>(blockIdx.x) * TensorShape::kStripWidth;
  const Walk walk(strip_rows, out.height);
  const int steps = walk.steps + kWindow - 1;

  RowLoader<kWindow, kChannels> loader(in, left, walk, cycle,
                                       reinterpret_cast<std::uint8_t*>(planes) + 2 * kSetBytes, planes);
#pragma unroll
  for (int step = 0; step < kRawSteps; ++step) loader.request(step < steps, step * kSlotBytes);

  // A lean fusion's pixels are opaque as they come, so they are stored as they are.
  constexpr Word kTop = Fusion::kLean ? kOpaque : 0;
  if (thread_rank() < Fusion::kTableWords) table[thread_rank()] = fusion.table()[thread_rank()] | kTop;
  BandPiece across[kWindow];
  BandPiece down[kWindow];
#pragma unroll
  for (int piece = 0; piece < kWindow; ++piece) {
    across[piece] = bands[(choice.band_of(left / 16 + warp) * kWindow + piece) * kWarp + lane];
    down[piece] = bands[piece * kWarp + lane];
  }
  const Word own_piece = kept(static_cast<int>(shared_address(
      planes + (lane % 8 + lane / 16 * 8) * kShape.plane_pitch() + 4 * (warp + lane / 8 % 2))));
  const int x = left + 16 * warp + 4 * (lane % 4);
  const int bottom = out.height;
  const int eight = 8 * walk.direction;
  // A thread that is beside the picture stays below it too, so one test serves.
  int y = x < out.width ? walk.first_row + walk.direction * (lane / 4) : 4 * kMaxSide;
  const Word column = kept(x * bytes_per_pixel(out.format));
  RollingSums<kWindow> sums[kChannels] = {};
  Quad result[2];

  const auto finish_step = [&] {
    const int rows[2] = {y, y + eight};
    if constexpr (kLate) {
      map_pixels(result, [&](Word index) { return table[index]; });
    } else if constexpr (Fusion::kLean) {
      fusion.template finish<kChannels>(result, table, x, rows);
    } else if (y < bottom) {
      // A second row that lies outside repeats the first, which is harmless.
      const int inside[2] = {y, rows[1] < bottom ? rows[1] : y};
      if (inside[1] == y) result[1] = result[0];
      fusion.template finish<kChannels>(result, table, x, inside);
    }
    store_rows<Fusion::kLean, kLate>(out, column, rows, result);
    y += 2 * eight;
  };

#pragma unroll 1
  for (int step = 0, slot = 0, set = 0; step < steps; ++step) {
    await_copy_groups<kRawSteps - 1>();
    __syncwarp();
    loader.convert(slot, set);
    __syncthreads();
    loader.request(step + kRawSteps < steps, slot);
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel)
      sums[channel].push(own_piece + set + channel * kPlaneBytes, across);
    slot = slot == (kRawSteps - 1) * kSlotBytes ? 0 : slot + kSlotBytes;
    set ^= kSetBytes;
    const int ahead = step < kWindow - 1 ? y : y + 2 * eight;
    if (ahead >= 0 && ahead < bottom) fusion.prefetch(x, ahead);
    if (ahead + eight >= 0 && ahead + eight < bottom) fusion.prefetch(x, ahead + eight);
    if (step < kWindow - 1) continue;

    if (kLate && step >= kWindow) finish_step();
    emit(sums, down, kTop, result);
    if constexpr (kLate) {
      map_pixels(result, [&](Color color) { return fusion.index(Rule::Nearest, color); });
    } else {
      finish_step();
    }
  }
  if (kLate) finish_step();
}

template <int kChannels, class Fusion, std::size_t... kChoices>
auto kernel_with_window(int window, std::index_sequence<kChoices...> /*choices*/) {
  const std::array kernels{blur_tensor<kTensorWindows[kChoices], kChannels, Fusion>...};
  return kernels[std::ranges::find(kTensorWindows, window) - kTensorWindows.begin()];
}

}  // namespace

PassFunction blur_tensor_launcher(const Pass& pass, Workspace& workspace) {
  if (pass.input.size.width == 1) return blur_packed_launcher(pass, workspace);  // It has no bands.
  const BlurWeights weights = blur_weights(pass.stage());
  const TensorShape tensor = tensor_shape(weights.reach);
  const auto kept = workspace.keep(std::pair(pass.stage().values, pass.input.size.width), [&] {
    const TensorBands made = make_tensor_bands(weights, tensor, pass.input.size.width);
    return std::pair(made.choice, workspace.upload(made.pieces.data(), made.pieces.size()));
  });
  const BandChoice choice = kept.first;
  const BandPiece* bands = kept.second;
  const Footprint footprint = pass.footprint(workspace.gpu);
  const LaunchShape shape = tiled(pass.output.size, pass.block, footprint);
  return with_fusion(pass, workspace, [&]<class Fusion, class Channels>(Fusion fusion, Channels) {
    const auto kernel = kernel_with_window<Channels::value, Fusion>(
        tensor.window, std::make_index_sequence<kTensorWindows.size()>());
    return [=, &workspace](const PassInputs& in, ImageView out) mutable {
      fusion.bind(in);
      launch(workspace, kernel, shape, in.first, out, bands, choice, footprint.tile.height,
             RowCycle(out.height), fusion);
    };
  });
}

}  // namespace halotone::cuda
