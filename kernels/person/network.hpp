#pragma once

// The person network in fixed point. A value is a whole number of 1/512, within 16 bits. Each sum of products
// fits 32 bits whatever the picture, so its order does not matter, and every backend gives the same numbers.

#include <cstdint>
#include <vector>

#include "kernels/image/image.hpp"

namespace halotone::person {

inline constexpr int kFractionBits = 9;
inline constexpr int kOne = 1 << kFractionBits;
inline constexpr int kLargestValue = 32767;
inline constexpr int kSigmoidReach = 8 * kOne;  ///< Its table holds the values from minus this to this.

/// Planes of values, one after another in the network's memory.
struct Tensor {
  int start = 0;
  int width = 0;
  int height = 0;
  int planes = 0;

  [[nodiscard]] HALOTONE_PORTABLE int area() const { return width * height; }
  [[nodiscard]] HALOTONE_PORTABLE int values() const { return area() * planes; }
  [[nodiscard]] HALOTONE_PORTABLE int at(int plane, int place = 0) const {
    return start + plane * area() + place;
  }
};

enum class Activation : std::uint8_t { None, Relu, HardSwish, Sigmoid };

struct Layer {
  enum class Kind : std::uint8_t {
    Patches,    ///< Each tap of a window as planes of its own, so that any convolution can be Dense.
    Dense,      ///< A weighted sum of all planes, at one place.
    Depthwise,  ///< A weighted sum over a window, in one plane.
    Mean,       ///< Of each plane.
    Gate,       ///< Each plane times its own number from `gates`.
    Enlarge,    ///< Bilinear, to twice the size.
    Copy,
  };

  Kind kind = Kind::Copy;
  Tensor in, out;
  Tensor gates;
  Tensor addend;  ///< Added after the activation, if it has planes.
  Activation activation = Activation::None;
  int window = 1;  ///< Its side. Beyond the planes' edges lie zeros.
  int constants =
      0;  ///< Where its weights start: for each plane written, a shift, a bias and `taps()` weights.

  [[nodiscard]] HALOTONE_PORTABLE int taps() const {
    return kind == Kind::Dense ? in.planes : window * window;
  }
  [[nodiscard]] HALOTONE_PORTABLE int stride() const { return in.width / out.width; }

  /// How far the first window starts before the plane.
  [[nodiscard]] HALOTONE_PORTABLE int margin() const { return (window - stride()) / 2; }
};

struct Network {
  std::vector<Layer> layers;
  std::vector<int> constants;  ///< The sigmoid's table, and then the layers' weights.
  int memory = 0;              ///< How many values its tensors take.
  Tensor input;                ///< Red, green and blue, from 0 to kOne.
  Tensor output;    ///< The chance of a person. Its four planes are the corners of squares of 2x2 pixels.
  Tensor coverage;  ///< The means of those planes.
};

/// One plane's weights.
struct Weights {
  int shift;
  int bias;
  const int* taps;

  [[nodiscard]] HALOTONE_PORTABLE int scaled(int sum) const {
    return ((sum + (1 << shift >> 1)) >> shift) + bias;
  }
};

HALOTONE_PORTABLE Weights weights_of(const Layer& layer, const int* constants, int plane) {
  const int* own = constants + layer.constants + plane * (2 + layer.taps());
  return {own[0], own[1], own + 2};
}

HALOTONE_PORTABLE int limited(int value) { return clamped(value, -kLargestValue, kLargestValue); }

HALOTONE_PORTABLE int activated(int sum, Activation activation, const int* constants) {
  const int value = limited(sum);
  if (activation == Activation::Relu) return value < 0 ? 0 : value;
  if (activation == Activation::Sigmoid)
    return constants[kSigmoidReach + clamped(value, -kSigmoidReach, kSigmoidReach)];
  if (activation == Activation::None) return value;
  // value * clamp(value + 3, 0, 6) / 6, with the second factor in 1/2048.
  const int factor = (clamped(value + 3 * kOne, 0, 6 * kOne) * 21845 + 16384) >> 15;
  return (value * factor + 1024) >> 11;
}

HALOTONE_PORTABLE int gated(int value, int gate) { return (value * gate + kOne / 2) >> kFractionBits; }

/// Rounded half up.
HALOTONE_PORTABLE int mean_of(int sum, int count) {
  return (sum + kLargestValue * count + count / 2) / count - kLargestValue;
}

/// In a plane of twice the size, place `x` lies in place `x / 2`, and leans towards this one.
HALOTONE_PORTABLE int leaning_to(int x, int length) {
  return clamped(x / 2 + 2 * (x & 1) - 1, 0, length - 1);
}

/// One value that the layer writes, for its plane and place.
HALOTONE_PORTABLE int finished(const Layer& layer, int value, const int* memory, const int* constants,
                               int plane, int place) {
  const int result = activated(value, layer.activation, constants);
  return layer.addend.planes > 0 ? limited(result + memory[layer.addend.at(plane, place)]) : result;
}

bool has_model();

/// Read at first use, in a build that has the model.
const Network& network();

/// `memory` holds the input, and gets every other tensor.
void run_on_cpu(const Network& network, int* memory);

}  // namespace halotone::person
