// A rival to halotone's quantize. It is right, and slow: a root for each colour, from global memory.
// Drop this file on halotone's window, or run: halotone bench --compare quantize:palette=nes --kernel THIS.cu
//
// Your task is a cheaper search.
//   1. Drop the root: the nearest colour also has the least squared distance.
//   2. Ask for colors * sizeof(Rgb) bytes in the `shared` line, and name them:
//      Tile<Rgb> tile(palette.size, 1);
//   3. Let the block fill the tile together, call __syncthreads(), and search there. Threads that lie outside
//      the picture must help too, so they may return only afterwards.

#pragma halotone rival quantize
#pragma halotone block 32, 8
#pragma halotone grid divide_up(width, blockDim.x), divide_up(height, blockDim.y)
#pragma halotone shared 0

// The nearest colour, and the first of them on a tie. It runs with match=rgb and no dither.
__global__ void quantize(Picture in, Output out, Table<Color> palette) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (!out.contains(x, y)) return;

  const Rgb pixel = channels_of(in.get(x, y));
  float least = 1000;
  int best = 0;
  for (int index = 0; index < palette.size; ++index) {
    const Rgb offset = pixel - channels_of(palette.get(index));
    const float distance = sqrtf(dot(offset, offset));
    if (distance < least) {
      least = distance;
      best = index;
    }
  }
  out.set(x, y, palette.get(best));
}
