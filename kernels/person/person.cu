#include "kernels/network/steps.cuh"
#include "kernels/person/edge.hpp"
#include "kernels/person/own_colors.hpp"
#include "kernels/person/person.hpp"

namespace halotone::cuda {

PassFunction shrink_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<person::ShrinkPass>(pass, workspace);
}

PassFunction person_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<person::MaskPass>(pass, workspace);
}

PassFunction edge_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<person::EdgePass>(pass, workspace);
}

PassFunction own_colors_launcher(const Pass& pass, Workspace& workspace) {
  return steps_on_gpu<person::OwnColorsPass>(pass, workspace);
}

}  // namespace halotone::cuda
