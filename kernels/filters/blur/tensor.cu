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

namespace halotone::cuda {
namespace {

constexpr int kThreads = TensorShape::kWarps * kWarp;
constexpr int kStepRows = TensorShape::kStepRows;
constexpr int kRawSteps = TensorShape::kRawSteps;
constexpr int kRowThreads = kThreads / kStepRows;

/// Both bands as A operands, indexed [band][piece][lane].
std::vector<BandPiece> make_bands(const BlurWeights& weights, TensorShape shape) {
  std::vector<BandPiece> across;
  std::vector<BandPiece> down;
  for (int piece = 0; piece < shape.window; ++piece) {
    for (int lane = 0; lane < kWarp; ++lane) {
      const int g = lane / 4;
      const int t = lane % 4;
      const int start = 16 * piece - shape.halo();
      // This order of the first band's rows leaves each thread four adjacent pixels in the end.
      const auto in_row = [&](int half) {
        const int first = start + 4 * t - (4 * (g / 2) + 2 * half + g % 2);
        return weights.word(first, first + 1, first + 2, first + 3);
      };
      // A thread's row sums are those of rows 2t, 2t + 1, 2t + 8 and 2t + 9.
      const auto in_column = [&](int half) {
        const int first = start + 2 * t - (g + 8 * half);
        return weights.word(first, first + 1, first + 8, first + 9);
      };
      across.push_back({in_row(0), in_row(1)});
      down.push_back({in_column(0), in_column(1)});
    }
  }
  across.insert(across.end(), down.begin(), down.end());
  return across;
}

/// Hides where a value came from. Otherwise the compiler saves a register by working it out again at every
/// step.
__device__ int kept(int value) { return __shfl_sync(~0U, value, thread_rank() % kWarp); }

/// Brings a strip's rows from global memory into planes. Half a warp owns each row of a step: it copies the
/// raw bytes and later converts them, so only the planes need a barrier.
template <int kWindow, int kChannels>
class RowLoader {
 public:
  __device__ RowLoader(const ConstImageView& in, int left, int top, std::uint8_t* raw)
      : in_(in), first_x_(left - shape().halo()), lane_(thread_rank() % kRowThreads) {
    // A warp's rows are four apart, which puts their planes in opposite halves of the banks.
    const int slot = thread_rank() / kRowThreads;
    row_ = (slot & 8) + (slot & 1) * 4 + (slot >> 1 & 3);
    first_y_ = top - shape().halo() + row_;
    raw_ = raw + slot * shape().raw_pitch();
    const int pixel_bytes = is_gray() ? 1 : 3;
    const int margin = shape().raw_margin(pixel_bytes);
    const int start = left * pixel_bytes - margin + 16 * lane_;
    const int end = min((left + TensorShape::kStripWidth) * pixel_bytes + margin, in.pitch);
    start_ = kept(start);
    skip_ = kept(margin + (4 * lane_ - shape().halo()) * pixel_bytes);
#pragma unroll
    for (int i = 0; i < kCopies; ++i)
      copies_[i] = start + kCopyStride * i >= 0 && start + kCopyStride * i < end;
  }

  /// `slot` is the step's place in the ring, in bytes. It always ends a group, so that waiting can count
  /// steps.
  __device__ void request(int step, int steps, int slot) const {
    const std::uint8_t* from = in_.data + (source_row(step) * in_.pitch + start_);
    const Word to = shared_address(raw_) + 16 * lane_ + slot;
#pragma unroll
    for (int i = 0; i < kCopies; ++i) {
      if (copies_[i] && step < steps) start_copy(to + kCopyStride * i, from + kCopyStride * i);
    }
    end_copy_group();
  }

  __device__ void convert(int slot, Word* planes) const {
    Word* row = planes + row_ * shape().plane_pitch();
    if (is_gray()) {
      convert_from<Format::Gray>(slot, row);
    } else {
      convert_from<Format::Bgr>(slot, row);
    }
    if (first_x_ >= 0 && first_x_ + 4 * shape().quads() <= in_.width) return;
    __syncwarp();
    reflect_edges<kChannels>(row, shape().plane_words(), first_x_, 4 * shape().quads(), in_.width,
                             shape().halo(), lane_, kRowThreads);
  }

 private:
  __device__ static constexpr TensorShape shape() { return {kWindow}; }
  static constexpr int kCopyStride = 16 * kRowThreads;
  static constexpr int kCopies =
      (3 * TensorShape::kStripWidth + 2 * TensorShape{kWindow}.raw_margin(3) - 1) / kCopyStride + 1;

  [[nodiscard]] __device__ bool is_gray() const { return kChannels == 1 && in_.format == Format::Gray; }

  [[nodiscard]] __device__ int source_row(int step) const {
    const int y = first_y_ + kStepRows * step;
    return static_cast<unsigned>(y) < static_cast<unsigned>(in_.height) ? y : reflect(y, in_.height);
  }

  template <Format kFormat>
  __device__ void convert_from(int slot, Word* row) const {
    constexpr int kTurns = (shape().quads() - 1) / kRowThreads + 1;
    const auto wanted = [&](int turn) {
      return (turn + 1) * kRowThreads <= shape().quads() || turn * kRowThreads + lane_ < shape().quads();
    };
    // Every read comes before the first store, which might alias it. Converting bytes that were never
    // loaded is harmless, and keeps tests out of the way.
    RawQuad raw[kTurns] = {};
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      if (wanted(turn))
        raw[turn] =
            read_raw(raw_ + slot + skip_ + 4 * kRowThreads * bytes_per_pixel(kFormat) * turn, kFormat);
    }
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const PlanarQuad quad = planes_of<kChannels>(raw[turn], kFormat);
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel) {
        if (wanted(turn))
          row[channel * shape().plane_words() + turn * kRowThreads + lane_] = quad.plane[channel];
      }
    }
  }

  ConstImageView in_;
  int first_x_;
  int lane_;
  int row_;
  int first_y_;
  std::uint8_t* raw_;     // This half warp's row in the ring's first slot.
  int skip_;              // From there to this thread's first quad.
  int start_;             // The byte of a source row at which this thread's copies start.
  bool copies_[kCopies];  // Which of them lie inside a row.
};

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

  /// Sets byte `channel` of this thread's pixels, in rows g and g + 8.
  __device__ void emit(const BandPiece (&band)[kWindow], int channel, Quad (&result)[2]) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Sums lows{{32768, 32768, 32768, 32768}};
      Sums highs{};
      multiply_add(lows, band, low[half]);
      multiply_add(highs, band, high[half]);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        Color& pixel = result[i / 2].pixel[2 * half + i % 2];
        pixel = with_byte(pixel, channel, 256 * highs.value[i] + lows.value[i], 2);
      }
    }
  }
};

template <int kWindow, int kChannels, class Fusion>
__global__ void __launch_bounds__(kThreads, tensor_blocks_per_multiprocessor(kWindow, kChannels,
                                                                             Fusion::kLean || kChannels == 3))
    blur_tensor(ConstImageView in, ImageView out, const BandPiece* bands, int strip_rows,
                const __grid_constant__ Fusion fusion) {
  constexpr TensorShape kShape{kWindow};
  constexpr int kSetWords = kChannels * kShape.plane_words();
  constexpr int kSlotBytes = kStepRows * kShape.raw_pitch();
  auto* table = shared_memory<Color>();
  Word* planes = table + kMaxColors;  // Two sets, so that one barrier a step is enough.
  const int lane = thread_rank() % kWarp;
  const int warp = thread_rank() / kWarp;
  const int left = static_cast<int>(blockIdx.x) * TensorShape::kStripWidth;
  const int top = static_cast<int>(blockIdx.y) * strip_rows;
  const int steps = divide_up(min(strip_rows, out.height - top), kStepRows) + kWindow - 1;

  const RowLoader<kWindow, kChannels> loader(in, left, top,
                                             reinterpret_cast<std::uint8_t*>(planes + 2 * kSetWords));
#pragma unroll
  for (int step = 0; step < kRawSteps; ++step) loader.request(step, steps, step * kSlotBytes);

  if (thread_rank() < Fusion::kTableWords) table[thread_rank()] = fusion.table()[thread_rank()];
  BandPiece across[kWindow];
  BandPiece down[kWindow];
#pragma unroll
  for (int piece = 0; piece < kWindow; ++piece) {
    across[piece] = bands[piece * kWarp + lane];
    down[piece] = bands[(kWindow + piece) * kWarp + lane];
  }
  const Word own_piece =
      shared_address(planes + (lane % 8 + lane / 16 * 8) * kShape.plane_pitch() + 4 * (warp + lane / 8 % 2));
  const int x = left + 16 * warp + 4 * (lane % 4);
  const int bottom = x < out.width ? out.height : 0;
  int y = top + lane / 4;
  std::uint8_t* to = out.row(y) + x * bytes_per_pixel(out.format);
  RollingSums<kWindow> sums[kChannels] = {};

#pragma unroll 1
  for (int step = 0, slot = 0; step < steps;
       ++step, slot = slot == (kRawSteps - 1) * kSlotBytes ? 0 : slot + kSlotBytes) {
    const int set = (step & 1) * kSetWords;
    await_copy_groups<kRawSteps - 1>();
    __syncwarp();
    loader.convert(slot, planes + set);
    __syncthreads();
    loader.request(step + kRawSteps, steps, slot);
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
      sums[channel].push(own_piece + 4 * (set + channel * kShape.plane_words()), across);
    }
    const int ahead = step < kWindow - 1 ? y : y + kStepRows;
    if (ahead < bottom) fusion.prefetch(x, ahead);
    if (ahead + 8 < bottom) fusion.prefetch(x, ahead + 8);
    if (step < kWindow - 1) continue;

    Quad result[2] = {};
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) sums[channel].emit(down, channel, result);
    const int rows[2] = {y, y + 8};
    if constexpr (Fusion::kLean) {
      fusion.template finish<kChannels>(result, table, x, rows);
    } else if (out.contains(x, y)) {
      // A second row that lies outside repeats the first, which is harmless.
      const int inside[2] = {y, y + 8 < out.height ? y + 8 : y};
      if (inside[1] == y) result[1] = result[0];
      fusion.template finish<kChannels>(result, table, x, inside);
    }
    const auto store_as = [&](Format format) {
      if (y < bottom) write_quad(to, format, result[0]);
      if (y + 8 < bottom) write_quad(to + 8 * out.pitch, format, result[1]);
    };
    if (out.format == Format::Bgra) {
      store_as(Format::Bgra);
    } else {
      store_as(out.format);
    }
    y += kStepRows;
    to += kStepRows * out.pitch;
  }
}

template <int kChannels, class Fusion, std::size_t... kChoices>
auto kernel_with_window(int window, std::index_sequence<kChoices...> /*choices*/) {
  const std::array kernels{blur_tensor<kTensorWindows[kChoices], kChannels, Fusion>...};
  return kernels[std::ranges::find(kTensorWindows, window) - kTensorWindows.begin()];
}

}  // namespace

PassFunction blur_tensor_launcher(const Pass& pass, Workspace& workspace) {
  const BlurWeights weights = blur_weights(pass.stage());
  const TensorShape tensor = tensor_shape(weights.reach);
  const std::vector<BandPiece> host_bands = make_bands(weights, tensor);
  const BandPiece* bands = workspace.upload(host_bands.data(), host_bands.size());
  const Footprint footprint = pass.footprint(workspace.gpu);
  const LaunchShape shape = tiled(pass.output.size, pass.block, footprint);
  return with_fusion(pass, workspace, [&]<class Fusion, class Channels>(Fusion fusion, Channels) {
    const auto kernel = kernel_with_window<Channels::value, Fusion>(
        tensor.window, std::make_index_sequence<kTensorWindows.size()>());
    return [=, &workspace](const PassInputs& in, ImageView out) mutable {
      fusion.bind(in);
      launch(workspace, kernel, shape, in.first, out, bands, footprint.tile.height, fusion);
    };
  });
}

}  // namespace halotone::cuda
