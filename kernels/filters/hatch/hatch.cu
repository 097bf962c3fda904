#include "kernels/filters/cells/gpu_renderer.cuh"
#include "kernels/filters/hatch/hatch.hpp"

namespace halotone::cuda {

PassFunction hatch_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<Hatch>(pass, workspace);
}

}  // namespace halotone::cuda
