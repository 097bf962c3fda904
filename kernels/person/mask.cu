#include "kernels/device/launch.cuh"
#include "kernels/person/mask.hpp"
#include "kernels/person/network.cuh"
#include "kernels/run/remembered.hpp"

namespace halotone::cuda {
namespace {

using person::Settled;

__global__ void shrink_kernel(ConstImageView source, ImageView out) {
  const int x = grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  const int columns[2] = {place_under(2 * x, 2 * out.width, source.width),
                          place_under(2 * x + 1, 2 * out.width, source.width)};
  const int rows[2] = {place_under(2 * y, 2 * out.height, source.height),
                       place_under(2 * y + 1, 2 * out.height, source.height)};
  out.set(x, y, person::shrunk_pixel(source, columns, rows));
}

__global__ void network_input_kernel(ConstImageView shrunk, person::Tensor input, int* memory) {
  if (grid_x() < input.width && grid_y() < input.height) set_input(shrunk, input, memory, grid_x(), grid_y());
}

/// `last` is null for no past.
__global__ void settle_kernel(person::Tensor output, person::Tensor coverage, const int* memory,
                              const Settled* last, Settled* next, ImageView out) {
  const int x = grid_x();
  const int y = grid_y();
  if (!out.contains(x, y)) return;
  const int place = y * out.width + x;
  next[place] = settled(output, memory, presence(coverage, memory), last != nullptr ? last[place] : 0, x, y);
  out.set(x, y, gray_color(person::level_of(next[place])));
}

}  // namespace

PassFunction shrink_launcher(const Pass& pass, Workspace& workspace) {
  return single_launch(pass, workspace, shrink_kernel);
}

PassFunction person_launcher(const Pass& pass, Workspace& workspace) {
  const person::Network& model = person::network();
  const DeviceNetwork network = workspace.keep(&model, [&] { return DeviceNetwork(model, workspace); });
  Remembered& past = Remembered::of(
      pass.owner, layout_for_values<Settled>(person::kMaskWidth * person::kMaskHeight), workspace);
  return [=, &model, &past, &workspace, shape = tiled(pass, workspace)](const PassInputs& in, ImageView out) {
    launch(workspace, network_input_kernel, shape, in.first, model.input, network.memory());
    network.run(workspace.stream);
    past.turn(in.history);
    launch(workspace, settle_kernel, shape, model.output, model.coverage, network.memory(),
           reinterpret_cast<const Settled*>(past.last.data), reinterpret_cast<Settled*>(past.next.data), out);
  };
}

}  // namespace halotone::cuda
