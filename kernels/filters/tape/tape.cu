#include "kernels/filters/cells/gpu_renderer.cuh"
#include "kernels/filters/tape/tape.hpp"

namespace halotone::cuda {

PassFunction tape_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<Tape>(pass, workspace);
}

}  // namespace halotone::cuda
