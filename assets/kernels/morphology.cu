// A rival to halotone's morphology. It is right, and slow: every neighbour comes from global memory.
// Drop this file on halotone's window, or run: halotone bench --compare morphology:radius=4 --kernel THIS.cu
//
// Your task is a tile with no bank conflict.
//   1. Load the block's pixels and their halo into a Tile<Color>, as in the blur's lesson. Ask for
//      (blockDim.x + 2 * radius) * (blockDim.y + 2 * radius) * 4 bytes in the `shared` line.
//   2. Store it the other way round, as tile.set(row, column, color), and round its width up to a multiple
//      of 32. The `shared` line knows round_up(). A warp's threads now all want one bank.
//   3. Make the tile one word wider, and compare the three times.

#pragma halotone rival morphology
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.x), divide_up(height, blockDim.y)
#pragma halotone shared 0

// Eroding takes each channel's least value in the square, and dilating its greatest. For open and close, the
// kernel runs twice. Past the picture's edge, the edge repeats.
__global__ void morphology(Picture in, Output out, int radius, bool dilate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!out.contains(x, y)) return;

  Color result = in.get(x, y);
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const Color other = in.get(clamped(x + dx, 0, in.width - 1), clamped(y + dy, 0, in.height - 1));
      result = dilate ? __vmaxu4(result, other) : __vminu4(result, other);  // Each byte on its own.
    }
  }
  out.set(x, y, result);
}
