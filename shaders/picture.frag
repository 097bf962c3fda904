#version 330 core

// Plain scaling ruins dither: nearest sampling beats against the pattern, and linear sampling smears it.
// So each screen pixel shows the mean of the picture's pixels under it.

uniform sampler2D picture;
uniform float footprint;  // Picture pixels to a screen pixel.
uniform bool hard;

in vec2 place;
out vec4 color;

// The mean over a square of at most one pixel a side, from a single linear sample.
vec3 mean_over(vec2 centre, float side, vec2 size) {
  vec2 edge = floor(centre + 0.5);
  return textureLod(picture, (edge + clamp((centre - edge) / side, -0.5, 0.5)) / size, 0.0).rgb;
}

void main() {
  vec2 size = vec2(textureSize(picture, 0));
  vec2 centre = place * size;
  if (footprint <= 1.0) {
    color = vec4(mean_over(centre, hard ? 1e-6 : footprint, size), 1.0);
    return;
  }
  float side = min(footprint / 2.0, 1.0);
  vec2 reach = vec2(footprint, -footprint) / 4.0;
  color = vec4((mean_over(centre + reach.xx, side, size) + mean_over(centre + reach.xy, side, size) +
                mean_over(centre + reach.yx, side, size) + mean_over(centre + reach.yy, side, size)) / 4.0, 1.0);
}
