// A network is some 80 layers of a few microseconds each, so launching them costs more than running them.
// They are one CUDA graph, which the card walks by itself.

#include "kernels/device/launch.cuh"
#include "kernels/network/network.cuh"

namespace halotone::cuda {
namespace {

using nn::Layer;
constexpr int kMostLayerThreads = nn::kMostTaps / 16 * kWarp;

/// A layer of each twin.
struct LayerJob {
  Layer layers[2];
  const int* constants[2];
  int* memory;
  bool chooses;  ///< Otherwise the first always runs, and no kernel waits to read that.

  [[nodiscard]] __device__ int choice() const { return chooses ? __ldg(memory) : 0; }
};

using LayerKernel = void (*)(LayerJob);

template <void (*kLayer)(const Layer&, int*, const int*)>
__global__ void __launch_bounds__(kMostLayerThreads) layer_kernel(const __grid_constant__ LayerJob job) {
  const int choice = job.choice();
  if (choice != nn::kSkipped) kLayer(job.layers[choice], job.memory, job.constants[choice]);
}

constexpr int kLayerThreads = 128;
constexpr int kMeanThreads = 512;

/// A thread writes this many planes at one place, so that it reads each input once for them all. It divides
/// the planes of every Dense layer.
constexpr int kDensePlanes = 4;

/// These layers are too small to fill a card, so their time is how long one thread waits for its loads. Each
/// warp of a block therefore takes only this many planes of the input, and has all their loads in flight at
/// once.
constexpr int kDenseTaps = 16;

/// A warp's threads take neighbouring places, so their loads coalesce and they share their weights.
__device__ __forceinline__ void dense_layer(const Layer& layer, int* memory,
                                            const int* __restrict__ constants) {
  if (blockIdx.x * kWarp >= layer.out.area()) return;
  auto* parts = shared_memory<int[kDensePlanes][kWarp]>();
  const int lane = thread_place().x;
  const int warp = thread_place().y;
  const int place = min(grid_x(), layer.out.area() - 1);
  const int first = static_cast<int>(blockIdx.y) * kDensePlanes;
  const int first_tap = warp * kDenseTaps;
  const int last_tap = layer.in.planes - 1;
  int values[kDenseTaps];
  int own_weights[kDensePlanes];  // A lane loads those of one tap, and the warp shares them.
#pragma unroll
  for (int tap = 0; tap < kDenseTaps; ++tap)
    values[tap] = __ldg(memory + layer.in.at(min(first_tap + tap, last_tap), place));
#pragma unroll
  for (int i = 0; i < kDensePlanes; ++i)
    own_weights[i] =
        first_tap + lane <= last_tap ? weights_of(layer, constants, first + i).taps[first_tap + lane] : 0;
#pragma unroll
  for (int i = 0; i < kDensePlanes; ++i) {
    int sum = 0;
#pragma unroll
    for (int tap = 0; tap < kDenseTaps; ++tap) sum += values[tap] * __shfl_sync(~0U, own_weights[i], tap);
    parts[warp][i][lane] = sum;
  }
  __syncthreads();
  if (place != grid_x()) return;
  for (int i = warp; i < kDensePlanes; i += block_size().y) {
    int sum = 0;
    for (int part = 0; part < block_size().y; ++part) sum += parts[part][i][lane];
    memory[layer.out.at(first + i, place)] = finished(
        layer, weights_of(layer, constants, first + i).scaled(sum), memory, constants, first + i, place);
  }
}

/// Where planes are single values, a warp makes each sum.
__device__ __forceinline__ void dense_values_layer(const Layer& layer, int* memory,
                                                   const int* __restrict__ constants) {
  const int plane = grid_x() / kWarp;
  if (plane >= layer.out.planes) return;
  const nn::Weights weights = weights_of(layer, constants, plane);
  int sum = 0;
  for (int tap = grid_x() % kWarp; tap < layer.in.planes; tap += kWarp)
    sum += memory[layer.in.at(tap)] * weights.taps[tap];
  for (int distance = kWarp / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (grid_x() % kWarp == 0)
    memory[layer.out.at(plane)] = finished(layer, weights.scaled(sum), memory, constants, plane, 0);
}

/// A block a plane.
__device__ __forceinline__ void mean_layer(const Layer& layer, int* memory, const int* /*constants*/) {
  __shared__ int total;
  if (thread_rank() == 0) total = 0;
  __syncthreads();
  const int plane = static_cast<int>(blockIdx.x);
  int sum = 0;
#pragma unroll 6
  for (int place = thread_rank(); place < layer.in.area(); place += kMeanThreads)
    sum += memory[layer.in.at(plane, place)];
  for (int distance = kWarp / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (thread_rank() % kWarp == 0) atomicAdd(&total, sum);
  __syncthreads();
  if (thread_rank() == 0) memory[layer.out.at(plane)] = nn::mean_of(total, layer.in.area());
}

/// The other kinds, with a thread a value. The window is a constant, so that all its loads are in flight
/// together.
template <int kWindow>
__device__ __forceinline__ void plane_layer(const Layer& layer, int* memory,
                                            const int* __restrict__ constants) {
  if (grid_x() >= layer.out.values()) return;
  const nn::Tensor& in = layer.in;
  const int plane = grid_x() / layer.out.area();
  const int place = grid_x() % layer.out.area();
  const int x = place % layer.out.width;
  const int y = place / layer.out.width;
  const auto tap_of = [&, left = x * layer.stride() - layer.margin(),
                       top = y * layer.stride() - layer.margin()](int from, int tap) {
    const int column = left + tap % kWindow;
    const int row = top + tap / kWindow;
    return column >= 0 && row >= 0 && column < in.width && row < in.height
               ? memory[in.at(from, row * in.width + column)]
               : 0;
  };
  int value = 0;
  if (layer.kind == Layer::Kind::Depthwise) {
    const nn::Weights weights = weights_of(layer, constants, plane);
#pragma unroll
    for (int tap = 0; tap < kWindow * kWindow; ++tap) value += tap_of(plane, tap) * weights.taps[tap];
    value = weights.scaled(value);
  } else if (layer.kind == Layer::Kind::Patches) {
    value = tap_of(plane % in.planes, plane / in.planes);
  } else if (layer.kind == Layer::Kind::Enlarge) {
    const auto column_at = [&](int column) {
      return 3 * memory[in.at(plane, y / 2 * in.width + column)] +
             memory[in.at(plane, nn::leaning_to(y, in.height) * in.width + column)];
    };
    value = (3 * column_at(x / 2) + column_at(nn::leaning_to(x, in.width)) + 8) >> 4;
  } else {
    value = memory[in.at(plane, place)];
    if (layer.kind == Layer::Kind::Gate) value = nn::gated(value, memory[layer.gates.at(plane)]);
  }
  memory[layer.out.at(plane, place)] = finished(layer, value, memory, constants, plane, place);
}

cudaKernelNodeParams node_for(const Layer& layer) {
  const auto node = [](LayerKernel kernel, int threads, int block) {
    return cudaKernelNodeParams{reinterpret_cast<void*>(kernel), dim3(divide_up(threads, block)),
                                dim3(block)};
  };
  if (layer.kind == Layer::Kind::Mean)
    return node(layer_kernel<mean_layer>, layer.out.planes * kMeanThreads, kMeanThreads);
  if (layer.kind != Layer::Kind::Dense)
    return node(layer.window == 5 ? layer_kernel<plane_layer<5>> : layer_kernel<plane_layer<3>>,
                layer.out.values(), kLayerThreads);
  if (layer.out.area() == 1)
    return node(layer_kernel<dense_values_layer>, layer.out.planes * kWarp, kLayerThreads);
  const unsigned warps = divide_up(layer.in.planes, kDenseTaps);
  return {reinterpret_cast<void*>(layer_kernel<dense_layer>),
          dim3(divide_up(layer.out.area(), kWarp), layer.out.planes / kDensePlanes), dim3(kWarp, warps),
          warps * kDensePlanes * kWarp * 4};
}

}  // namespace

// The graph is built node by node. Capturing a stream would fail whenever another thread waited for the
// device.
DeviceNetwork::DeviceNetwork(nn::Twins twins, bool chooses, Workspace& workspace)
    : memory(workspace.allocate<int>(twins.memory())), stream_(&workspace.stream) {
  constexpr const char* kDoing = "preparing a network";
  const auto uploaded = [&](const nn::Network* network) {
    return workspace.upload(network->constants.data(), network->constants.size());
  };
  const int* constants = uploaded(twins.first);
  const int* twins_constants = twins.second == twins.first ? constants : uploaded(twins.second);
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), kDoing);
  const std::shared_ptr<CUgraph_st> owner(graph, cudaGraphDestroy);
  cudaGraphNode_t last = nullptr;
  for (std::size_t turn = 0; turn < twins.first->layers.size(); ++turn) {
    LayerJob job{{twins.first->layers[turn], twins.second->layers.at(turn)},
                 {constants, twins_constants},
                 memory,
                 chooses};
    void* arguments[] = {&job};
    cudaKernelNodeParams node =
        node_for(job.layers[job.layers[1].out.area() > job.layers[0].out.area() ? 1 : 0]);
    node.kernelParams = arguments;
    const cudaGraphNode_t before = last;
    check(cudaGraphAddKernelNode(&last, graph, &before, before != nullptr ? 1 : 0, &node), kDoing);
  }
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph, 0), kDoing);
  graph_.reset(ready, cudaGraphExecDestroy);
}

void DeviceNetwork::run() const { check(cudaGraphLaunch(graph_.get(), stream_->get()), "running a network"); }

}  // namespace halotone::cuda
