#pragma once

// Small convolutional networks in fixed point. A value is a whole number of 1/512, within 16 bits. Each sum
// of products fits 32 bits whatever the picture, so its order does not matter, and every backend gives the
// same numbers.

#include <cstdint>
#include <vector>

#include "kernels/image/image.hpp"

namespace halotone::nn {

inline constexpr int kFractionBits = 9;
inline constexpr int kOne = 1 << kFractionBits;
inline constexpr int kLargestValue = 32767;
inline constexpr int kSigmoidReach = 8 * kOne;  ///< Its table holds the values from minus this to this.

/// The places whose sums the CPU has in registers together.
inline constexpr int kRun = 48;
inline constexpr int kMostTaps = 384;
inline constexpr int kWidestPlane = 512;

/// Planes of values, one after another in the network's memory.
struct Tensor {
  int start = 0;
  int width = 0;
  int height = 0;
  int planes = 0;
  int pitch = 0;  ///< From plane to plane: the area, and room for a last run.

  [[nodiscard]] HALOTONE_PORTABLE int area() const { return width * height; }
  [[nodiscard]] HALOTONE_PORTABLE int values() const { return area() * planes; }
  [[nodiscard]] HALOTONE_PORTABLE int at(int plane, int place = 0) const {
    return start + plane * pitch + place;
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
  bool rectifies_sum = false;  ///< ReLU, after the addend.
  bool padded = false;         ///< With a zero on every side, even where it has a stride.
  int window = 1;              ///< Its side. Beyond the planes' edges lie zeros.
  int constants =
      0;  ///< Where its weights start: for each plane written, a shift, a bias and `taps()` weights.

  [[nodiscard]] HALOTONE_PORTABLE int taps() const {
    return kind == Kind::Dense ? in.planes : window * window;
  }
  [[nodiscard]] HALOTONE_PORTABLE int stride() const { return in.width / out.width; }

  /// How far the first window starts before the plane.
  [[nodiscard]] HALOTONE_PORTABLE int margin() const { return padded ? 1 : (window - stride()) / 2; }
};

/// The weights of a Dense layer's plane that are not zero, for the CPU. In the face network most are.
struct SparseRow {
  std::vector<int> offsets;  ///< Of each one's plane, among runs that have been gathered.
  std::vector<int> weights;
};

struct Network {
  std::vector<Layer> layers;
  std::vector<std::vector<SparseRow>> sparse;  ///< For each layer.
  std::vector<int> constants;                  ///< The sigmoid's table, and then the layers' weights.
  int memory = 0;  ///< How many values its tensors take. Those never alive together share them.
  Tensor input;    ///< Red, green and blue.
  Tensor output;   ///< Each value of it is four planes: the corners of a square of 2x2 places.
  Tensor extra;    ///< A mask's mean in each of those planes, or the faces' boxes.
};

/// Channel `channel` of `channels`, at a place of an output that has twice its tensor's size.
HALOTONE_PORTABLE int output_at(const int* memory, const Tensor& output, int x, int y, int channel = 0,
                                int channels = 1) {
  return memory[output.at((2 * (y & 1) + (x & 1)) * channels + channel, (y >> 1) * output.width + (x >> 1))];
}

/// The first value of a run's memory says which network runs: 0, 1 for its twin, or this for none.
inline constexpr int kSkipped = -1;

/// A network, and one of the same layers that may run in its place, so that the card can choose without the
/// host.
struct Twins {
  const Network* first = nullptr;
  const Network* second = nullptr;  ///< May be the first.

  [[nodiscard]] int memory() const { return first->memory > second->memory ? first->memory : second->memory; }
  bool operator==(const Twins&) const = default;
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
  return static_cast<int>((static_cast<unsigned>(sum) + kLargestValue * count + count / 2) / count) -
         kLargestValue;
}

/// In a plane of twice the size, place `x` lies in place `x / 2`, and leans towards this one.
HALOTONE_PORTABLE int leaning_to(int x, int length) {
  return clamped(x / 2 + 2 * (x & 1) - 1, 0, length - 1);
}

/// One value that the layer writes, for its plane and place.
HALOTONE_PORTABLE int finished(const Layer& layer, int value, const int* memory, const int* constants,
                               int plane, int place) {
  const int result = activated(value, layer.activation, constants);
  if (layer.addend.planes == 0) return result;
  return clamped(result + memory[layer.addend.at(plane, place)], layer.rectifies_sum ? 0 : -kLargestValue,
                 kLargestValue);
}

/// MediaPipe's. The masks take levels from 0 to kOne, and the faces from -kOne to kOne.
enum class Model : std::uint8_t { WideMask, SquareMask, Faces };

/// The boxes that Model::Faces gives are this many times too small, which keeps them within a value's range.
inline constexpr int kBoxScale = 8;

bool has_models();

/// The model for an input of that size, whose sides are multiples of 16, or for faces of 32. It lasts for
/// ever.
const Network& network(Model model, Size input);

/// `memory` holds the choice and the input, and gets the outputs.
void run_on_cpu(Twins twins, int* memory);

}  // namespace halotone::nn
