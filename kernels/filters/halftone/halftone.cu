#include "kernels/filters/cells/gpu_renderer.cuh"
#include "kernels/filters/halftone/halftone.hpp"

namespace halotone::cuda {

PassFunction halftone_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<Halftone>(pass, workspace);
}

}  // namespace halotone::cuda
