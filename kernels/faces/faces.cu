#include "kernels/faces/cover.hpp"
#include "kernels/faces/search.hpp"
#include "kernels/network/steps.cuh"

namespace halotone::cuda {

PassFunction faces_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<faces::SearchPass>(pass, workspace);
}

PassFunction cover_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<faces::CoverPass>(pass, workspace);
}

}  // namespace halotone::cuda
