// A rival to halotone's multiply. It is right, and plain: one pixel a thread.
// Drop this file on halotone's window, or run: halotone bench --compare multiply --kernel THIS.cu
//
// Your task is to find out what helps when nothing is read twice.
//   1. Stage the picture and the mask in two tiles, as a matrix product would. The second starts where the
//      first ends: Tile<Color> masks(blockDim.x, blockDim.y, pixels.end());
//   2. Take the tiles out again. Give each thread four rows instead, and divide the grid's height by four.
//      Read all four pixels before you write any, so that the loads overlap.

#pragma halotone rival multiply
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.x), divide_up(height, blockDim.y)
#pragma halotone shared 0

// The mask has the picture's size.
__global__ void multiply(Picture in, Output out, Picture mask) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!out.contains(x, y)) return;

  out.set(x, y, multiplied(in.get(x, y), mask.get(x, y)));
}
