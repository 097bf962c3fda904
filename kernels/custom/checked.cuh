#pragma once

// The checked build's half of rival.cuh. An access that is out of bounds is recorded, and not made. Each byte
// of shared memory remembers who last wrote and read it, and after how many barriers, so a missing barrier is
// found whichever thread happens to come first.

#include "kernels/custom/abi.hpp"

extern "C" {
__constant__ halotone::abi::Checks halotone_checks;
}

namespace halotone::access {

/// Who touched a byte, and when. It is never zero.
struct Touch {
  unsigned long long bits;

  __device__ int thread() const { return static_cast<int>(bits & 1023); }
  __device__ int line() const { return static_cast<int>(bits >> 10 & 0x1FFFFF); }
  __device__ unsigned barriers() const { return static_cast<unsigned>(bits >> 32); }
};

// A thread's count of barriers has the block's in its high bits, and its warp's below them.
inline constexpr int kWarpBarrierBits = 12;

__device__ inline int own_thread() { return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x); }
__device__ inline unsigned long long own_block() { return 1ULL * blockIdx.y * gridDim.x + blockIdx.x; }
__device__ inline bool watched() {
  return own_block() < static_cast<unsigned>(halotone_checks.watched_blocks);
}

__device__ inline unsigned& own_barriers() {
  return halotone_checks.barriers[own_block() * blockDim.x * blockDim.y + own_thread()];
}

__device__ inline Touch own_touch(int line) {
  return {1ULL * own_barriers() << 32 | 1U << 31 | (line & 0x1FFFFFU) << 10 | own_thread()};
}

__device__ inline bool race(Touch a, Touch b) {
  if (a.bits == 0 || b.bits == 0 || a.thread() == b.thread()) return false;
  const int ignored = a.thread() / 32 == b.thread() / 32 ? 0 : kWarpBarrierBits;
  return a.barriers() >> ignored == b.barriers() >> ignored;
}

__device__ __noinline__ void record(abi::Fault& fault, abi::Access access, int x, int y, int width,
                                    int height, int line, int thread, Touch writer = {}) {
  if (*static_cast<volatile int*>(&fault.seen) != 0 || atomicExch(&fault.seen, 1) != 0) return;
  fault = {1,
           access,
           line,
           x,
           y,
           width,
           height,
           static_cast<int>(blockIdx.x),
           static_cast<int>(blockIdx.y),
           thread,
           writer.thread(),
           writer.line()};
}

__device__ inline bool allowed(abi::Access access, int x, int y, int width, int height, int line) {
  if (x >= 0 && y >= 0 && x < width && y < height) return true;
  record(halotone_checks.faults->outside, access, x, y, width, height, line, own_thread());
  return false;
}

/// The element's first byte, or -1 if it is outside its tile, or the tile is outside the shared memory.
__device__ inline int tile_offset(abi::Access access, int x, int y, int width, int height, int start,
                                  int size, int line) {
  constexpr long long kBeyondAnyCard = 1 << 30;
  if (!allowed(access, x, y, width, height, line)) return -1;
  const long long end = start + min(1LL * width * height, kBeyondAnyCard) * size;
  if (start >= 0 && end <= halotone_checks.shared_bytes) return start + (y * width + x) * size;
  record(halotone_checks.faults->outside, abi::Access::PlaceTile, static_cast<int>(min(end, kBeyondAnyCard)),
         start, halotone_checks.shared_bytes, 1, line, own_thread());
  return -1;
}

/// Leaves this thread's mark and then looks for the other kind, so that of two threads one sees the other.
__device__ inline Touch swap_marks(unsigned long long& mine, Touch touch, const unsigned long long& theirs) {
  *static_cast<volatile unsigned long long*>(&mine) = touch.bits;
  __threadfence_block();
  return {*static_cast<const volatile unsigned long long*>(&theirs)};
}

__device__ inline abi::Touches* touches_at(int offset) {
  return halotone_checks.touches + own_block() * halotone_checks.shared_bytes + offset;
}

__device__ __noinline__ bool before_tile_read(int x, int y, int width, int height, int start, int size,
                                              int line) {
  const int offset = tile_offset(abi::Access::ReadTile, x, y, width, height, start, size, line);
  if (offset < 0 || !watched()) return offset >= 0;
  const Touch own = own_touch(line);
  const Touch writer = swap_marks(touches_at(offset)->reader, own, touches_at(offset)->writer);
  if (writer.bits == 0 || race(own, writer)) {
    record(writer.bits == 0 ? halotone_checks.faults->unset : halotone_checks.faults->race,
           abi::Access::ReadTile, x, y, width, height, line, own.thread(), writer);
  }
  return writer.bits != 0;
}

__device__ __noinline__ bool before_tile_write(int x, int y, int width, int height, int start, int size,
                                               int line) {
  const int offset = tile_offset(abi::Access::WriteTile, x, y, width, height, start, size, line);
  if (offset < 0 || !watched()) return offset >= 0;
  const Touch own = own_touch(line);
  for (abi::Touches* byte = touches_at(offset); byte < touches_at(offset + size); ++byte) {
    if (const Touch reader = swap_marks(byte->writer, own, byte->reader); race(own, reader))
      record(halotone_checks.faults->race, abi::Access::WriteTile, x, y, width, height, reader.line(),
             reader.thread(), own);
  }
  return true;
}

__device__ inline void after_pixel_write(int x, int y, int width) {
  if (halotone_checks.writers != nullptr)
    halotone_checks.writers[1ULL * y * width + x] = 1 + 1024 * own_block() + own_thread();
}

__device__ inline void count_block_barrier() {
  if (watched()) own_barriers() = ((own_barriers() >> kWarpBarrierBits) + 1) << kWarpBarrierBits;
}

__device__ inline void count_warp_barrier() {
  constexpr unsigned kLow = (1U << kWarpBarrierBits) - 1;
  if (watched()) own_barriers() = (own_barriers() & ~kLow) | ((own_barriers() + 1) & kLow);
}

}  // namespace halotone::access

#define __syncthreads() (::halotone::access::count_block_barrier(), __syncthreads())
#define __syncthreads_and(vote) (::halotone::access::count_block_barrier(), __syncthreads_and(vote))
#define __syncthreads_or(vote) (::halotone::access::count_block_barrier(), __syncthreads_or(vote))
#define __syncthreads_count(vote) (::halotone::access::count_block_barrier(), __syncthreads_count(vote))
#define __syncwarp(...) (::halotone::access::count_warp_barrier(), __syncwarp(__VA_ARGS__))
