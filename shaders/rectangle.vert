#version 330 core

// Where the picture's first and last corners go, in clip space.
uniform vec4 corners;

out vec2 place;

void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(mix(corners.xy, corners.zw, place), 0.0, 1.0);
}
