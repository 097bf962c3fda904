// Turns the embedded TensorFlow Lite file into a Network. The build has checked the file's hash, so this
// trusts it, and knows only the operations that it holds.

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>

#include "kernels/person/network.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_models();

namespace person {
namespace {

using flatbuffers::Table;
using Kind = Layer::Kind;
using Floats = std::vector<double>;

/// TensorFlow Lite's schema numbers the fields of each table, and its operations.
namespace field {
constexpr int kCodes = 1, kGraphs = 2, kBuffers = 4;  // Of the model.
constexpr int kTensors = 0, kOperations = 3;          // Of a graph.
constexpr int kInputs = 1, kOutputs = 2;              // Of a graph, and of an operation.
constexpr int kShape = 0, kBuffer = 2;                // Of a tensor.
}  // namespace field

enum class Code : std::uint8_t {
  Add = 0,
  Convolve = 3,
  Depthwise = 4,
  Widen = 6,
  Sigmoid = 14,
  Multiply = 18,
  Relu = 19,
  Resize = 23,
  Transposed = 32,  ///< MediaPipe's own: a 2x2 transposed convolution with a bias.
  Mean = 40,
  HardSwish = 117,
};

template <class T>
const flatbuffers::Vector<T>& list_in(const Table* table, int place) {
  return *table->GetPointer<const flatbuffers::Vector<T>*>(flatbuffers::FieldIndexToOffset(place));
}

const auto& tables_in(const Table* table, int place) {
  return list_in<flatbuffers::Offset<Table>>(table, place);
}

template <class T>
T number_in(const Table* table, int place) {
  return table->GetField<T>(flatbuffers::FieldIndexToOffset(place), 0);
}

class ModelReader {
 public:
  // The copy is aligned, as FlatBuffers needs.
  explicit ModelReader(std::string_view file)
      : bytes_(file),
        model_(flatbuffers::GetRoot<Table>(bytes_.data())),
        graph_(tables_in(model_, field::kGraphs).Get(0)) {}

  Network read() && {
    for (int value = -kSigmoidReach; value <= kSigmoidReach; ++value)
      network_.constants.push_back(nearest_int(kOne / (1 + std::exp(-1.0 * value / kOne))));
    const int input = list_in<int>(graph_, field::kInputs).Get(0);
    network_.input = tensors_[input] = placed(shape_of(input));
    const auto& operations = tables_in(graph_, field::kOperations);
    for (const Table* operation : operations) {
      for (const int tensor : list_in<int>(operation, field::kInputs)) ++readers_[tensor];
    }
    for (const Table* operation : operations) add_operation(operation);
    network_.output = network_.layers.back().out;
    network_.coverage = add({.kind = Kind::Mean, .in = network_.output}, {0, 1, 1, network_.output.planes});
    return std::move(network_);
  }

 private:
  [[nodiscard]] const Table* tensor_table(int id) const { return tables_in(graph_, field::kTensors).Get(id); }

  [[nodiscard]] Tensor shape_of(int id) const {
    const auto& shape = list_in<int>(tensor_table(id), field::kShape);
    return {0, shape.Get(2), shape.Get(1), shape.Get(3)};
  }

  Tensor placed(Tensor tensor) {
    tensor.start = network_.memory;
    network_.memory += tensor.values();
    return tensor;
  }

  Tensor add(Layer layer, Tensor shape) {
    layer.out = placed(shape);
    return network_.layers.emplace_back(layer).out;
  }

  Layer& writer_of(const Tensor& tensor) {
    return *std::ranges::find(network_.layers, tensor.start,
                              [](const Layer& layer) { return layer.out.start; });
  }

  /// The file stores weights as halves.
  [[nodiscard]] Floats widened(int id) const {
    const Table* buffer =
        tables_in(model_, field::kBuffers).Get(number_in<unsigned>(tensor_table(id), field::kBuffer));
    const auto& halves = list_in<std::uint8_t>(buffer, 0);
    Floats floats;
    for (unsigned at = 0; at < halves.size(); at += 2) {
      const int bits = halves.Get(at) | halves.Get(at + 1) << 8;
      const int exponent = bits >> 10 & 31;
      floats.push_back(std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25) *
                       (bits >> 15 != 0 ? -1 : 1));
    }
    return floats;
  }

  /// `weights` has a row for each plane written, or for a depthwise layer a column. Each is scaled as far as
  /// no sum can overflow.
  Tensor add_weighted(Layer layer, const Tensor& shape, const Floats& weights, const Floats& biases) {
    constexpr double kLargestTotal = 60000;
    constexpr int kLargestShift = 24;
    std::vector<int>& constants = network_.constants;
    layer.constants = static_cast<int>(constants.size());
    for (int plane = 0; plane < shape.planes; ++plane) {
      const auto weight = [&](int tap) {
        return weights[layer.kind == Kind::Depthwise ? tap * shape.planes + plane
                                                     : plane * layer.taps() + tap];
      };
      double total = 0;
      for (int tap = 0; tap < layer.taps(); ++tap) total += std::abs(weight(tap));
      int shift = kLargestShift;
      while (std::ldexp(total, shift) > kLargestTotal) --shift;
      constants.insert(constants.end(), {shift, nearest_int(biases[plane % biases.size()] * kOne)});
      for (int tap = 0; tap < layer.taps(); ++tap)
        constants.push_back(nearest_int(std::ldexp(weight(tap), shift)));
    }
    return add(layer, shape);
  }

  Tensor add_convolution(Code code, Tensor in, Tensor out, int weights_id, const Floats& biases) {
    const Floats& weights = weights_.at(weights_id);
    const int window = shape_of(weights_id).width;
    if (code == Code::Depthwise)
      return add_weighted({.kind = Kind::Depthwise, .in = in, .window = window}, out, weights, biases);
    if (code == Code::Transposed) {
      out = {0, in.width, in.height, window * window};
    } else if (window > 1) {
      in = add({.kind = Kind::Patches, .in = in, .window = window},
               {0, out.width, out.height, window * window * in.planes});
    }
    return add_weighted({.kind = Kind::Dense, .in = in}, out, weights, biases);
  }

  /// The last layer takes the sum on, if nothing else reads what it wrote.
  Tensor add_sum(int first, int second) {
    Layer& last = network_.layers.back();
    if (tensors_.at(first).start == last.out.start) std::swap(first, second);
    if (tensors_.at(second).start != last.out.start || readers_.at(second) > 1 || last.addend.planes > 0)
      return add({.kind = Kind::Copy, .in = tensors_.at(second), .addend = tensors_.at(first)},
                 tensors_.at(first));
    last.addend = tensors_.at(first);
    return last.out;
  }

  void add_operation(const Table* operation) {
    const auto code = static_cast<Code>(
        number_in<std::int8_t>(tables_in(model_, field::kCodes).Get(number_in<unsigned>(operation, 0)), 0));
    const auto& inputs = list_in<int>(operation, field::kInputs);
    const int output = list_in<int>(operation, field::kOutputs).Get(0);
    if (code == Code::Widen) {
      weights_[output] = widened(inputs.Get(0));
      return;
    }
    const Tensor in = tensors_.at(inputs.Get(0));
    Tensor& out = tensors_[output];
    if (code == Code::Convolve || code == Code::Depthwise || code == Code::Transposed) {
      out = add_convolution(code, in, shape_of(output), inputs.Get(1), weights_.at(inputs.Get(2)));
    } else if (code == Code::Add) {
      out = add_sum(inputs.Get(0), inputs.Get(1));
    } else if (code == Code::Multiply) {
      out = add({.kind = Kind::Gate, .in = in, .gates = tensors_.at(inputs.Get(1))}, in);
    } else if (code == Code::Mean || code == Code::Resize) {
      out = add({.kind = code == Code::Mean ? Kind::Mean : Kind::Enlarge, .in = in}, shape_of(output));
    } else {
      static const std::map<Code, Activation> activations{{Code::Relu, Activation::Relu},
                                                          {Code::HardSwish, Activation::HardSwish},
                                                          {Code::Sigmoid, Activation::Sigmoid}};
      writer_of(in).activation = activations.at(code);
      out = in;
    }
  }

  std::string bytes_;
  const Table* model_;
  const Table* graph_;
  Network network_;
  std::map<int, Tensor> tensors_;  // These three go by the file's numbers.
  std::map<int, Floats> weights_;
  std::map<int, int> readers_;
};

}  // namespace

bool has_model() { return !embedded_models().empty(); }

const Network& network() {
  static const Network read = ModelReader(embedded_models().begin()->second).read();
  return read;
}

}  // namespace person
}  // namespace halotone
