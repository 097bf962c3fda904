#include "kernels/filters/cartoon/cartoon.hpp"
#include "kernels/filters/cells/gpu_renderer.cuh"

namespace halotone::cuda {

PassFunction cartoon_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<Cartoon>(pass, workspace);
}

}  // namespace halotone::cuda
