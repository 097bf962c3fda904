// A rival to halotone's threshold. It is right, and plain: one pixel a thread, in registers.
// Drop this file on halotone's window, or run: halotone bench --compare threshold --kernel THIS.cu
//
// Your task is to make a bank conflict, and see what it costs.
//   1. Ask for the memory, in the `shared` line: blockDim.x * 33 * 4
//      The tile will hold 32 rows of threads at most, so end the `block` line with the word: fixed
//   2. Name it: Tile<Color> tile(32, blockDim.x);
//   3. Put each thread's pixel in tile.set(threadIdx.y, threadIdx.x, color), call __syncthreads(), and take
//      it out again. A warp's threads are now 32 words apart, and all want one bank.
//   4. Make the tile 33 wide, and each has a bank of its own.
// Neither beats this file, since no pixel is read twice.

#pragma halotone rival threshold
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.x), divide_up(height, blockDim.y)
#pragma halotone shared 0

__global__ void threshold(Picture in, Output out, int level) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!out.contains(x, y)) return;

  const Rgb pixel = channels_of(in.get(x, y));
  out.set(x, y, pack({pixel.r < level ? 0 : 255, pixel.g < level ? 0 : 255, pixel.b < level ? 0 : 255}));
}
