#include "kernels/filters/cells/gpu_renderer.cuh"
#include "kernels/filters/tube/tube.hpp"

namespace halotone::cuda {

PassFunction tube_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<Tube>(pass, workspace);
}

}  // namespace halotone::cuda
