// A rival to halotone's blur. It is right, and slow: every tap goes to global memory.
// Drop this file on halotone's window, or run: halotone bench --compare blur:k=7 --kernel THIS.cu
//
// Your task is a halo tile. A block's pixels need k more on each side, which are its halo.
//   1. Ask for the memory, in the `shared` line: (blockDim.x + 2 * k) * (blockDim.y + 2 * k) * 4
//   2. Name it: Tile<Color> tile(blockDim.x + 2 * k, blockDim.y + 2 * k);
//   3. Fill it with tile.set(column, row, color). It has more elements than the block has threads, so loop.
//      Threads that lie outside the picture must help too, so they may return only afterwards.
//   4. Wait for the whole block: __syncthreads();
//   5. Take each tap from tile.get(column, row).
// Then go further: sum each row once into a second tile, and a pixel costs 2 (2k + 1) taps, not (2k + 1)^2.

#pragma halotone rival blur
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.x), divide_up(height, blockDim.y)
#pragma halotone shared 0

// weight.get(0) to weight.get(2 * k) add up to 256. Past the picture's edge, the picture is mirrored.
__global__ void blur(Picture in, Output out, int k, Table<int> weight) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!out.contains(x, y)) return;

  Rgb sum = {0, 0, 0};
  for (int dy = -k; dy <= k; ++dy) {
    for (int dx = -k; dx <= k; ++dx) {
      const Color tap = in.get(mirrored(x + dx, in.width), mirrored(y + dy, in.height));
      sum = sum + channels_of(tap) * (weight.get(k + dx) * weight.get(k + dy));
    }
  }
  out.set(x, y, pack(shift_rounded(sum, 16)));
}
