// An effect: a function that gives one pixel. The GPU calls it for every pixel of every frame.
// Drop this file on halotone's window, or run: halotone --chain custom:file=THIS.cu
// Each time that you save, the picture follows.
//
//   in.picture.get(x, y)     any pixel, as r, g and b from 0 to 1
//   in.picture.sample(x, y)  the same, between pixels
//   in.last.get(x, y)        what this effect gave for the frame before
//   in.time                  in seconds

// Each of these becomes a slider, a key in chain text, and a field of `params`.
#pragma halotone slider float height = 12 from 0 to 60 "How far the waves push the picture, in pixels."
#pragma halotone slider float speed = 3 from 0 to 10 "How fast the waves roll."

__device__ Pixel effect(int x, int y, Inputs in, Params params) {
  const float wave = sinf(y * 0.05f + in.time * params.speed);
  return in.picture.sample(x + wave * params.height, y);
}
