#pragma once

// How the tensor blur's rows get from global memory into planes in shared memory.

#include <algorithm>

#include "kernels/filters/blur/fusion.cuh"
#include "kernels/filters/blur/tensor_instructions.cuh"

namespace halotone::cuda {

/// Hides where a value came from. Otherwise the compiler saves a register by working it out again at every
/// step.
template <class Integer>
__device__ Integer kept(Integer value) {
  return __shfl_sync(~0U, value, thread_rank() % kWarp);
}

/// The rows that a block walks through. Every other strip goes upwards, so that two neighbours want the halo
/// between them at the same time, and the second finds it in L2.
struct Walk {
  int first_row;
  int direction;  ///< 1 or -1.
  int steps;      ///< Of output.

  __device__ Walk(int strip_rows, int height) {
    const int top = static_cast<int>(blockIdx.y) * strip_rows;
    const bool upwards = blockIdx.y % 2 == 1 && top + strip_rows <= height;
    first_row = upwards ? top + strip_rows - 1 : top;
    direction = upwards ? -1 : 1;
    steps = divide_up(min(strip_rows, height - top), TensorShape::kStepRows);
  }
};

/// The reflected picture repeats after going down and up again, so a place in that cycle gives any row,
/// inside or outside, with no branch.
struct RowCycle {
  Word period;
  Word stride;  ///< A step, less any whole periods.

  explicit RowCycle(int height)
      : period(std::max(1, 2 * height - 2)), stride(TensorShape::kStepRows % period) {}

  /// The cycle is the same backwards, so going up from a row is going down from its negative.
  [[nodiscard]] __device__ Word place_of(int row, int direction) const {
    return (direction * row + kMaxBlurRadius * period) % period;
  }
  [[nodiscard]] __device__ Word row_at(Word place) const { return min(place, period - place); }
  [[nodiscard]] __device__ Word after(Word place) const {
    return min(place + stride, place + stride - period);
  }
};

/// Brings a strip's rows from global memory into planes. Half a warp owns each row of a step: it copies the
/// raw bytes and later converts them, so only the planes need a barrier. What lies beside the picture is
/// never loaded, and the bands give it no weight.
template <int kWindow, int kChannels>
class RowLoader {
 public:
  __device__ RowLoader(const ConstImageView& in, int left, const Walk& walk, RowCycle cycle,
                       std::uint8_t* raw, Word* planes)
      : cycle_(cycle),
        place_(
            cycle.place_of(walk.first_row + walk.direction * (own_row() - shape().halo()), walk.direction)),
        pitch_(in.pitch),
        is_gray_(kChannels == 1 && in.format == Format::Gray),
        raw_(raw),
        planes_(planes) {
    const int pixel_bytes = is_gray_ ? 1 : 3;
    const int margin = shape().raw_margin(pixel_bytes);
    // With a wide margin, it pays to have each half warp's copy start on a cache line.
    const int lead = kWindow == 5 ? 128 - margin : 0;
    const int start = left * pixel_bytes - margin + 16 * lane() - lead;
    const int end = min((left + TensorShape::kStripWidth) * pixel_bytes + margin, in.pitch);
    const int own_raw = thread_rank() / kRowThreads * shape().raw_pitch();
    source_ = kept(reinterpret_cast<std::uintptr_t>(in.data) + start);
    copy_to_ = kept(static_cast<int>(shared_address(raw)) + own_raw + 16 * lane() - lead);
    first_raw_ = kept(own_raw + margin + (4 * lane() - shape().halo()) * pixel_bytes);
    first_quad_ = kept(4 * (own_row() * shape().plane_pitch() + lane()));
    int copies = 0;
#pragma unroll
    for (int i = 0; i < kCopies; ++i) {
      if (start + kCopyStride * i >= max(0, left * pixel_bytes - margin) && start + kCopyStride * i < end)
        copies |= 2 << i;
    }
    copies_ = kept(copies);
  }

  /// Starts on the next step's rows, if there are `any`. `slot` is its place in the ring, in bytes. It always
  /// ends a group, so that waiting can count steps.
  __device__ void request(bool any, int slot) {
    if (any) {
      const std::uintptr_t from = source_ + std::uintptr_t{cycle_.row_at(place_)} * pitch_;
      place_ = cycle_.after(place_);
#pragma unroll
      for (int i = 0; i < kCopies; ++i) {
        if ((copies_ & 2 << i) != 0) start_copy(copy_to_ + slot + kCopyStride * i, from + kCopyStride * i);
      }
    }
    end_copy_group();
  }

  /// `set` is the planes' place, in bytes.
  __device__ void convert(int slot, int set) const {
    const std::uint8_t* from = raw_ + slot + first_raw_;
    auto* to = reinterpret_cast<Word*>(reinterpret_cast<std::uint8_t*>(planes_) + set + first_quad_);
    is_gray_ ? convert_from<Format::Gray>(from, to) : convert_from<Format::Bgr>(from, to);
  }

 private:
  static constexpr int kRowThreads = TensorShape::kWarps * kWarp / TensorShape::kStepRows;
  __device__ static constexpr TensorShape shape() { return {kWindow}; }
  static constexpr int kCopyStride = 16 * kRowThreads;
  static constexpr int kCopies =
      (3 * TensorShape::kStripWidth + 2 * TensorShape{kWindow}.raw_margin(3) - 1) / kCopyStride + 1;

  __device__ static int lane() { return thread_rank() & (kRowThreads - 1); }

  /// A warp's rows are four apart, which puts their planes in opposite halves of the banks.
  __device__ static int own_row() {
    const int half_warp = thread_rank() / kRowThreads;
    return (half_warp & 8) + (half_warp & 1) * 4 + (half_warp >> 1 & 3);
  }

  template <Format kFormat>
  __device__ static void convert_from(const std::uint8_t* from, Word* to) {
    constexpr int kTurns = (shape().quads() - 1) / kRowThreads + 1;
    const auto wanted = [&](int turn) {
      return (turn + 1) * kRowThreads <= shape().quads() || turn * kRowThreads + lane() < shape().quads();
    };
    // Every read comes before the first store, which might alias it.
    RawQuad raw[kTurns] = {};
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      if (wanted(turn))
        raw[turn] = read_raw(from + 4 * kRowThreads * bytes_per_pixel(kFormat) * turn, kFormat);
    }
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const PlanarQuad quad = planes_of<kChannels>(raw[turn], kFormat);
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel)
        if (wanted(turn)) to[channel * shape().plane_words() + turn * kRowThreads] = quad.plane[channel];
    }
  }

  RowCycle cycle_;
  Word place_;
  Word pitch_;
  bool is_gray_;
  const std::uint8_t* raw_;
  Word* planes_;
  std::uintptr_t source_;       // Where this thread's copies start in the picture's first row.
  Word copy_to_;                // The same in the ring's first slot.
  int copies_;                  // A bit for each copy that lies inside a row.
  int first_raw_, first_quad_;  // This thread's first quad in a slot and in a set of planes, in bytes.
};

}  // namespace halotone::cuda
