// A rival to halotone's grayscale. It is right, and slow: threadIdx.x walks down a column, so the 32 threads
// of a warp read from 32 different rows.
// Drop this file on halotone's window, or run: halotone bench --compare grayscale --kernel THIS.cu
//
// Your task is to coalesce it.
//   1. Let threadIdx.x choose x, and threadIdx.y choose y, so that a warp reads one run of bytes.
//   2. Swap blockDim.x and blockDim.y in the `grid` line to match.
// Then go further: give each thread two rows, and halve the grid's height.

#pragma halotone rival grayscale
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.y), divide_up(height, blockDim.x)
#pragma halotone shared 0

// gain.get(level) is that level, from 0 to 255, times the stage's gain.
__global__ void grayscale(Picture in, Output out, Table<int> gain) {
  const int x = blockIdx.x * blockDim.y + threadIdx.y;
  const int y = blockIdx.y * blockDim.x + threadIdx.x;
  if (!out.contains(x, y)) return;

  out.set(x, y, gray_color(gain.get(luma(in.get(x, y)))));
}
