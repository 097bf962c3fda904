// Whatever moves leaves a fading trail. An example of an effect that reads its own last output.

#pragma halotone slider float length = 0.85 from 0 to 0.98 "How much of the last frame stays."
#pragma halotone slider float rise = 1 from -8 to 8 "How far the trail drifts up each frame, in pixels."

__device__ Pixel effect(int x, int y, Inputs in, Params params) {
  const Pixel now = in.picture.get(x, y);
  const Pixel trail = mix(now, in.last.sample(x, y + params.rise), params.length);
  return luma(trail) > luma(now) ? trail : now;
}
