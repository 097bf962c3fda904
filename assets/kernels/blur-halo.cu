// One answer to the blur starter's task: a tile with a halo. Each pixel comes from global memory once for a
// block, and every tap from shared memory.

#pragma halotone rival blur
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.x), divide_up(height, blockDim.y)
#pragma halotone shared (blockDim.x + 2 * k) * (blockDim.y + 2 * k) * 4

__global__ void blur(Picture in, Output out, int k, Table<int> weight) {
  const int left = blockIdx.x * blockDim.x;
  const int top = blockIdx.y * blockDim.y;
  Tile<Color> tile(blockDim.x + 2 * k, blockDim.y + 2 * k);
  for (int row = threadIdx.y; row < tile.height; row += blockDim.y) {
    for (int column = threadIdx.x; column < tile.width; column += blockDim.x) {
      tile.set(column, row, in.get(mirrored(left + column - k, in.width), mirrored(top + row - k, in.height)));
    }
  }
  __syncthreads();

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (!out.contains(x, y)) return;

  Rgb sum = {0, 0, 0};
  for (int dy = -k; dy <= k; ++dy) {
    for (int dx = -k; dx <= k; ++dx) {
      const Color tap = tile.get(threadIdx.x + k + dx, threadIdx.y + k + dy);
      sum = sum + channels_of(tap) * (weight.get(k + dx) * weight.get(k + dy));
    }
  }
  out.set(x, y, pack(shift_rounded(sum, 16)));
}
