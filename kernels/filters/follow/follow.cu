#include "kernels/filters/follow/follow.hpp"
#include "kernels/network/steps.cuh"

namespace halotone::cuda {

PassFunction follow_window_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<follow::WindowPass>(pass, workspace);
}

PassFunction follow_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<follow::CutPass>(pass, workspace);
}

}  // namespace halotone::cuda
