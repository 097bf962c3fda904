#include "kernels/filters/cells/gpu_renderer.cuh"
#include "kernels/filters/glyphs/glyphs.hpp"

namespace halotone::cuda {

PassFunction glyphs_launcher(const Pass& pass, Workspace& workspace) {
  return draw_on_gpu<Glyphs>(pass, workspace);
}

}  // namespace halotone::cuda
