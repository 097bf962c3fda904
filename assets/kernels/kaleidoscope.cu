// One wedge of the picture, mirrored all the way round. An example of an effect that reads any pixel.

#pragma halotone slider int mirrors = 6 from 2 to 16 "How often the pattern repeats."
#pragma halotone slider float spin = 0.2 from -2 to 2 "How fast the wedge turns, in radians a second."

__device__ Pixel effect(int x, int y, Inputs in, Params params) {
  const float middle_x = in.picture.width / 2.0f;
  const float middle_y = in.picture.height / 2.0f;
  const float distance = hypotf(x - middle_x, y - middle_y) * 0.7f;
  const float wedge = 6.2831853f / params.mirrors;
  const float folded = fabsf(remainderf(atan2f(y - middle_y, x - middle_x), wedge));
  const float angle = folded + in.time * params.spin;
  return in.picture.sample(middle_x + distance * cosf(angle), middle_y + distance * sinf(angle));
}
