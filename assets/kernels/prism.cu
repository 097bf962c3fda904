// Colours part towards the corners, as through a cheap lens. An example of an effect that moves with time.

#pragma halotone slider float spread = 0.03 from 0 to 0.2 "How far red and blue part at the edge."
#pragma halotone slider float pulse = 0.5 from 0 to 4 "Pulses a second."

__device__ Pixel effect(int x, int y, Inputs in, Params params) {
  const float amount = params.spread * (0.6f + 0.4f * cosf(6.2831853f * params.pulse * in.time));
  const float across = (x - in.picture.width / 2.0f) * amount;
  const float down = (y - in.picture.height / 2.0f) * amount;
  return {in.picture.sample(x - across, y - down).r, in.picture.get(x, y).g,
          in.picture.sample(x + across, y + down).b};
}
