// The network on the CPU. Every inner loop runs along a plane with one weight, which compilers turn into
// vectors.

#include "kernels/network/network.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "kernels/base/parallel.hpp"
#include "kernels/image/vectors.hpp"

namespace halotone::nn {
namespace {

using Offsets = std::array<int, 25>;

/// For a run of places, the weighted sum of the values at those offsets from each.
HALOTONE_WIDE_VECTORS void weigh_run(const int* __restrict from, const int* offsets, int taps,
                                     const Weights& weights, int* __restrict to) {
  // Left to itself, GCC makes vectors of the taps instead, which is several times as slow.
  using Lanes = int __attribute__((vector_size(32)));
  constexpr int kLanes = sizeof(Lanes) / sizeof(int);
  Lanes sums[kRun / kLanes] = {};
  for (int tap = 0; tap < taps; ++tap) {
#pragma GCC unroll 8
    for (int place = 0; place < kRun; place += kLanes) {
      Lanes values;
      std::memcpy(&values, from + offsets[tap] + place, sizeof values);
      sums[place / kLanes] += weights.taps[tap] * values;
    }
  }
  const Weights own = weights;
#pragma GCC unroll 8
  for (int place = 0; place < kRun; place += kLanes) {
    const Lanes scaled = ((sums[place / kLanes] + (1 << own.shift >> 1)) >> own.shift) + own.bias;
    std::memcpy(to + place, &scaled, sizeof scaled);
  }
}

template <Activation kActivation>
HALOTONE_PORTABLE void activate_all(int* __restrict values, int count, const int* __restrict constants) {
  for (int place = 0; place < count; ++place)
    values[place] = activated(values[place], kActivation, constants);
}

/// `finished`, in place, for `count` places from `first`.
HALOTONE_WIDE_VECTORS void finish_places(const Layer& layer, int* memory, const int* constants, int plane,
                                         int first, int count) {
  using enum Activation;
  int* __restrict values = memory + layer.out.at(plane, first);
  if (layer.activation == Relu) activate_all<Relu>(values, count, constants);
  if (layer.activation == HardSwish) activate_all<HardSwish>(values, count, constants);
  if (layer.activation == Sigmoid) activate_all<Sigmoid>(values, count, constants);
  if (layer.activation == None) activate_all<None>(values, count, constants);
  if (layer.addend.planes == 0) return;
  const int lowest = layer.rectifies_sum ? 0 : -kLargestValue;
  const int* __restrict addend = memory + layer.addend.at(plane, first);
  for (int place = 0; place < count; ++place)
    values[place] = clamped(values[place] + addend[place], lowest, kLargestValue);
}

/// The inputs are gathered first, since planes lie a multiple of the cache's size apart, and would evict each
/// other.
void dense_run(const Layer& layer, const std::vector<SparseRow>& rows, int* memory, const int* constants,
               int first) {
  alignas(32) std::array<int, static_cast<std::size_t>(kMostTaps) * kRun> gathered;
  for (int plane = 0; plane < layer.in.planes; ++plane)
    std::copy_n(memory + layer.in.at(plane, first), kRun, &gathered[plane * kRun]);
  for (int plane = 0; plane < layer.out.planes; ++plane) {
    Weights weights = weights_of(layer, constants, plane);
    weights.taps = rows[plane].weights.data();
    weigh_run(gathered.data(), rows[plane].offsets.data(), static_cast<int>(rows[plane].offsets.size()),
              weights, memory + layer.out.at(plane, first));
    finish_places(layer, memory, constants, plane, first, kRun);
  }
}

/// The plane with zeros around it, in rows of `width + window` values, and room for a last run.
const int* with_margins(const Layer& layer, const int* plane) {
  thread_local std::vector<int> padded;
  const int pitch = layer.in.width + layer.window;
  padded.assign(pitch * (layer.in.height + layer.window) + kRun, 0);
  for (int y = 0; y < layer.in.height; ++y)
    std::copy_n(plane + y * layer.in.width, layer.in.width,
                &padded[(y + layer.margin()) * pitch + layer.margin()]);
  return padded.data();
}

/// Every `stride`th value of every `stride`th row.
HALOTONE_WIDE_VECTORS void pick(const int* __restrict from, int pitch, int stride, const Tensor& shape,
                                int* __restrict to) {
  for (int y = 0, width = shape.width; y < shape.height; ++y, from += stride * pitch, to += width) {
    if (stride == 1) {
      for (int x = 0; x < width; ++x) to[x] = from[x];
    } else {
      for (int x = 0; x < width; ++x) to[x] = from[2 * x];
    }
  }
}

/// Sums are made for every place of the padded plane, as if it were one long row.
void depthwise_plane(const Layer& layer, const int* in, const Weights& weights, int* out) {
  thread_local std::vector<int> sums;
  const int* padded = with_margins(layer, in);
  const int pitch = layer.in.width + layer.window;
  Offsets offsets;
  for (int tap = 0; tap < layer.taps(); ++tap) offsets[tap] = tap / layer.window * pitch + tap % layer.window;
  const int places = round_up(pitch * layer.in.height, kRun);
  if (std::ssize(sums) < places) sums.resize(places);
  for (int first = 0; first < places; first += kRun)
    weigh_run(padded + first, offsets.data(), layer.taps(), weights, &sums[first]);
  pick(sums.data(), pitch, layer.stride(), layer.out, out);
}

void patches_of_plane(const Layer& layer, int* memory, int plane) {
  const int* padded = with_margins(layer, memory + layer.in.at(plane));
  const int pitch = layer.in.width + layer.window;
  for (int tap = 0; tap < layer.taps(); ++tap) {
    pick(padded + tap / layer.window * pitch + tap % layer.window, pitch, layer.stride(), layer.out,
         memory + layer.out.at(tap * layer.in.planes + plane));
  }
}

HALOTONE_WIDE_VECTORS void enlarge_plane(const Tensor& shape, const int* __restrict in, int* __restrict out) {
  const int width = shape.width;
  std::array<int, kWidestPlane + 2> row;
  for (int y = 0; y < 2 * shape.height; ++y, out += 2 * width) {
    const int* near = in + y / 2 * width;
    const int* far = in + leaning_to(y, shape.height) * width;
    for (int x = 0; x < width; ++x) row[x + 1] = 3 * near[x] + far[x];
    row[0] = row[1];
    row[width + 1] = row[width];
    for (int x = 0; x < width; ++x) {
      out[2 * x] = (3 * row[x + 1] + row[x] + 8) >> 4;
      out[2 * x + 1] = (3 * row[x + 1] + row[x + 2] + 8) >> 4;
    }
  }
}

HALOTONE_WIDE_VECTORS int plane_mean(const int* in, int area) {
  return mean_of(std::accumulate(in, in + area, 0), area);
}

HALOTONE_WIDE_VECTORS void gate_plane(const int* __restrict in, int gate, int area, int* __restrict out) {
  for (int place = 0; place < area; ++place) out[place] = gated(in[place], gate);
}

/// Any layer that is not Patches, or Dense over many places.
void run_plane(const Layer& layer, int* memory, const int* constants, int plane) {
  using enum Layer::Kind;
  const int area = layer.in.area();
  const int* in = memory + layer.in.at(layer.kind == Dense ? 0 : plane);
  int* out = memory + layer.out.at(plane);
  if (layer.kind == Dense) {
    const Weights weights = weights_of(layer, constants, plane);
    *out = weights.scaled(std::inner_product(in, in + layer.taps(), weights.taps, 0));
  } else if (layer.kind == Depthwise) {
    depthwise_plane(layer, in, weights_of(layer, constants, plane), out);
  } else if (layer.kind == Mean) {
    *out = plane_mean(in, area);
  } else if (layer.kind == Gate) {
    gate_plane(in, memory[layer.gates.at(plane)], area, out);
  } else if (layer.kind == Enlarge) {
    enlarge_plane(layer.in, in, out);
  } else {
    std::copy_n(in, area, out);
  }
}

/// Calls `work` for each of `count` parts of the layer, on several threads where that pays.
template <class Work>
void for_each_part(const Layer& layer, int count, const Work& work) {
  constexpr int kValuesPerTask = 8192;
  for_each_run(count, divide_up(count, divide_up(layer.in.values() + layer.out.values(), kValuesPerTask)),
               [&](int begin, int end) {
                 for (int part = begin; part < end; ++part) work(part);
               });
}

}  // namespace

void run_on_cpu(Twins twins, int* memory) {
  if (memory[0] == kSkipped) return;
  const Network& network = memory[0] == 0 ? *twins.first : *twins.second;
  const int* constants = network.constants.data();
  for (const Layer& layer : network.layers) {
    if (layer.kind == Layer::Kind::Patches) {
      for_each_part(layer, layer.in.planes, [&](int plane) { patches_of_plane(layer, memory, plane); });
    } else if (layer.kind == Layer::Kind::Dense && layer.out.area() > 1) {
      for_each_part(layer, layer.out.pitch / kRun, [&](int run) {
        dense_run(layer, network.sparse[&layer - network.layers.data()], memory, constants, run * kRun);
      });
    } else {
      for_each_part(layer, layer.out.planes, [&](int plane) {
        run_plane(layer, memory, constants, plane);
        finish_places(layer, memory, constants, plane, 0, layer.out.area());
      });
    }
  }
}

}  // namespace halotone::nn
