// Turns an embedded TensorFlow Lite file into a Network. The build has checked each file's hash, so this
// trusts it, and knows only the operations that they hold.

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "kernels/network/network.hpp"

namespace halotone {

std::map<std::string_view, std::string_view> embedded_models();

namespace nn {
namespace {

using flatbuffers::Table;
using Kind = Layer::Kind;
using Floats = std::vector<double>;

/// TensorFlow Lite's schema numbers the fields of each table, and its operations.
namespace field {
constexpr int kCodes = 1, kGraphs = 2, kBuffers = 4;   // Of the model.
constexpr int kTensors = 0, kOperations = 3;           // Of a graph.
constexpr int kInputs = 1, kOutputs = 2;               // Of a graph, and of an operation.
constexpr int kOptions = 4;                            // Of an operation.
constexpr int kShape = 0, kBuffer = 2, kSparsity = 6;  // Of a tensor.
constexpr int kDimensions = 2;                         // Of its sparsity.
constexpr int kSegments = 3, kIndices = 5;             // Of a dimension. The field before each has its type.
}  // namespace field

enum class Code : std::uint8_t {
  Add = 0,
  AveragePool = 1,  ///< Over the whole plane.
  Convolve = 3,
  Depthwise = 4,
  DepthToSpace = 5,
  Widen = 6,
  Sigmoid = 14,
  Multiply = 18,
  Relu = 19,
  Reshape = 22,
  Resize = 23,
  Transposed = 32,  ///< MediaPipe's own: a 2x2 transposed convolution with a bias.
  Pad = 34,         ///< By one place.
  Mean = 40,
  HardSwish = 117,
  Densify = 124,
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

const Table* table_in(const Table* table, int place) {
  return table->GetPointer<const Table*>(flatbuffers::FieldIndexToOffset(place));
}

/// A sparse dimension's segments or indices, which are of 16 bits or of 8.
std::vector<int> places_in(const Table* dimension, int place) {
  constexpr int kOfBytes = 3;
  const auto as_ints = [](const auto& list) { return std::vector<int>(list.begin(), list.end()); };
  const Table* list = table_in(dimension, place);
  return number_in<std::uint8_t>(dimension, place - 1) == kOfBytes ? as_ints(list_in<std::uint8_t>(list, 0))
                                                                   : as_ints(list_in<std::uint16_t>(list, 0));
}

/// Gives each tensor the first place that is free from its writing until its last reading.
void share_memory(Network& network) {
  const auto tensors_of = [](Layer& layer) {
    return std::array{&layer.in, &layer.gates, &layer.addend, &layer.out};
  };
  std::map<int, std::size_t> last_use;
  for (std::size_t turn = 0; turn < network.layers.size(); ++turn) {
    for (const Tensor* tensor : tensors_of(network.layers[turn])) last_use[tensor->start] = turn;
  }
  last_use[network.output.start] = last_use[network.extra.start] = network.layers.size();
  std::map<int, int> moved;
  std::map<int, std::pair<int, std::size_t>> alive;  // By start: the end, and the last use.
  network.memory = 0;
  const auto move = [&](Tensor& tensor) {
    if (tensor.planes == 0) return;
    if (!moved.contains(tensor.start)) {
      const int size = round_up(tensor.pitch * tensor.planes, kRun);
      int start = kRun;  // After the choice.
      for (const auto& [other, until] : alive) {
        if (start + size > other) start = std::max(start, until.first);
      }
      alive[moved[tensor.start] = start] = {start + size, last_use[tensor.start]};
      network.memory = std::max(network.memory, start + size);
    }
    tensor.start = moved[tensor.start];
  };
  move(network.input);
  for (std::size_t turn = 0; turn < network.layers.size(); ++turn) {
    for (Tensor* tensor : tensors_of(network.layers[turn])) move(*tensor);
    std::erase_if(alive, [turn](const auto& entry) { return entry.second.second <= turn; });
  }
  move(network.output);
  move(network.extra);
}

std::vector<SparseRow> sparse_rows(const Layer& layer, const int* constants) {
  std::vector<SparseRow> rows(layer.kind == Kind::Dense ? layer.out.planes : 0);
  for (int plane = 0; plane < std::ssize(rows); ++plane) {
    const int* taps = weights_of(layer, constants, plane).taps;
    for (int tap = 0; tap < layer.taps(); ++tap) {
      if (taps[tap] == 0) continue;
      rows[plane].offsets.push_back(tap * kRun);
      rows[plane].weights.push_back(taps[tap]);
    }
  }
  return rows;
}

class ModelReader {
 public:
  // The copy is aligned, as FlatBuffers needs.
  ModelReader(std::string_view file, Size size)
      : size_(size),
        bytes_(file),
        model_(flatbuffers::GetRoot<Table>(bytes_.data())),
        graph_(tables_in(model_, field::kGraphs).Get(0)) {}

  Network read() && {
    for (int value = -kSigmoidReach; value <= kSigmoidReach; ++value)
      network_.constants.push_back(nearest_int(kOne / (1 + std::exp(-1.0 * value / kOne))));
    const int input = list_in<int>(graph_, field::kInputs).Get(0);
    stored_size_ = {shape_of(input).width, shape_of(input).height};
    network_.input = tensors_[input] = placed(resized(input));
    const auto& operations = tables_in(graph_, field::kOperations);
    for (const Table* operation : operations) {
      for (const int tensor : list_in<int>(operation, field::kInputs)) ++readers_[tensor];
    }
    for (const Table* operation : operations) add_operation(operation);
    const auto& outputs = list_in<int>(graph_, field::kOutputs);
    network_.output = tensors_.at(outputs.Get(outputs.size() - 1));
    if (outputs.size() == 1) {
      network_.extra = add({.kind = Kind::Mean, .in = network_.output}, {0, 1, 1, network_.output.planes});
    } else {
      network_.extra = tensors_.at(outputs.Get(0));
      shrink_boxes();
    }
    share_memory(network_);
    for (const Layer& layer : network_.layers)
      network_.sparse.push_back(sparse_rows(layer, network_.constants.data()));
    return std::move(network_);
  }

 private:
  [[nodiscard]] const Table* tensor_table(int id) const { return tables_in(graph_, field::kTensors).Get(id); }

  [[nodiscard]] Tensor shape_of(int id) const {
    const auto& shape = list_in<int>(tensor_table(id), field::kShape);
    return {0, shape.Get(2), shape.Get(1), shape.Get(3)};
  }

  /// Its shape for the input's size.
  [[nodiscard]] Tensor resized(int id) const {
    const Tensor shape = shape_of(id);
    if (shape.area() == 1) return shape;
    return {0, shape.width * size_.width / stored_size_.width,
            shape.height * size_.height / stored_size_.height, shape.planes};
  }

  /// Until memory is shared out, its start is only a name.
  Tensor placed(Tensor tensor) {
    tensor.start = ++network_.memory;
    tensor.pitch = tensor.area() == 1 ? 1 : round_up(tensor.area(), kRun);
    return tensor;
  }

  /// The last two layers that make them are linear, so the first one's sums and both biases are divided.
  void shrink_boxes() {
    const Layer& last = writer_of(network_.extra);
    for (const Layer* layer : {&std::as_const(writer_of(last.in)), &last}) {
      for (int plane = 0; plane < layer->out.planes; ++plane) {
        int* own = &network_.constants[layer->constants + plane * (2 + layer->taps())];
        if (layer != &last) own[0] += std::countr_zero(unsigned{kBoxScale});
        own[1] = nearest_int(1.0 * own[1] / kBoxScale);
      }
    }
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

  /// Only the last dimension is sparse, by compressed rows.
  [[nodiscard]] Floats densified(int id) const {
    const Table* dimension =
        tables_in(table_in(tensor_table(id), field::kSparsity), field::kDimensions).Get(3);
    const std::vector<int> segments = places_in(dimension, field::kSegments);
    const std::vector<int> indices = places_in(dimension, field::kIndices);
    const Floats values = widened(id);
    const std::size_t taps = shape_of(id).planes;
    Floats dense(taps * (segments.size() - 1));
    for (std::size_t row = 0; row + 1 < segments.size(); ++row) {
      for (int at = segments[row]; at < segments[row + 1]; ++at) dense[row * taps + indices[at]] = values[at];
    }
    return dense;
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

  Tensor add_convolution(Code code, Tensor in, bool padded, Tensor out, int weights_id,
                         const Floats& biases) {
    const Floats& weights = weights_.at(weights_id);
    const int window = shape_of(weights_id).width;
    if (code == Code::Depthwise)
      return add_weighted({.kind = Kind::Depthwise, .in = in, .padded = padded, .window = window}, out,
                          weights, biases);
    if (code == Code::Transposed) {
      out = {0, in.width, in.height, window * window};
    } else if (window > 1) {
      in = add({.kind = Kind::Patches, .in = in, .padded = padded, .window = window},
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
    if (code == Code::Widen || code == Code::Densify) {
      const int from = inputs.Get(0);
      weights_[output] = code == Code::Densify     ? densified(from)
                         : weights_.contains(from) ? weights_[from]
                                                   : widened(from);
      return;
    }
    // ReLU is the only one that they fuse.
    const auto fuses_relu = [options = table_in(operation, field::kOptions)](int place) {
      return options != nullptr && number_in<std::int8_t>(options, place) != 0;
    };
    const Tensor in = tensors_.at(inputs.Get(0));
    Tensor& out = tensors_[output];
    if (code == Code::Convolve || code == Code::Depthwise || code == Code::Transposed) {
      out = add_convolution(code, in, padded_.contains(inputs.Get(0)), resized(output), inputs.Get(1),
                            weights_.at(inputs.Get(2)));
      if (fuses_relu(code == Code::Depthwise ? 4 : 3)) writer_of(out).activation = Activation::Relu;
    } else if (code == Code::Pad || code == Code::DepthToSpace || code == Code::Reshape) {
      out = in;
      if (code == Code::Pad) padded_.insert(output);
    } else if (code == Code::Add) {
      out = add_sum(inputs.Get(0), inputs.Get(1));
      writer_of(out).rectifies_sum = fuses_relu(0);
    } else if (code == Code::Multiply) {
      out = add({.kind = Kind::Gate, .in = in, .gates = tensors_.at(inputs.Get(1))}, in);
    } else if (code == Code::Mean || code == Code::AveragePool || code == Code::Resize) {
      out = add({.kind = code == Code::Resize ? Kind::Enlarge : Kind::Mean, .in = in}, resized(output));
    } else {
      static const std::map<Code, Activation> activations{{Code::Relu, Activation::Relu},
                                                          {Code::HardSwish, Activation::HardSwish},
                                                          {Code::Sigmoid, Activation::Sigmoid}};
      writer_of(in).activation = activations.at(code);
      out = in;
    }
  }

  Size size_, stored_size_;
  std::string bytes_;
  const Table* model_;
  const Table* graph_;
  Network network_;
  std::map<int, Tensor> tensors_;  // These four go by the file's numbers.
  std::map<int, Floats> weights_;
  std::map<int, int> readers_;
  std::set<int> padded_;
};

}  // namespace

bool has_models() { return !embedded_models().empty(); }

const Network& network(Model model, Size input) {
  constexpr std::array kNames{"selfie_segmentation_landscape", "selfie_segmentation",
                              "face_detection_full_range_sparse"};
  static std::mutex mutex;
  static std::map<std::tuple<Model, int, int>, Network> read;
  const std::scoped_lock lock(mutex);
  Network& found = read[{model, input.width, input.height}];
  if (found.layers.empty())
    found = ModelReader(embedded_models().at(kNames.at(static_cast<int>(model))), input).read();
  return found;
}

}  // namespace nn
}  // namespace halotone
