#pragma once

// What an effect is written with, and the kernel that calls it. NVRTC compiles it after the file's `Params`,
// and before the file itself. Every read is held inside the picture, so an effect needs no checked build.
// docs/kernels.md describes it.

#include "kernels/custom/abi.hpp"

/// Each channel runs from 0 to 1.
struct Pixel {
  float r, g, b;
};

__device__ inline Pixel operator+(Pixel a, Pixel b) { return {a.r + b.r, a.g + b.g, a.b + b.b}; }
__device__ inline Pixel operator-(Pixel a, Pixel b) { return {a.r - b.r, a.g - b.g, a.b - b.b}; }
__device__ inline Pixel operator*(Pixel a, Pixel b) { return {a.r * b.r, a.g * b.g, a.b * b.b}; }
__device__ inline Pixel operator*(Pixel a, float n) { return {a.r * n, a.g * n, a.b * n}; }
__device__ inline Pixel operator*(float n, Pixel a) { return a * n; }
__device__ inline Pixel operator/(Pixel a, float n) { return {a.r / n, a.g / n, a.b / n}; }
__device__ inline Pixel mix(Pixel from, Pixel to, float share) { return from + (to - from) * share; }
__device__ inline float luma(Pixel a) { return 0.299F * a.r + 0.587F * a.g + 0.114F * a.b; }

struct Picture : halotone::abi::View {
  /// Outside the picture, its nearest edge.
  __device__ Pixel get(int x, int y) const {
    const unsigned char* pixel =
        data + min(max(y, 0), height - 1) * pitch + min(max(x, 0), width - 1) * channels;
    const int step = channels == 1 ? 0 : 1;
    return Pixel{1.0F * pixel[2 * step], 1.0F * pixel[step], 1.0F * pixel[0]} * (1.0F / 255);
  }

  /// Between pixels, a blend of the four around.
  __device__ Pixel sample(float x, float y) const {
    x = fminf(fmaxf(x, 0), width - 1.0F);
    y = fminf(fmaxf(y, 0), height - 1.0F);
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    return mix(mix(get(left, top), get(left + 1, top), x - left),
               mix(get(left, top + 1), get(left + 1, top + 1), x - left), y - top);
  }
};

struct Inputs {
  Picture picture;
  Picture last;  ///< What the effect gave for the frame before. At first, the picture.
  float time;    ///< In seconds.
};

__device__ Pixel effect(int x, int y, Inputs in, Params params);

__device__ inline void halotone_store(const halotone::abi::View& to, int x, int y, Pixel color) {
  const auto level = [](float share) {
    return static_cast<unsigned>(fminf(fmaxf(share, 0), 1) * 255 + 0.5F);
  };
  const unsigned word = 0xFF000000 | level(color.r) << 16 | level(color.g) << 8 | level(color.b);
  unsigned char* pixel = to.data + y * to.pitch + x * to.channels;
  if (to.channels == 4) {
    *reinterpret_cast<unsigned*>(pixel) = word;
    return;
  }
  for (int channel = 0; channel < 3; ++channel)
    pixel[channel] = static_cast<unsigned char>(word >> 8 * channel);
}

/// `next` is the next frame's `last`. It has no data if the file never reads that.
__global__ void halotone_effect(Picture picture, halotone::abi::View out, Picture last,
                                halotone::abi::View next, float time, Params params) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= out.width || y >= out.height) return;
  const Pixel color = effect(x, y, {picture, last, time}, params);
  halotone_store(out, x, y, color);
  if (next.data != nullptr) halotone_store(next, x, y, color);
}
